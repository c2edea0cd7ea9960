"""Where on a sheet a table is: under titles and a header, and over a total and notes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice, pairwise

from lucy.documents.reading.tables.grid import BATCH_CELLS, BETWEEN, Batch, Grid, Row
from lucy.documents.reading.tables.header import ROWS_LOOKED_AT, find_header, is_figure, is_heading
from lucy.documents.reading.tables.numbers import STANDS_FOR_NOTHING, amount
from lucy.documents.reading.tables.sheet import MOST_ROWS_SHOWN, Sheet, Span
from lucy.documents.reading.tables.totals import has_total

_MOST_NOTES = 20
_MOST_TABLES = 20


@dataclass(frozen=True)
class Layout:
    numbers: range
    """Those of all its rows."""
    titles: Sequence[Row]
    header: Sequence[Row]
    body: range
    """The numbers of the rows between the header and the notes."""
    notes: Sequence[Row] = ()
    apart: int | None = None
    """A row of the body, under an empty one, from which on it may be notes or another table."""


def lay_out(sheet: Sheet) -> list[Layout]:
    """One for each table."""
    numbers, rows = sheet.grid.numbers, _looked_through(sheet.grid)
    starts = islice(_later_starts(rows), _MOST_TABLES - 1)
    bounds = pairwise([numbers.start, *starts, numbers.stop])
    return [_layout(sheet, range(start, stop), rows) for start, stop in bounds]


def _looked_through(grid: Grid) -> list[Row]:
    """All the rows of a small sheet, and those at the ends of a large one."""
    count = min(MOST_ROWS_SHOWN, BATCH_CELLS // len(grid.columns))
    if grid.height <= count:
        return list(grid.rows(grid.numbers))
    # Straight after the rows that are skipped, words would seem to stand under an empty row.
    last = dropwhile(is_heading, grid.last_rows(grid.numbers, count // 2))
    return [*islice(grid.rows(grid.numbers), count // 2), *last]


def _later_starts(rows: Sequence[Row]) -> Iterator[int]:
    """Where, after an empty row and any titles, other names stand over figures."""
    start = 0
    for at in range(1, len(rows) - 1):
        if len(rows[at].cells) < 2 or not is_heading(rows[at]) or is_heading(rows[at + 1]):
            continue
        wide = next((up for up in range(at - 1, start, -1) if len(rows[up].cells) > 1), start)
        gaps = [up for up in range(wide + 1, at + 1) if rows[up].number > rows[up - 1].number + 1]
        if gaps and _ends_a_table(rows[start : wide + 1], rows[at], has_title=gaps[0] < at):
            start = gaps[0]
            yield rows[start].number


def _ends_a_table(rows: Sequence[Row], names: Row, *, has_title: bool) -> bool:
    """Not so for details above a wider table, a repeated header, or a row that lacks a figure."""
    columns = Counter(at for row in rows for at, cell in row.cells.items() if amount(cell))
    over = [cell for at, cell in names.cells.items() if columns[at] > 1]
    width = max(len(row.cells) for row in rows)
    return (
        not all(map(STANDS_FOR_NOTHING.fullmatch, over))
        and (has_title or len(over) > 1 or len(names.cells) > width)
        and (width > 2 or len(names.cells) == 2)
        and all(row.cells != names.cells for row in rows)
    )


def _layout(sheet: Sheet, numbers: range, known: Sequence[Row]) -> Layout:
    rows = list(islice(sheet.grid.rows(numbers), ROWS_LOOKED_AT))
    header = find_header(
        rows, [span for span in sheet.merged if span.rows.start <= rows[-1].number]
    )
    start = rows[header.stop - 1].number + 1 if header else rows[header.start].number
    ending = sheet.grid.last_rows(range(start, numbers.stop), _MOST_NOTES)
    width = max(len(row.cells) for row in rows[header.start : header.stop + 1])
    count = _rows_before_notes(ending) if width > 1 else len(ending)
    body = range(start, ending[count - 1].number + 1 if count else start)
    titles, names = rows[: header.start], rows[header.start : header.stop]
    apart = _set_apart([row for row in known if row.number in body], names)
    return Layout(numbers, titles, names, body, ending[count:], apart)


def _set_apart(rows: Sequence[Row], header: Sequence[Row]) -> int | None:
    gaps = [at for at in range(1, len(rows)) if rows[at].number > rows[at - 1].number + 1]
    for at in gaps:
        is_new = len(rows[at].cells) > 1 and all(rows[at].cells != row.cells for row in header)
        if is_new and list(map(is_heading, rows[at - 1 : at + 2])) == [False, True, False]:
            return rows[at].number
    if not gaps or len(rows) - gaps[-1] > _MOST_NOTES:
        return None
    widths = [len(row.cells) for row in rows]
    return rows[gaps[-1]].number if max(widths[gaps[-1] :]) < min(widths[: gaps[-1]]) else None


def _rows_before_notes(rows: Sequence[Row]) -> int:
    """Notes are closing rows of one cell, set off by an empty row or by a total."""
    full = max((at for at, row in enumerate(rows) if len(row.cells) > 1), default=len(rows))
    for at in range(full + 1, len(rows)):
        (column, cell), *_ = rows[at].cells.items()
        is_set_off = rows[at].number > rows[at - 1].number + 1
        if is_set_off and is_figure(cell) and any(column in row.cells for row in rows[:at]):
            continue  # A sum with no label, or one more value.
        if is_set_off or any(map(has_total, rows[at - 1].cells.values())):
            return at
    return len(rows)


def filled_down(sheet: Sheet, numbers: range) -> Iterator[Batch]:
    """Batches in which a label merged over several rows is in each. An amount would count twice."""
    spans: dict[int, dict[int, Span]] = defaultdict(dict)
    for span in sheet.merged:
        if len(span.rows) > 1:
            spans[span.columns.start][span.rows.start] = span
    carried: dict[int, tuple[range, str]] = {}
    for batch in sheet.grid.batches(numbers):
        for at in spans.keys() & sheet.grid.columns:
            cells = batch.column(at).split(BETWEEN)
            rows, label = carried.get(at, (range(0), ""))
            for place, (number, cell) in enumerate(zip(batch.numbers, cells, strict=True)):
                if number in spans[at] and not amount(cell):
                    rows, label = spans[at][number].rows, cell
                elif number in rows and not cell:
                    cells[place] = label
                    sheet.grid.allowance.characters += len(label)
            sheet.grid.allowance.check()
            carried[at] = rows, label
            if any(cells):
                batch.columns[at] = BETWEEN.join(cells)
        yield batch
