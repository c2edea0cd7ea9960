"""A column's type, and how its cells are spelt in the typed table. No guess goes unsaid."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

from lucy.documents.reading.parts import ColumnType
from lucy.documents.reading.tables import dates, numbers
from lucy.documents.reading.tables.grid import BETWEEN, STORED
from lucy.documents.reading.tables.numbers import STANDS_FOR_NOTHING, Amount
from lucy.documents.reading.tables.sheet import NOT_CALCULATED
from lucy.documents.reading.tables.survey import Survey, narrowed, shapes_of

_NAMES_NO_QUANTITY = re.compile(
    r"(?:^|[\W_])(?:ids?|ips?|code|zip|postcode|phone|tel|mobile|sku|iban|version|firmware|release)$",
    re.IGNORECASE,
)
_DOTTED = re.compile(r"\d+(?:\.\d+){2,}")
"""An IP address, or a version."""
_ASK = "The column is as written. Ask which is meant, or say which you assume"


@dataclass(frozen=True)
class Plan:
    name: str
    type: ColumnType = "text"
    spellers: Mapping[str, Callable[[str], str]] = field(default_factory=dict)
    """By shape. With none, the column stays as it is."""
    odd: Collection[str] = ()
    """The shapes that are not of its type. Such cells move to a column of their own."""
    change: str = ""
    """How it was read, where that is not plain to see."""
    doubt: str = ""

    def spell(self, column: str) -> list[list[str]]:
        """The typed column, and then that of its odd cells if it has any."""
        if not self.spellers:
            column = column if self.type == "text" else narrowed(column)
            return [column.replace(STORED, "").split(BETWEEN)]
        shapes = shapes_of(column := narrowed(column))
        pairs, spellers = list(zip(shapes, column.split(BETWEEN), strict=True)), self.spellers
        typed = [spellers[shape](cell) if shape in spellers else "" for shape, cell in pairs]
        if not self.odd:
            return [typed]
        return [typed, [cell.lstrip(STORED) if shape in self.odd else "" for shape, cell in pairs]]


def plan(name: str, survey: Survey, *, is_among_lists: bool = False) -> Plan:
    counts = survey.counts
    if survey.is_prose or any(map(numbers.is_id, counts)):
        return Plan(name)
    is_whole = all(shape.lstrip(STORED).isdigit() for shape in counts)
    if _NAMES_NO_QUANTITY.search(name) and not (is_whole or survey.day_lengths):
        return Plan(name)
    amounts = {s: each for s in counts if s not in survey.odd and (each := numbers.amount(s))}
    is_dates = _count(survey, survey.day_lengths) > _count(survey, amounts)
    fitting: Collection[str] = survey.day_lengths if is_dates else amounts
    odd = {shape: None for shape in counts if shape not in fitting}
    if not fitting or not _are_few(survey, odd):
        if _count(survey, fitting) <= _count(survey, odd) or all(map(_DOTTED.fullmatch, counts)):
            return Plan(name)
        example = survey.examples[next(iter(odd))]
        return Plan(name, doubt=f"Column {name!r} is typed as text, as it also holds {example}")
    found = _dates(name, survey) if is_dates else _numbers(name, survey, amounts, is_among_lists)
    if found.type != "text":
        is_plain = not odd and all(found.spellers[s](s) == s.lstrip(STORED) for s in amounts)
        return replace(found, spellers={}) if is_plain and not is_dates else replace(found, odd=odd)
    return replace(found, spellers={}) if odd else found


def holds_lists(survey: Survey) -> bool:
    """Whether some cell is three or more numbers with commas between, and no amount."""
    listed = [shape for shape in survey.counts if re.fullmatch(r"\d+(?:,\d+){2,}", shape)]
    amounts = [each for shape in survey.counts if (each := numbers.amount(shape))] if listed else []
    return bool(survey.odd.intersection(listed)) or numbers.may_be_lists(amounts, ".")


def _count(survey: Survey, shapes: Collection[str]) -> int:
    return sum(survey.counts[shape] for shape in shapes)


def _are_few(survey: Survey, odd: Collection[str]) -> bool:
    """Whether odd cells are exceptions. The more they look like figures, the fewer they must be."""
    said = [
        shape
        for shape in odd
        if not (STANDS_FOR_NOTHING.fullmatch(shape) or shape.startswith((NOT_CALCULATED, "~~")))
    ]
    with_digits = [shape for shape in said if re.search(r"\d", shape)]
    dotted = [shape for shape in with_digits if re.fullmatch(r"[\d.,; ]+", shape)]
    fitting = survey.counts.total() - _count(survey, odd)
    return all(
        _count(survey, shapes) * weight < fitting
        for shapes, weight in ((said, 1), (with_digits, 5), (dotted, 50))
    )


def _numbers(name: str, survey: Survey, amounts: dict[str, Amount], is_among_lists: bool) -> Plan:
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
    changes = []
    if any("," in each.digits and each.point(point) == "," for each in counts):
        changes.append("a comma is its decimal mark")
    elif any(each.is_twofold and each.is_whole(point) for each in counts):
        changes.append("its marks part thousands")
    if unit == "%":
        changes.append("as the number before the % sign, not as a fraction")
    if len(units) > 1:
        changes.append(f"though only some of its cells say {unit}")
    is_whole = all(each.is_whole(point) for each in counts)
    is_named = not unit or re.search(rf"(?<![^\W_]){re.escape(unit)}(?![^\W_])", name)
    name = name if is_named else f"{name} ({unit})"
    return Plan(name, "integer" if is_whole else "number", spellers, change=", ".join(changes))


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
    return f"Ambiguous: {where} may be {' or '.join(readings)}. {_ASK}"


def _mixed(
    name: str,
    amounts: dict[str, Amount],
    spellers: dict[str, Callable[[str], str]],
    units: set[str],
) -> Plan:
    """Text, so that euros are not added to dollars."""
    known = f"|{numbers.CURRENCY}|{numbers.MEASURE}"
    if not all(each.is_stored or re.fullmatch(known, each.unit) for each in amounts.values()):
        return Plan(name)

    def with_unit(shape: str) -> Callable[[str], str]:
        return lambda cell: f"{spellers[shape](cell)} {amounts[shape].unit}".rstrip()

    listed = ", ".join(unit or "none" for unit in sorted(units)[:10])
    doubt = (
        f"Column {name!r} mixes units ({listed}), so it is typed as text: a number, then its unit"
    )
    return Plan(name, spellers={shape: with_unit(shape) for shape in amounts}, doubt=doubt)


def _dates(name: str, survey: Survey) -> Plan:
    if len(survey.impossible) == 2:
        examples = " and ".join(map(str, dict.fromkeys(survey.impossible.values())))
        return Plan(name, doubt=f"Column {name!r} is as written: no order of dates fits {examples}")
    days = [shape[:length] for shape, length in survey.day_lengths.items()]
    ordered = [day for day in days if dates.has_order(day)]
    # Nobody puts the month first in 01.02.2024.
    if survey.twofold and not survey.impossible and not all("." in day for day in ordered):
        day = survey.twofold.cell[: dates.day_length(survey.twofold.cell)]
        readings = f"{dates.iso_day(day, True)} or {dates.iso_day(day, False)}"
        where = f"{survey.twofold} of column {name!r}"
        doubt = f"Ambiguous: {where} may have the day or the month first: {readings}. {_ASK}"
        return Plan(name, doubt=doubt)
    is_day_first = True not in survey.impossible
    has_times = any(len(shape) > length for shape, length in survey.day_lengths.items())

    def speller(length: int) -> Callable[[str], str]:
        if not has_times:
            return lambda cell: dates.iso_day(cell, is_day_first)
        return lambda c: f"{dates.iso_day(c[:length], is_day_first)} {dates.iso_time(c[length:])}"

    changes = [f"read with the {'day' if is_day_first else 'month'} first"] if ordered else []
    if any(map(dates.has_short_year, days)):
        changes.append("with short years taken as 1969 to 2068")
    spellers = {shape: speller(length) for shape, length in survey.day_lengths.items()}
    return Plan(name, "date", spellers, change=", ".join(changes))
