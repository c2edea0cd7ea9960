"""The table to compute on: plain CSV, with one type to a column."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lucy.documents.reading.parts import Column, Table
from lucy.documents.reading.tables import totals
from lucy.documents.reading.tables.columns import plan
from lucy.documents.reading.tables.grid import Allowance, Batch
from lucy.documents.reading.tables.layout import Layout, filled_down
from lucy.documents.reading.tables.names import names_of
from lucy.documents.reading.tables.plans import Plan
from lucy.documents.reading.tables.quantities import holds_lists
from lucy.documents.reading.tables.sheet import Sheet
from lucy.documents.reading.tables.survey import Survey

_LONGEST_NAME = 200
_MOST_DOUBTS = 20


@dataclass
class Tally:
    """What a typed column holds."""

    column: Column
    filled: int = 0
    ends: list[str] = field(default_factory=list)
    """Its least and its greatest, unless it is text."""
    opening: list[float] = field(default_factory=list)
    """Its first batch of numbers."""
    whole: float = 0

    def add(self, cells: list[str]) -> None:
        self.filled += len(cells) - cells.count("")
        if self.column.type == "text" or not (values := [*filter(None, cells)]):
            return
        key: Any = str if self.column.type == "date" else float
        keys = list(map(key, values))
        ends = [*self.ends, *(values[keys.index(end(keys))] for end in (min, max))]
        self.ends = [min(ends, key=key), max(ends, key=key)]
        if key is float:
            self.opening, self.whole = self.opening or keys, self.whole + sum(keys)


@dataclass(frozen=True)
class Typed:
    table: Table
    totals: set[int]
    """The rows that it leaves out."""
    columns: Sequence[int]
    """Those of the sheet that the table has."""
    tallies: Sequence[Tally]
    remarks: Sequence[str]


def write_typed(sheet: Sheet, layout: Layout, path: Path) -> Typed:
    suspects = totals.suspects(sheet.grid.batches(layout.body))
    surveys, left_out, staying = _surveyed(sheet, layout.body, suspects)
    columns = sorted(set(surveys).union(*(row.cells for row in layout.header)))
    named = names_of(layout.header, columns, sheet.merged)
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
    batches = (batch.without(left_out) for batch in filled_down(sheet, layout.body))
    rows = _write(batches, plans, tallies, path, sheet.grid.allowance)
    table = Table(sheet.name, path, tuple(tally.column for tally in tallies), rows)
    remarks = [
        *_changes([named[at] for at in columns], list(plans.values()), table.columns),
        *_doubts(plans, surveys, tallies),
        *_totals_within({row: suspects[row] for row in staying}, tallies),
    ]
    if layout.apart and layout.apart not in left_out:
        remarks.append(
            f"What starts at row {layout.apart} may be notes or another table. "
            "It is among the typed rows, so mind it in a sum"
        )
    return Typed(table, left_out, columns, tallies, remarks)


def _surveyed(
    sheet: Sheet, body: range, suspects: dict[int, str]
) -> tuple[dict[int, Survey], set[int], set[int]]:
    """The columns, the totals that are left out of them, and the likely totals that stay."""
    surveys: dict[int, Survey] = defaultdict(Survey)

    def survey(batches: Iterable[Batch]) -> None:
        for batch in batches:
            for at, column in batch.columns.items():
                surveys[at].add(batch.numbers, column)

    survey(batch.without(suspects) for batch in filled_down(sheet, body))
    adding_up = totals.adding_up(sheet.grid.batches(body), suspects, surveys) if suspects else set()
    likely = adding_up | {row for row, label in suspects.items() if label}
    left_out = totals.left_out(adding_up, likely, body.stop - 1)
    if cleared := suspects.keys() - left_out:
        survey(batch.only(cleared) for batch in filled_down(sheet, body))
    return surveys, left_out, likely - left_out


def _unique(columns: Iterable[Column]) -> Iterator[Column]:
    taken: set[str] = set()
    for column in columns:
        name, copy = column.name, 1
        while name.casefold() in taken:
            name = f"{column.name} {(copy := copy + 1)}"
        taken.add(name.casefold())
        yield replace(column, name=name)


def _write(
    batches: Iterable[Batch],
    plans: dict[int, Plan],
    tallies: list[Tally],
    path: Path,
    allowance: Allowance,
) -> int:
    before, rows = allowance.written, 0
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(tally.column.name for tally in tallies)
        for batch in (each for each in batches if each.numbers):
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


def _totals_within(labelled: dict[int, str], tallies: list[Tally]) -> Iterator[str]:
    """Those that stay, since it is not sure which rows they are of."""
    quantities = [each for each in tallies if each.opening]
    if labelled and quantities:
        listed = _some(
            [
                f"{labelled[row][:40]!r} in row {row}" if labelled[row] else f"row {row}"
                for row in sorted(labelled)
            ],
            ", ",
        )
        yield f"Like a total, yet among the typed rows, so mind it in a sum: {listed}"
        return
    for each in quantities:
        if value := totals.unnamed_total(each.opening, each.whole, float(each.ends[1])):
            yield (
                f"In column {each.column.name!r}, {value:.15g} is the sum of other rows. "
                "If it is their total, a sum over the typed table counts them twice"
            )
            return


def _some(items: list[str], between: str) -> str:
    return between.join([*items[:_MOST_DOUBTS], *["and more"] * (len(items) > _MOST_DOUBTS)])
