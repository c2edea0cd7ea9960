"""A table as people save it, made plain: the header first, no empty rows, plain numbers."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest

from lucy.documents.reading.limits import MOST_CELLS, Unreadable
from lucy.documents.reading.numbers import Exact, plain_column

TOO_MANY_CELLS = f"It has more than {MOST_CELLS:,} cells, the most that I read."
MOST_TITLE_ROWS = 10
_TOTAL = re.compile(r"(?:grand )?(?:totals?|totale|totaal|sum|summe|gesamt):?", re.IGNORECASE)
_UNIT = re.compile(r"[(\[]?([$€£¥₹%]|USD|EUR|GBP|CHF|kg|km)?[)\]]?")
_DAY_OR_MONTH = re.compile(r"(\d\d?)/(\d\d?)/(?:\d\d){1,2}\b")


@dataclass(frozen=True)
class Table:
    rows: Sequence[Sequence[str]]
    notes: tuple[str, ...] = ()

    def as_csv(self) -> str:
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows(self.rows)
        return out.getvalue()

    def as_text(self) -> str:
        notes = (f"Rows below the header: {len(self.rows) - 1:,}", *self.notes)
        return "".join(f"[{note}]\n" for note in notes) + self.as_csv()


def tidy(cells: Iterable[Sequence[str]], *notes: str) -> Table | None:
    """Make a plain table of raw cells, with notes on what is in doubt. None if all are empty."""
    rows = _filled(cells)
    if not rows:
        return None
    top = _header_at(list(rows.values()))
    lines, grid = list(rows)[top:], list(rows.values())
    if len(lines) * max(map(len, grid)) > MOST_CELLS:
        raise Unreadable(TOO_MANY_CELLS)
    said = [*notes, *(f"Above the header: {' '.join(filter(None, row))}" for row in grid[:top])]
    width = len(grid[top])
    if wider := next((line for line in lines if len(rows[line]) > width), None):
        said.append(f"Row {wider} has more cells than the header, so columns may be out of line")
    if len(lines) > 2 and (header := _with_units(grid[top], grid[top + 1])):
        grid[top : top + 2] = [header]
        del lines[1]
    columns = []
    for column in filter(any, zip_longest(*grid[top:], fillvalue="")):
        plain, note = plain_column(column, lines)
        columns.append(plain)
        said += filter(None, (note, _date_doubt(plain)))
    table = list(zip(*columns, strict=True))
    if _ends_in_a_total(table):  # Left in, it would double every sum.
        said.append(f"Its own total, left out of the rows: {','.join(table.pop())}")
    return Table(table, tuple(said))


def _with_units(header: list[str], row: list[str]) -> list[str] | None:
    """The header and the row under it as one, if that row holds only units."""
    if len(header) < 2 or row[0] or not all(map(_UNIT.fullmatch, row)):
        return None
    pairs = zip_longest(header, row, fillvalue="")
    return [f"{name} ({unit.strip('()[]')})" if unit else name for name, unit in pairs]


def _ends_in_a_total(table: Sequence[Sequence[str]]) -> bool:
    """Whether the last row is a total. Total is a company too, so some column must also add up."""
    if len(table) < 4 or not _TOTAL.fullmatch(next(filter(None, table[-1]), "")):
        return False
    for *cells, last in zip(*table[1:], strict=True):
        with suppress(ValueError):
            if float(last) and abs(sum(map(float, filter(None, cells))) - float(last)) < 0.011:
                return True
    return False


def _date_doubt(column: Sequence[str]) -> str:
    dates = [match for cell in column[1:] if (match := _DAY_OR_MONTH.match(cell))]
    if not dates or any(int(part) > 12 for date in dates for part in date.groups()):
        return ""
    return f"Ambiguous: {dates[0][0]} in column {column[0]!r} may have the day or the month first"


def _filled(cells: Iterable[Sequence[str]]) -> dict[int, list[str]]:
    """The rows that are not empty, by row number, without the empty cells at their ends."""
    rows, count = {}, 0
    for number, raw in enumerate(cells, 1):
        if (count := count + (len(raw) or 1)) > MOST_CELLS:
            raise Unreadable(TOO_MANY_CELLS)
        row = [
            cell if isinstance(cell, Exact) else cell.replace("\xa0", " ").strip() for cell in raw
        ]
        while row and not row[-1]:
            row.pop()
        if row:
            rows[number] = row
    return rows


def _header_at(rows: list[list[str]]) -> int:
    """The header row's index. Titles above it fill one cell, or at most half of a usual row's."""
    widths = [sum(map(bool, row)) for row in rows[:200]]
    several = Counter(width for width in widths if width > 1)
    if not several:
        return 0
    usual = max(several, key=lambda width: (several[width], width))
    top = next(at for at, width in enumerate(widths) if width > max(1, usual / 2))
    # Under a header with a blank corner, or over a list of one column, the next row is data.
    has_figures = any(cell.lstrip("-").replace(".", "").isdigit() for cell in rows[top])
    is_data = top > 0 and has_figures and len(rows[top - 1]) >= len(rows[top])
    if top > MOST_TITLE_ROWS:
        return 0
    return top - 1 if is_data else top
