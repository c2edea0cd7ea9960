"""A column of numbers: its decimal mark, its signs and its unit."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from lucy.documents.reading.tables import numbers
from lucy.documents.reading.tables.numbers import Amount
from lucy.documents.reading.tables.plans import ASK, Plan
from lucy.documents.reading.tables.survey import Survey

_SIDE = re.compile(r" ?\b(CR|DR|Cr|Dr)$")
# Which of a column's sides is negative. A card's statement marks only its credits. Beside bare
# numbers, Cr may be crores.
_NEGATIVE: dict[tuple[str, ...], str] = {
    ("CR", "DR"): "DR",
    ("Cr", "Dr"): "Dr",
    ("", "DR"): "DR",
    ("", "Dr"): "Dr",
    ("", "CR"): "CR",
}


def plan_numbers(
    name: str, survey: Survey, amounts: dict[str, Amount], is_among_lists: bool
) -> Plan:
    amounts, negative = _signed(amounts)
    counts: Counter[Amount] = Counter()
    for shape, each in amounts.items():
        counts[each] += survey.counts[shape]
    point = numbers.decimal_mark(counts)
    if doubt := _doubt(name, survey, amounts, point, is_among_lists):
        return Plan(f"{name} [ambiguous]", doubt=doubt)
    point = point or ""
    spellers = {shape: each.speller(point) for shape, each in amounts.items()}
    units = {each.unit for each in counts if each.unit or each.digits != "0"} or {""}
    unit = max(units)
    # Accounts give the currency on a column's first line only. A bare 0.5 beside 50% is unclear.
    if len(units) > 1 and not (units == {"", unit} and numbers.is_currency(unit)):
        return _mixed(name, amounts, spellers, units)
    changes = [*_marks(survey, amounts, point), *[f"with {negative} as negative"] * bool(negative)]
    if unit == "%":
        changes.append("as the number before the % sign, not as a fraction")
    if len(units) > 1:
        changes.append(f"though only some of its cells say {unit}")
    is_whole = all(each.is_whole(point) for each in counts)
    is_named = not unit or re.search(rf"(?<![^\W_]){re.escape(unit)}(?![^\W_])", name)
    name = name if is_named else f"{name} ({unit})"
    return Plan(name, "integer" if is_whole else "number", spellers, change=", ".join(changes))


def _signed(amounts: dict[str, Amount]) -> tuple[dict[str, Amount], str]:
    """With a bank's CR and DR as signs, and which of them is the negative."""
    sides = {s: side[1] if (side := _SIDE.search(a.unit)) else "" for s, a in amounts.items()}
    used = {side for shape, side in sides.items() if side or not amounts[shape].may_be_zero}
    negative = _NEGATIVE.get(tuple(sorted(used)), "")
    if not negative or any(each.sign for each in amounts.values()):
        return amounts, ""
    return {
        shape: replace(each, sign="-" * (sides[shape] == negative), unit=_SIDE.sub("", each.unit))
        for shape, each in amounts.items()
    }, negative


def _marks(survey: Survey, amounts: dict[str, Amount], point: str) -> Iterator[str]:
    """How its commas and points were taken, unless that is plain."""
    decimal = {each.point(point): s for s, each in amounts.items() if not each.is_whole(point)}
    if "," in decimal and "," in amounts[decimal[","]].digits:
        example = survey.examples[decimal[","]]
        yield "a comma is its decimal mark" + f" in some cells, as in {example}" * ("." in decimal)
    elif whole := [s for s, each in amounts.items() if each.is_twofold and each.is_whole(point)]:
        cell = survey.examples[whole[0]].cell
        yield f"its marks part thousands, so {cell!r} is {amounts[whole[0]].speller(point)(cell)}"


def _doubt(
    name: str, survey: Survey, amounts: dict[str, Amount], point: str | None, is_among_lists: bool
) -> str:
    marked = [shape for shape, each in amounts.items() if not each.digits.isdigit()]
    if point is None:
        shape = next(shape for shape in marked if amounts[shape].is_twofold)
        readings = [amounts[shape].speller(mark)(survey.examples[shape].cell) for mark in ".,"]
    elif numbers.may_be_lists(list(amounts.values()), point) or (
        is_among_lists and marked and all(re.fullmatch(r"1,1|11,11", shape) for shape in marked)
    ):
        shape = marked[0]
        cell = survey.examples[shape].cell
        readings = [amounts[shape].speller(point)(cell), "a list, or no quantity at all"]
    else:
        return ""
    where = f"{survey.examples[shape]} of column {name!r}"
    return f"Ambiguous: {where} may be {' or '.join(readings)}. {ASK}"


def _mixed(
    name: str,
    amounts: dict[str, Amount],
    spellers: dict[str, Callable[[str], str]],
    units: set[str],
) -> Plan:
    """Text, so that euros are not added to dollars."""
    listed = ", ".join(unit or "none" for unit in sorted(units)[:10])
    doubt = f"Column {name!r} mixes units ({listed}), so it is typed as text"
    known = re.compile(f"|{numbers.CURRENCY}|{numbers.MEASURE}")
    are_known = [each.is_stored or known.fullmatch(each.unit) for each in amounts.values()]
    if not all(are_known):  # With none, it is as likely a column of addresses.
        return Plan(name, doubt=doubt if any(are_known) or any(map(_SIDE.search, units)) else "")

    def with_unit(shape: str) -> Callable[[str], str]:
        return lambda cell: f"{spellers[shape](cell)} {amounts[shape].unit}".rstrip()

    spelt = {shape: with_unit(shape) for shape in amounts}
    return Plan(name, spellers=spelt, doubt=f"{doubt}: a number, then its unit")


def holds_lists(survey: Survey) -> bool:
    """Whether some cell is three or more numbers with commas between, and no amount."""
    listed = [shape for shape in survey.counts if re.fullmatch(r"\d+(?:,\d+){2,}", shape)]
    amounts = [each for shape in survey.counts if (each := numbers.amount(shape))] if listed else []
    return bool(survey.odd.intersection(listed)) or numbers.may_be_lists(amounts, ".")
