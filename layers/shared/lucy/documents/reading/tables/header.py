"""Which rows name a table's columns, under whatever titles stand above them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from lucy.documents.reading.tables.dates import CLOCK, day_length
from lucy.documents.reading.tables.grid import STORED, Row
from lucy.documents.reading.tables.numbers import (
    CURRENCY,
    MEASURE,
    STANDS_FOR_NOTHING,
    amount,
    is_id,
)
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
    return bool(is_number or is_id(cell) or day_length(cell) or CLOCK.fullmatch(cell))


def _kind(cell: str) -> str:
    if day_length(cell):
        return "day"
    return "time" if CLOCK.fullmatch(cell) else "number" if is_figure(cell) else "word"


def is_heading(row: Row) -> bool:
    """Whether it holds only words, but for a series of years, of days or of times."""
    figures = list(filter(is_figure, row.cells.values()))
    is_series = len(figures) > 1 and len(figures) * 2 >= len(row.cells)
    return not figures or (
        is_series
        and any(all(map(test, figures)) for test in (_YEAR.fullmatch, day_length, CLOCK.fullmatch))
    )


def find_header(rows: Sequence[Row], merged: Sequence[Span]) -> range:
    """The header's places among a sheet's first rows. Empty, at the first data, if it has none."""
    top = _main_row(rows)
    if _is_data(rows[top], rows[top + 1]) if rows[top + 1 :] else not is_heading(rows[top]):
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
    while top and not is_heading(rows[top - 1]) and _are_alike(rows[top - 1], rows[top]):
        top -= 1  # The first rows of data may be narrower than later ones.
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
        if len(row.cells) > 2 and not is_heading(above) and _are_alike(above, below):
            return False  # A row of words among rows of figures.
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
    if _has_day_over_day(row, below):
        return True
    return not (is_heading(row) or _is_scale(row)) and _are_alike(row, below)


def may_be_data(header: Row, below: Row) -> bool:
    """Whether it holds figures as the row below does, other than one year after another."""
    figures = [cell for at, cell in header.cells.items() if amount(cell) and is_figure(cell)]
    years = [int(cell.lstrip(STORED)) for cell in figures if _YEAR.fullmatch(cell)]
    are_years = len(years) > 1 and all(abs(a - b) == 1 for a, b in pairwise(years))
    return bool(figures) and not are_years and _are_alike(header, below)


def _is_scale(row: Row) -> bool:
    """As in `Month,1,2,3`, `Size,10,20,30` or `Country,2024`."""
    first, *others = (cell.lstrip(STORED) for cell in row.cells.values())
    if is_figure(first) or not all(cell.isdecimal() and len(cell) < 5 for cell in others):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(others)}
    if len(others) > 2:
        return min(steps) > 0
    return steps == {1} or (len(others) == 1 and bool(_YEAR.fullmatch(others[0])))


def _are_alike(row: Row, below: Row) -> bool:
    """Whether words stand over words, numbers over numbers and days over days."""
    return min(row.cells) <= min(below.cells) and all(a == b for a, b in _kinds(row, below))


def _has_day_over_day(row: Row, below: Row) -> bool:
    """Then its days or times are no series that names the columns."""
    return bool({("day", "day"), ("time", "time")} & _kinds(row, below)) and _are_alike(row, below)


def _kinds(row: Row, below: Row) -> set[tuple[str, str]]:
    pairs = ((cell, below.cells[at]) for at, cell in row.cells.items() if at in below.cells)
    said = (pair for pair in pairs if not any(map(STANDS_FOR_NOTHING.fullmatch, pair)))
    return {(_kind(cell), _kind(under)) for cell, under in said}


def holds_units(row: Row) -> bool:
    units = [cell for cell in row.cells.values() if cell != "-"]
    return bool(units) and all(map(_UNIT.fullmatch, units))


def _continues(header: Row, row: Row, below: Row, merged: Sequence[Span]) -> bool:
    """Whether the row under a header is more of it: units, or the names within its groups."""
    if holds_units(row) and len(header.cells) > 1:
        return min(row.cells) > min(header.cells) or not is_heading(below)
    if row.number != header.number + 1 or not is_heading(row) or _has_day_over_day(row, below):
        return False
    spans = [span for span in merged if header.number in span.rows]
    has_no_corner = min(row.cells) > min(header.cells)
    # In CSV, pandas writes a group's name over each of its columns.
    is_repeated = any(a == b for a, b in pairwise(header.cells.values())) and (
        1 < len(set(header.cells.values())) <= (len(header.cells) + has_no_corner) / 2
    )
    if is_repeated or any(row.number in span.rows for span in spans):
        return True
    is_grouped = any(len(row.cells.keys() & span.columns[:2]) > 1 for span in spans)
    is_indented = has_no_corner and row.cells.keys() - header.cells.keys()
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
