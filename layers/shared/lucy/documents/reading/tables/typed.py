"""The table to compute on: plain CSV, with one type to a column."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lucy.documents.reading.parts import Column, Table
from lucy.documents.reading.tables import header
from lucy.documents.reading.tables.columns import Plan, holds_lists, plan
from lucy.documents.reading.tables.grid import BETWEEN, Row
from lucy.documents.reading.tables.layout import TOTAL, Layout, filled_down, is_labelled_total
from lucy.documents.reading.tables.numbers import amount
from lucy.documents.reading.tables.sheet import MOST_ROWS_SHOWN, NOT_CALCULATED, Sheet
from lucy.documents.reading.tables.survey import Survey

_LONGEST_NAME = 200
_MOST_DOUBTS = 20
_ROUNDING = 1e-4
"""A total is often worked out before its parts are rounded."""
_SUM = re.compile(rf"{re.escape(NOT_CALCULATED)}=(?:SUM|SUBTOTAL)\(", re.IGNORECASE)
_LABEL = re.compile(rf"{BETWEEN}{TOTAL}", re.IGNORECASE)


@dataclass
class Tally:
    """What a typed column holds."""

    column: Column
    filled: int = 0
    ends: list[str] = field(default_factory=list)
    """Its least and its greatest, unless it is text."""

    def add(self, cells: list[str]) -> None:
        self.filled += len(cells) - cells.count("")
        if self.column.type != "text" and (values := [*filter(None, cells), *self.ends]):
            keys: list[Any] = values if self.column.type == "date" else list(map(float, values))
            self.ends = [values[keys.index(end(keys))] for end in (min, max)]


@dataclass(frozen=True)
class Typed:
    table: Table
    layout: Layout
    """With a total only if it added up."""
    columns: Sequence[int]
    """Those of the sheet that the table has."""
    tallies: Sequence[Tally]
    remarks: Sequence[str]


def write_typed(sheet: Sheet, layout: Layout, path: Path) -> Typed:
    surveys: dict[int, Survey] = defaultdict(Survey)
    for batch in filled_down(sheet, layout.body):
        for at, column in batch.columns.items():
            surveys[at].add(batch.numbers, column)
    if (total := layout.total) and not _adds_up(sheet, layout.body, total, surveys):
        layout = replace(layout, body=range(layout.body.start, total.number + 1), total=None)
        for batch in filled_down(sheet, layout.body) if sheet.merged else ():
            total = [*batch.rows()][-1] if batch.numbers[-1] == total.number else total
        for at, cell in total.cells.items():
            surveys[at].add([total.number], cell)
    columns = sorted(set(surveys).union(*(row.cells for row in layout.header)))
    named = header.names(layout.header, columns, sheet.merged)
    given = [named[at][:_LONGEST_NAME] or f"column {n}" for n, at in enumerate(columns, 1)]
    is_among_lists = any(map(holds_lists, surveys.values()))
    plans = {
        at: plan(name, surveys[at], is_among_lists=is_among_lists)
        for at, name in zip(columns, given, strict=True)
    }
    # Columns of odd cells come last, so that the others keep their places.
    wanted = [Column(each.name, each.type) for each in plans.values()]
    wanted += [Column(f"{each.name} (text)", "text") for each in plans.values() if each.odd]
    tallies = [Tally(column) for column in _unique(wanted)]
    rows = _write(sheet, layout.body, plans, tallies, path)
    table = Table(sheet.name, path, tuple(tally.column for tally in tallies), rows)
    remarks = [
        *_changes([named[at] for at in columns], list(plans.values()), table.columns),
        *_doubts(plans, surveys, tallies),
        *_totals_within(sheet, layout.body, plans),
    ]
    return Typed(table, layout, columns, tallies, remarks)


def _adds_up(sheet: Sheet, body: range, total: Row, surveys: dict[int, Survey]) -> bool:
    """Total is a company too, so some column must add up. With no label, all must."""
    if any(map(_SUM.match, total.cells.values())):
        return True
    stated = {at: each for at, cell in total.cells.items() if (each := amount(cell))}
    plans = {at: plan("", surveys[at]) for at in stated if at in surveys}
    sums = {at: 0.0 for at, each in plans.items() if each.type in ("integer", "number")}
    for batch in sheet.grid.batches(body) if sums else ():
        for at in sums:
            sums[at] += math.fsum(map(float, filter(None, plans[at].spell(batch.column(at))[0])))

    def agrees(at: int) -> bool:
        readings = [
            float(stated[at].speller(point)(total.cells[at])) for point in stated[at].points
        ]
        return any(
            each and math.isclose(each, sums[at], rel_tol=_ROUNDING, abs_tol=0.011)
            for each in readings
        )

    if is_labelled_total(total):
        return any(map(agrees, sums))
    return bool(sums) and all(agrees(at) and surveys[at].counts.total() > 2 for at in sums)


def _unique(columns: Iterable[Column]) -> Iterator[Column]:
    taken: set[str] = set()
    for column in columns:
        name, copy = column.name, 1
        while name.casefold() in taken:
            name = f"{column.name} {(copy := copy + 1)}"
        taken.add(name.casefold())
        yield replace(column, name=name)


def _write(
    sheet: Sheet, body: range, plans: dict[int, Plan], tallies: list[Tally], path: Path
) -> int:
    allowance, rows = sheet.grid.allowance, 0
    before = allowance.written
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(tally.column.name for tally in tallies)
        for batch in filled_down(sheet, body):
            spelt = [each.spell(batch.column(at)) for at, each in plans.items()]
            columns = [each[0] for each in spelt] + [each[1] for each in spelt if len(each) > 1]
            for tally, cells in zip(tallies, columns, strict=True):
                tally.add(cells)
            writer.writerows(zip(*columns, strict=True))
            rows += len(batch.numbers)
            allowance.written = before + file.tell()
            allowance.check()
    return rows


def _changes(shown: list[str], plans: list[Plan], columns: Sequence[Column]) -> Iterator[str]:
    changes = []
    for place, (name, each, column) in enumerate(zip(shown, plans, columns, strict=False), 1):
        is_renamed = name and column.name not in (name, f"{name} [ambiguous]")
        how = [f"named {column.name!r}"] * bool(is_renamed) + [each.change] * bool(each.change)
        if how:
            changes.append(f"{repr(name[:60]) if name else f'column {place}'}: {', '.join(how)}")
    if changes:
        yield f"In the typed table, {_some(changes, '; ')}"


def _doubts(
    plans: dict[int, Plan], surveys: dict[int, Survey], tallies: list[Tally]
) -> Iterator[str]:
    doubts, beside = [], iter(tallies[len(plans) :])
    for at, each in plans.items():
        if each.odd:
            tally, example = next(beside), surveys[at].examples[next(iter(each.odd))]
            kind = "date" if each.type == "date" else "number"
            doubts.append(
                f"Column {each.name!r} also holds what is no {kind}, such as {example}. "
                f"In the typed table such cells ({tally.filled:,}) are empty, "
                f"and kept in {tally.column.name!r}"
            )
        doubts += filter(None, [each.doubt])
    yield from doubts[:_MOST_DOUBTS]
    if len(doubts) > _MOST_DOUBTS:
        yield f"{len(doubts) - _MOST_DOUBTS:,} more columns are in doubt, or hold odd cells"


def _totals_within(sheet: Sheet, body: range, plans: dict[int, Plan]) -> Iterator[str]:
    """Subtotals stay, since nothing says which rows they are of. A sum must pass over them."""
    if not any(each.type in ("integer", "number") for each in plans.values()):
        return
    near = list(plans.items())[: 2 if len(body) > MOST_ROWS_SHOWN else None]  # To spare time.
    labels = [at for at, each in near if each.type == "text" or each.odd]
    rows: set[int] = set()
    for batch in sheet.grid.batches(body) if labels else ():
        for at in labels:
            if len(rows) <= _MOST_DOUBTS and _LABEL.search(BETWEEN + batch.column(at)):
                cells = zip(batch.numbers, batch.column(at).split(BETWEEN), strict=True)
                rows.update(number for number, cell in cells if _LABEL.match(BETWEEN + cell))
    if rows:
        listed = _some([str(row) for row in sorted(rows)], ", ")
        yield f"Labelled as a total, yet among the typed rows, so mind it in a sum: row {listed}"


def _some(items: list[str], between: str) -> str:
    return between.join([*items[:_MOST_DOUBTS], *["and more"] * (len(items) > _MOST_DOUBTS)])
