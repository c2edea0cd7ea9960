"""RTF's tables, which are only paragraphs with marks after each cell and row."""

from dataclasses import dataclass, field
from itertools import zip_longest

from lucy.documents.reading.prose.grid import Cell, pipe_rows
from lucy.documents.reading.prose.rtf_groups import Word

_TWIPS = 60  # Edges nearer than this, a millimetre, are the same edge.


@dataclass(frozen=True)
class _Edge:
    right: int
    joins_left: bool = False
    joins_above: bool = False


@dataclass
class Shape:
    """Where a row's cells end. It may be given before the row or after, and lasts."""

    left: int = 0
    edges: list[_Edge] = field(default_factory=list)
    _merges: set[str] = field(default_factory=set)

    def take(self, word: Word) -> None:
        match word.name:
            case "trowd":
                self.left, self.edges = 0, []
            case "trleft":
                self.left = word.number or 0
            case "clmrg" | "clvmrg":
                self._merges.add(word.name)
            case "cellx":
                merges, self._merges = self._merges, set()
                self.edges.append(_Edge(word.number or 0, "clmrg" in merges, "clvmrg" in merges))


@dataclass
class Table:
    lines: list[str] = field(default_factory=list)
    """Of the cell that is being read."""
    _cells: list[list[str]] = field(default_factory=list)
    _rows: list[tuple[int, list[tuple[list[str], _Edge]]]] = field(default_factory=list)

    @property
    def is_within_row(self) -> bool:
        return bool(self._cells)

    def end_cell(self) -> None:
        self._cells.append(self.lines)
        self.lines = []

    def end_row(self, shape: Shape) -> None:
        if self.lines:
            self.end_cell()
        while len(self._cells) > len(shape.edges) > 0 and not self._cells[-1]:
            self._cells.pop()  # LibreOffice ends too many cells after a nested table.
        row: list[tuple[list[str], _Edge]] = []
        reached = shape.left
        for lines, given in zip_longest(self._cells, shape.edges[: len(self._cells)]):
            edge = given or _Edge(reached)
            reached = max(edge.right, reached + _TWIPS)
            if edge.joins_left and row:
                before, edge = row.pop()
                lines = before + lines
            row.append((lines, _Edge(reached, joins_above=edge.joins_above)))
        self._rows.append((shape.left, row))
        self._cells = []

    def finished(self, shape: Shape) -> list[str]:
        if self._cells or self.lines:
            self.end_row(shape)
        return pipe_rows(self._spanned())

    def _spanned(self) -> list[list[Cell]]:
        """A cell spans the columns that other rows have between its edges."""
        rights = {edge.right for _, row in self._rows for _, edge in row}
        columns, count, last = {}, -1, None
        for place in sorted(rights | {left for left, _ in self._rows}):
            if last is None or place - last >= _TWIPS:
                count, last = count + 1, place
            columns[place] = count
        # Rows that are alike in their count of cells are alike in their columns, however wide.
        is_even = len({len(row) for _, row in self._rows}) == 1
        rows = []
        for left, row in self._rows:
            start = 0 if is_even else columns[left]
            cells = [Cell(across=start)] if start else []
            for lines, edge in row:
                end = start + 1 if is_even else columns[edge.right]
                cells.append(Cell(lines, end - start, joins_above=edge.joins_above))
                start = end
            rows.append(cells)
        return rows
