"""A table as people save it, made plain: the header first, no empty rows, plain numbers."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from lucy.documents.reading.limits import MOST_CELLS, Unreadable
from lucy.documents.reading.numbers import Exact, plain_column

TOO_MANY_CELLS = f"It has more than {MOST_CELLS:,} cells, the most that I read."
MOST_TITLE_ROWS = 10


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
    """None if there is nothing in it."""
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
    columns = []
    for column in filter(any, zip_longest(*grid[top:], fillvalue="")):
        plain, note = plain_column(column, lines)
        columns.append(plain)
        said += [note] if note else []
    return Table(list(zip(*columns, strict=True)), tuple(said))


def _filled(cells: Iterable[Sequence[str]]) -> dict[int, list[str]]:
    """By row number, without the empty cells at their ends."""
    rows, count = {}, 0
    for number, raw in enumerate(cells, 1):
        if (count := count + (len(raw) or 1)) > MOST_CELLS:
            raise Unreadable(TOO_MANY_CELLS)
        row = [cell if isinstance(cell, Exact) else cell.strip() for cell in raw]
        while row and not row[-1]:
            row.pop()
        if row:
            rows[number] = row
    return rows


def _header_at(rows: list[list[str]]) -> int:
    """Titles fill one cell, or at most half as many as the table's usual row."""
    widths = [sum(map(bool, row)) for row in rows[:200]]
    several = Counter(width for width in widths if width > 1)
    if not several:
        return 0
    usual = max(several, key=lambda width: (several[width], width))
    top = next(at for at, width in enumerate(widths) if width > max(1, usual / 2))
    # Under a header with a blank corner, or over a list of one column, the next row is data.
    has_figures = any(cell.lstrip("-").replace(".", "").isdigit() for cell in rows[top])
    is_data = top > 0 and has_figures and len(rows[top - 1]) >= len(rows[top])
    return 0 if top > MOST_TITLE_ROWS else top - is_data
