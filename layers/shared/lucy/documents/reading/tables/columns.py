"""A column's type, from what all its cells are like. No guess goes unsaid."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace

from lucy.documents.reading.tables import dates, numbers
from lucy.documents.reading.tables.grid import STORED
from lucy.documents.reading.tables.numbers import STANDS_FOR_NOTHING
from lucy.documents.reading.tables.plans import ASK, Plan
from lucy.documents.reading.tables.quantities import plan_numbers
from lucy.documents.reading.tables.survey import Survey

_NAMES_NO_QUANTITY = re.compile(
    r"(?:^|[\W_])(?:ids?|ips?|code|zip|postcode|phone|tel|sku|iban|version|firmware|release)$",
    re.IGNORECASE,
)
_DOTTED = re.compile(r"\d+(?:\.\d+){2,}")
"""An IP address, or a version."""
_OPENS_AS_NUMBER = re.compile(r"\W{0,3}\d")
_SIDES = re.compile(r"cr|dr|credit|debit", re.IGNORECASE)


def plan(name: str, survey: Survey, *, is_among_lists: bool = False) -> Plan:
    counts = survey.counts
    if survey.is_prose:
        return Plan(name)
    is_whole = all(shape.lstrip(STORED).isdigit() for shape in counts)
    if _NAMES_NO_QUANTITY.search(name) and not (is_whole or survey.day_lengths):
        return Plan(name)
    amounts = {s: each for s in counts if s not in survey.odd and (each := numbers.amount(s))}
    if ids := list(filter(numbers.is_id, counts)):
        is_rare = _count(survey, ids) * 10 < _count(survey, amounts)
        return Plan(name, doubt=_also_holds(name, survey, ids[0]) if is_rare else "")
    is_dates = _count(survey, survey.day_lengths) > _count(survey, amounts)
    fitting: Collection[str] = survey.day_lengths if is_dates else amounts
    odd = {shape: None for shape in counts if shape not in fitting}
    if not fitting or not _are_few(survey, odd):
        return Plan(name, doubt=_why_text(name, survey, fitting))
    found = (
        _dates(name, survey) if is_dates else plan_numbers(name, survey, amounts, is_among_lists)
    )
    if found.type != "text":
        is_plain = not odd and all(found.spellers[s](s) == s.lstrip(STORED) for s in amounts)
        return replace(found, spellers={}) if is_plain and not is_dates else replace(found, odd=odd)
    return replace(found, spellers={}) if odd else found


def _why_text(name: str, survey: Survey, fitting: Collection[str]) -> str:
    """What whoever sums the table must know of a column of text. Most often nothing."""
    shapes = survey.counts.keys()
    if len(shapes) > 1 and all(map(numbers.is_currency, shapes)):
        listed = ", ".join(sorted(shapes)[:10])
        return f"Column {name!r} names several currencies ({listed}), so sum each by itself"
    if len(shapes) > 1 and all(map(_SIDES.fullmatch, shapes)):
        return f"Column {name!r} tells debits from credits, so mind their signs in a sum"
    if shapes and all(dates.CLOCK.fullmatch(shape) and shape[-1].isdigit() for shape in shapes):
        return f"Column {name!r} holds hours and minutes as text, so convert them before a sum"
    alike = [shape for shape in shapes if shape in fitting or _OPENS_AS_NUMBER.match(shape)]
    if not fitting or _count(survey, alike) * 2 <= survey.counts.total():
        return ""
    odd = next(shape for shape in shapes if shape not in fitting)
    return "" if all(map(_DOTTED.fullmatch, shapes)) else _also_holds(name, survey, odd)


def _also_holds(name: str, survey: Survey, shape: str) -> str:
    return f"Column {name!r} is typed as text, as it also holds {survey.examples[shape]}"


def _count(survey: Survey, shapes: Collection[str]) -> int:
    return sum(survey.counts[shape] for shape in shapes)


def _are_few(survey: Survey, odd: Collection[str]) -> bool:
    """Whether odd cells are exceptions. The more they look like figures, the fewer they must be."""
    said = [
        shape
        for shape in odd
        if not (STANDS_FOR_NOTHING.fullmatch(shape) or shape.startswith(("[", "~~")))
    ]
    with_digits = [shape for shape in said if re.search(r"\d", shape)]
    dotted = [shape for shape in with_digits if re.fullmatch(r"[\d.,; ]+", shape)]
    fitting = survey.counts.total() - _count(survey, odd)
    return all(
        _count(survey, shapes) * weight < fitting
        for shapes, weight in ((said, 1), (with_digits, 5), (dotted, 50))
    )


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
        doubt = f"Ambiguous: {where} may have the day or the month first: {readings}. {ASK}"
        return Plan(name, doubt=doubt)
    is_day_first = True not in survey.impossible
    has_times = any(len(shape) > length for shape, length in survey.day_lengths.items())

    def speller(length: int) -> Callable[[str], str]:
        if not has_times:
            return lambda cell: dates.iso_day(cell, is_day_first)
        return lambda c: f"{dates.iso_day(c[:length], is_day_first)} {dates.iso_time(c[length:])}"

    changes = [f"read with the {'day' if is_day_first else 'month'} first"] if ordered else []
    spellers = {shape: speller(length) for shape, length in survey.day_lengths.items()}
    # The year could be first too, so an example shows how it was taken.
    if short := [s for s, n in survey.day_lengths.items() if dates.has_short_year(s[:n])]:
        cell = survey.examples[short[0]].cell
        example = f"so {cell!r} is {spellers[short[0]](cell)}"
        changes.append(f"with short years taken as {dates.SHORT_YEARS}, {example}")
    return Plan(name, "date", spellers, change=", ".join(changes))
