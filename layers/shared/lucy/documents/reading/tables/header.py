"""Which rows name a table's columns, under whatever titles stand above them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from lucy.documents.reading.tables.dates import day_length
from lucy.documents.reading.tables.grid import STORED, Row
from lucy.documents.reading.tables.numbers import CURRENCY, MEASURE, amount, is_id
from lucy.documents.reading.tables.sheet import NOT_CALCULATED, Span

ROWS_LOOKED_AT = 200
_MOST_TITLES = 100
_MOST_DETAILS = 30
_MOST_HEADER_ROWS = 4
_UNIT = re.compile(rf"[(\[]?(?:{CURRENCY}|{MEASURE})[)\]]?|\(\D{{1,12}}\)|\[\D{{1,12}}\]")
_YEAR = re.compile(rf"{STORED}?(?:19|20)\d\d")


def is_figure(cell: str) -> bool:
    if cell.startswith((STORED, NOT_CALCULATED)):
        return True
    found = amount(cell)
    is_number = found and (not found.unit or _UNIT.fullmatch(found.unit))
    return bool(is_number or is_id(cell) or day_length(cell))


def is_heading(row: Row) -> bool:
    """Whether it holds only words, but for a series of years or of days."""
    figures = list(filter(is_figure, row.cells.values()))
    is_series = len(figures) > 1 and len(figures) * 2 >= len(row.cells)
    return not figures or (
        is_series and (all(map(_YEAR.fullmatch, figures)) or all(map(day_length, figures)))
    )


def find_header(rows: Sequence[Row], merged: Sequence[Span]) -> range:
    """The header's places among a sheet's first rows. Empty, at the first data, if it has none."""
    top = _main_row(rows)
    if top + 1 < len(rows) and _is_data(rows[top], rows[top + 1]):
        return range(top, top)
    start, stop = top, top + 1
    while stop - start < _MOST_HEADER_ROWS:
        if stop + 1 < len(rows) and _continues(rows[stop - 1], rows[stop], rows[stop + 1], merged):
            stop += 1
        elif start and _groups(rows[start - 1], rows[start], merged):
            start -= 1
        else:
            break
    return range(start, stop)


def _main_row(rows: Sequence[Row]) -> int:
    widths = [len(row.cells) for row in rows]
    full = sorted(widths)[-2:][0]  # The widest row may be alone in that.
    top = next(at for at, width in enumerate(widths) if width > full / 2 and width >= min(2, full))
    if top > _MOST_TITLES:
        return 0
    if top and not is_heading(rows[top]) and _leaves_blanks(rows[top - 1], rows[top]):
        return top - 1
    for at in range(top + 1, min(top + _MOST_DETAILS, len(rows) - 1)):
        if _outdoes(rows[top], *rows[at - 1 : at + 2]):
            top = at
        elif widths[at] >= full and not is_heading(rows[at]) and not _is_detail(rows[top]):
            break
    return top


def _is_detail(row: Row) -> bool:
    """As in `Exported,2025-03-01` or `Account:,Operating`."""
    first = next(iter(row.cells.values()))
    return len(row.cells) <= 2 and (first.endswith(":") or not is_heading(row))


def _outdoes(header: Row, above: Row, row: Row, below: Row) -> bool:
    """Whether a row is the header, and what was taken for it only says more about the file."""
    if len(row.cells) < len(header.cells) or not is_heading(row):
        return False
    if row.cells[max(row.cells)].casefold() in ("n/a", "-"):
        return False
    is_set_off = row.number - above.number > below.number - row.number
    if len(row.cells) == len(header.cells):
        if len(above.cells) == len(row.cells) > 2 and not any(map(is_figure, above.cells.values())):
            return False  # One table of words, with an empty row in it.
        return (is_set_off or _is_detail(header)) and not is_heading(below)
    return is_set_off or not is_heading(below) or (_is_detail(header) and len(row.cells) > 2)


def _leaves_blanks(above: Row, row: Row) -> bool:
    """Whether `above` is a header that leaves its corner, or more of its columns, unnamed."""
    if list(above.cells) == list(row.cells)[1:]:
        return True
    return len(above.cells) > 1 and above.number + 1 == row.number and is_heading(above)


def _is_data(row: Row, below: Row) -> bool:
    """Whether the first row is like the next, so that taking it for a header would lose it."""
    first, *others = (cell.lstrip(STORED) for cell in row.cells.values())
    steps = [int(cell) for cell in others if cell.isdecimal() and len(cell) < 5]
    is_scale = len(steps) == len(others) and all(a < b for a, b in pairwise(steps))
    is_scale = is_scale and (len(steps) > 1 or all(map(_YEAR.fullmatch, others)))
    if is_heading(row) or (others and is_scale and not is_figure(first)):
        return False
    return min(row.cells) <= min(below.cells) and all(
        (is_figure(cell), not day_length(cell)) == (is_figure(under), not day_length(under))
        for at, cell in row.cells.items()
        if (under := below.cells.get(at))
    )


def _holds_units(row: Row) -> bool:
    units = [cell for cell in row.cells.values() if cell != "-"]
    return bool(units) and all(map(_UNIT.fullmatch, units))


def _continues(header: Row, row: Row, below: Row, merged: Sequence[Span]) -> bool:
    """Whether the row under a header is more of it: units, or the names within its groups."""
    if _holds_units(row) and len(header.cells) > 1:
        return min(row.cells) > min(header.cells) or not is_heading(below)
    if row.number != header.number + 1 or not is_heading(row):
        return False
    spans = [span for span in merged if header.number in span.rows]
    # In CSV, pandas writes a group's name over each of its columns.
    is_repeated = any(a == b for a, b in pairwise(header.cells.values())) and (
        1 < len(set(header.cells.values())) <= len(header.cells) / 2
    )
    if is_repeated or any(row.number in span.rows for span in spans):
        return True
    is_grouped = any(len(row.cells.keys() & span.columns[:2]) > 1 for span in spans)
    is_indented = min(row.cells) > min(header.cells) and row.cells.keys() - header.cells.keys()
    return bool(is_grouped or is_indented) and not is_heading(below)


def _groups(row: Row, header: Row, merged: Sequence[Span]) -> bool:
    """Whether the row over a header names groups of its columns."""
    is_title = len(row.cells) == 1 and min(row.cells) <= min(header.cells)
    if is_title or row.number + 1 != header.number:
        return False
    if any(span.rows.start == row.number for span in merged):
        spans = [span for span in merged if span.rows.start == row.number]
        is_tied = any(header.number in span.rows for span in spans)
        return is_tied or (is_heading(row) and not any(c.endswith(":") for c in row.cells.values()))
    has_repeats = len(set(header.cells.values())) < len(header.cells)
    return has_repeats and len(row.cells) > 1 and is_heading(row)


def names(rows: Sequence[Row], columns: Sequence[int], merged: Sequence[Span]) -> dict[int, str]:
    """Each column's name, with those of the groups that it is in: `First half / Plan`."""
    found: dict[int, list[str]] = {at: [] for at in columns}
    for row in rows:
        is_units = row is not rows[0] and _holds_units(row)
        is_groups = row is not rows[-1] and not _holds_units(rows[rows.index(row) + 1])
        for at, cell in _spread(row, columns, merged, is_groups).items():
            name = " ".join(cell.lstrip(STORED).split())
            if is_units and found[at]:
                found[at][-1] += "" if name == "-" else f" ({name.strip('()[]')})"
            else:
                found[at].append(name)
    return {at: " / ".join(parts) for at, parts in found.items()}


def _spread(
    row: Row, columns: Sequence[int], merged: Sequence[Span], is_groups: bool
) -> dict[int, str]:
    """A row's cells over all the columns that they stand for."""
    spans = {span.columns.start: span.columns for span in merged if span.rows.start == row.number}
    cells, start = {}, None
    for at in columns:
        start = at if at in row.cells else start
        # Saved as CSV, a merged cell leaves empty ones to its right.
        reach = range(columns[-1] + 1 if is_groups and not spans else 0)
        if start is not None and (at == start or at in spans.get(start, reach)):
            cells[at] = row.cells[start]
    return cells
