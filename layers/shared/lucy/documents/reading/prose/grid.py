"""A table as rows between pipes, with every value in its own column."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from lucy.documents.reading.limits import Unreadable
from lucy.documents.reading.prose.marks import titled

MOST_CELLS = 1_000_000
_MOST_LINES_IN_A_CELL = 30
_LONGEST_REPEAT = 100


@dataclass(frozen=True, slots=True)
class Cell:
    lines: Sequence[str] = ()
    across: int = 1
    down: int = 1
    joins_above: bool = False
    """Word and RTF mark the lower cells of a merge, where others count them in `down`."""


@dataclass(frozen=True, slots=True)
class _Place:
    start: int
    end: int
    cell: Cell
    first_row: int


def pipe_rows(rows: Iterable[Iterable[Cell]]) -> list[str]:
    placed = list(_placed(rows))
    places = [place for row in placed for place in row]
    if len({place.start for place in places if place.cell.lines}) < 2:  # Only a frame.
        return [line for n, row in enumerate(placed) for line in _own_lines(row, n)]
    # A column in which no cell starts shows nothing, so a vast span costs nothing.
    columns = sorted({place.start for place in places})
    check_size(len(columns) * len(placed))
    return [line for n, row in enumerate(placed) for line in _row(row, n, columns)]


def check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise Unreadable(f"A table in it has over {MOST_CELLS:,} cells, the most that I read.")


def _placed(rows: Iterable[Iterable[Cell]]) -> Iterator[list[_Place]]:
    above: list[_Place] = []
    count = 0
    for number, cells in enumerate(rows):
        by_start = {place.start: place for place in above}
        hanging = [each for each in reversed(above) if each.first_row + each.cell.down > number]
        row, column = [], 0
        for cell in cells:
            while hanging and hanging[-1].start <= column:
                row.append(hanging.pop())
                column = max(column, row[-1].end)
            end = column + max(cell.across, 1)
            if cell.joins_above and not cell.lines and (top := by_start.get(column)):
                row.append(_Place(column, end, top.cell, top.first_row))
            else:
                row.append(_Place(column, end, cell, number))
            column = end
        above = row + hanging[::-1]
        check_size(count := count + len(above))
        yield above


def _own_lines(row: list[_Place], number: int) -> list[str]:
    return [line for place in row if place.first_row == number for line in place.cell.lines]


def _row(row: list[_Place], number: int, columns: list[int]) -> list[str]:
    filled = [place for place in row if place.cell.lines and place.first_row == number]
    if not filled:
        return []
    if len(filled) == 1 and filled[0].start == 0 and _is_large(filled[0].cell):
        return list(filled[0].cell.lines)
    texts, below = [""] * len(columns), []
    for place in row:
        if not place.cell.lines:
            continue
        column = bisect_left(columns, place.start)
        if place.first_row < number:
            text = _repeated(place.cell)
        elif _is_large(place.cell):
            text = "[set out below this row]"
            below += titled(f"column {column + 1} of the row above", place.cell.lines)
        else:
            text = one_line(place.cell.lines)
        if (across := bisect_left(columns, place.end) - column) > 1:
            text += f" [across {across} columns]"
        texts[column] = text.replace("|", r"\|")
    return [f"| {' | '.join(texts)} |", *below]


def _is_large(cell: Cell) -> bool:
    lines = cell.lines
    return len(lines) > _MOST_LINES_IN_A_CELL or any(line.endswith(" |") for line in lines)


def _repeated(cell: Cell) -> str:
    if _is_large(cell) or sum(map(len, cell.lines)) > _LONGEST_REPEAT:
        return "[merged with above]"
    return f"{one_line(cell.lines)} [merged with above]"


def one_line(lines: Sequence[str]) -> str:
    """A space alone would make one number of 12 over 500, so only a sentence runs on."""
    bare = [line.strip().replace("\t", "  ") for line in lines]
    rest = (
        (" " if last.endswith((*".,:;",)) or line[:1].islower() or line[:1] == "(" else "; ") + line
        for last, line in pairwise(bare)
    )
    return "".join([*bare[:1], *rest])
