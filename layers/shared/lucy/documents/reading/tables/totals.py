"""Rows that are totals of other rows, and would count twice in a sum."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from lucy.documents.reading.tables.columns import plan
from lucy.documents.reading.tables.grid import BETWEEN, STORED, Batch, Row
from lucy.documents.reading.tables.header import is_figure
from lucy.documents.reading.tables.numbers import amount
from lucy.documents.reading.tables.sheet import NOT_CALCULATED
from lucy.documents.reading.tables.survey import Survey

# Patterns for a column in lower case. Each opens with one plain character, which makes it quick.
_OPENS_AS_TOTAL = re.compile(
    r"\0(?:(?:grand |sub-? ?)?total(?:s|e|es|t)?|totaal|sum|(?:gesamt|zwischen)?summe"
    r"|gesamt(?:ergebnis)?|all(?![^\0])|insgesamt|итого|合計|合计|总计)\b"
)
_ENDS_AS_TOTAL = re.compile(r" (?:(?:sub-?)?totals?|ergebnis):?(?![^\0])")  # As Excel's subtotals.
_SUM = re.compile(rf"{re.escape(NOT_CALCULATED)}=(?:SUM|SUBTOTAL)\(", re.IGNORECASE)
_ROUNDING = 1e-4
"""A total is often worked out before its parts are rounded."""
_NO_COINCIDENCE = 10
"""Smaller counts add up by chance."""
_MOST_SUSPECTS = 20_000
_MOST_GROUPS = 50
"""How many subtotals a total may be of, unless it is of them all."""


class Sums(NamedTuple):
    """Of the rows down to some place, without their totals."""

    rows: int
    by_column: Mapping[int, float]

    def plus(self, rows: int, cells: Mapping[int, Sequence[str]]) -> "Sums":
        more = {at: sum(map(float, filter(None, cells.get(at, ())))) for at in self.by_column}
        return Sums(self.rows + rows, {at: x + more[at] for at, x in self.by_column.items()})

    def since(self, start: "Sums") -> "Sums":
        by_column = {at: each - start.by_column[at] for at, each in self.by_column.items()}
        return Sums(self.rows - start.rows, by_column)


def has_total(cells: str) -> bool:
    cells = BETWEEN + cells.lower()
    return bool(_OPENS_AS_TOTAL.search(cells) or _ENDS_AS_TOTAL.search(cells))


def suspects(batches: Iterable[Batch]) -> dict[int, str]:
    """The rows that are labelled as totals, or have figures and no label, each with its label."""
    found: dict[int, str] = {}
    for batch in batches:
        found |= dict.fromkeys(_unlabelled(batch), "")
        worded = (c for c in batch.columns.values() if c.count(STORED) < len(batch.numbers))
        for column in filter(has_total, worded):
            cells = column.split(BETWEEN)
            labels = set(filter(has_total, set(cells)))
            found |= {n: c for n, c in zip(batch.numbers, cells, strict=True) if c in labels}
        if len(found) > _MOST_SUSPECTS:
            break
    return found


def _unlabelled(batch: Batch) -> Iterable[int]:
    first = batch.columns[min(batch.columns)].split(BETWEEN)
    if all(first):
        return ()
    bare = {number for number, cell in zip(batch.numbers, first, strict=True) if not cell}
    if len(bare) * 2 >= len(first):  # Where most rows have no label, only the last stands out.
        bare &= {batch.numbers[-1]}
    rows = batch.only(bare).rows()
    return (row.number for row in rows if not any(c[0].isalpha() for c in row.cells.values()))


def adding_up(
    batches: Iterable[Batch], suspected: Mapping[int, str], surveys: Mapping[int, Survey]
) -> set[int]:
    """The suspects that are the sum of rows above them. The surveys are of the other rows."""
    plans = {at: each for at in surveys if (each := plan("", surveys[at])).is_quantity}
    found: set[int] = set()
    starts = [sums := Sums(0, dict.fromkeys(plans, 0.0))]
    for batch in batches:
        others = batch.without(suspected)
        spelt = {at: each.spell(others.column(at))[0] for at, each in plans.items()}
        done = 0
        for row in batch.only(suspected).rows():
            start, done = done, bisect_left(others.numbers, row.number)
            sums = sums.plus(done - start, {at: cells[start:done] for at, cells in spelt.items()})
            near = (*reversed(starts[-_MOST_GROUPS:]), starts[0])
            if _is_total(row, (sums.since(each) for each in near)):
                found.add(row.number)
                starts.append(sums)
            else:
                sums = sums.plus(1, {at: _readings(cell)[:1] for at, cell in row.cells.items()})
        sums = sums.plus(len(others.numbers) - done, {at: c[done:] for at, c in spelt.items()})
    return found if sums.rows > 1 else set()


def left_out(certain: set[int], likely: set[int], last_row: int) -> set[int]:
    """Subtotals go only if all add up, and the table ends in a total.

    A statement of profit and loss would else keep some of its results and lose others.
    """
    if last_row not in certain:
        return set()
    return certain if certain == likely else {last_row}


def _readings(cell: str) -> list[str]:
    return [each.speller(point)(cell) for point in each.points] if (each := amount(cell)) else []


def _is_total(row: Row, groups: Iterable[Sums]) -> bool:
    """Total is a company too, so it must be the sum of some group of rows that ends at it."""
    figures = list(filter(is_figure, row.cells.values()))
    if any(map(_SUM.match, figures)) and all(each.startswith(NOT_CALCULATED) for each in figures):
        return True
    stated = {at: list(map(float, _readings(cell))) for at, cell in row.cells.items()}
    words = sum(cell[0].isalpha() and not stated[at] for at, cell in row.cells.items())
    for group in groups:
        sums = {at: each for at, each in group.by_column.items() if stated.get(at)}
        agreeing = [each for at, each in sums.items() if any(_agree(each, x) for x in stated[at])]
        is_telling = any(abs(each) >= _NO_COINCIDENCE for each in agreeing)
        if len(agreeing) == len(sums) and any(agreeing):
            if words or group.rows > 2 or (group.rows == 2 and is_telling):
                return True
        elif words == 1 and is_telling:  # Its other figures may be rates or averages.
            return True
    return False


def _agree(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=_ROUNDING, abs_tol=0.011)


def unnamed_total(opening: Sequence[float], whole: float, greatest: float) -> float | None:
    """A value that is the sum of all the others, or the last of several that sum those above."""
    if len(opening) > 3 and greatest >= _NO_COINCIDENCE and abs(2 * greatest - whole) < 0.005:
        return greatest
    above, found = 0.0, list[float]()
    for count, value in enumerate(opening):
        if count > 1 and value >= _NO_COINCIDENCE and abs(value - above) < 0.005:
            found.append(value)
        else:
            above += value
    return found[-1] if len(set(found)) > 1 else None
