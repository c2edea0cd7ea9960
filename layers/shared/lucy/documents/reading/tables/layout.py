"""Where on a sheet a table is: under titles and a header, and over a total and notes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from lucy.documents.reading.tables.grid import BETWEEN, Batch, Row
from lucy.documents.reading.tables.header import ROWS_LOOKED_AT, find_header, is_figure, is_heading
from lucy.documents.reading.tables.numbers import STANDS_FOR_NOTHING, amount
from lucy.documents.reading.tables.sheet import MOST_ROWS_SHOWN, Sheet, Span

TOTAL = (
    r"(?:(?:grand |sub-? ?)?total(?:s|e|es|t)?|totaal|sum|(?:gesamt|zwischen)?summe|gesamt"
    r"|all(?![^\0])|insgesamt|итого|合計|合计|总计)\b"
)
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
    total: Row | None = None
    """The row after the body, if it looks like its total."""
    notes: Sequence[Row] = ()


def lay_out(sheet: Sheet) -> list[Layout]:
    """One for each table. Only a sheet that is shown whole is looked through for more than one."""
    numbers, starts = sheet.grid.numbers, []
    if sheet.grid.height <= MOST_ROWS_SHOWN and not sheet.is_wordy:
        starts = list(islice(_later_starts(list(sheet.grid.rows(numbers))), _MOST_TABLES - 1))
    bounds = pairwise([numbers.start, *starts, numbers.stop])
    return [_layout(sheet, range(start, stop)) for start, stop in bounds]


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


def _layout(sheet: Sheet, numbers: range) -> Layout:
    rows = list(islice(sheet.grid.rows(numbers), ROWS_LOOKED_AT))
    header = find_header(
        rows, [span for span in sheet.merged if span.rows.start <= rows[-1].number]
    )
    start = rows[header.stop - 1].number + 1 if header else rows[header.start].number
    ending = sheet.grid.last_rows(range(start, numbers.stop), _MOST_NOTES)
    width = max(len(row.cells) for row in rows[header.start : header.stop + 1])
    count = _rows_before_notes(ending) if width > 1 else len(ending)
    has_total = count > 2 and _may_be_total(ending[count - 1], rows[header.stop])
    total, stop = (ending[count - 1] if has_total else None), start
    if count:
        stop = ending[count - 1].number + (0 if total else 1)
    titles, names = rows[: header.start], rows[header.start : header.stop]
    return Layout(numbers, titles, names, range(start, stop), total, ending[count:])


def _rows_before_notes(rows: Sequence[Row]) -> int:
    """Notes are closing rows of one cell, set off by an empty row or by a total."""
    full = max((at for at, row in enumerate(rows) if len(row.cells) > 1), default=len(rows))
    for at in range(full + 1, len(rows)):
        (column, cell), *_ = rows[at].cells.items()
        is_set_off = rows[at].number > rows[at - 1].number + 1
        if is_set_off and is_figure(cell) and any(column in row.cells for row in rows[:at]):
            continue  # A sum with no label, or one more value.
        if is_set_off or is_labelled_total(rows[at - 1]):
            return at
    return len(rows)


def is_labelled_total(row: Row) -> bool:
    label = next((cell for cell in row.cells.values() if not is_figure(cell)), "")
    return bool(re.match(TOTAL, label, re.IGNORECASE))


def _may_be_total(row: Row, first: Row) -> bool:
    is_unlabelled = min(first.cells) not in row.cells and all(map(is_figure, row.cells.values()))
    return is_unlabelled or is_labelled_total(row)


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
