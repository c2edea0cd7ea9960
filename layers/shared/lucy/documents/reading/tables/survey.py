"""What all the cells of a column are like.

Cells are counted by shape: `$1,234.50` and `$9,000.75` are both `$1,111.11`. A column of figures
has few shapes however long it is, so each is parsed once.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lucy.documents.reading.tables.dates import day_length, iso_day, iso_time
from lucy.documents.reading.tables.grid import BETWEEN, STORED
from lucy.documents.reading.tables.numbers import amount

_WIDE = "０１２３４５６７８９．，－％"
_HAS_WIDE = re.compile(f"[{_WIDE}]")
_NARROW = str.maketrans(_WIDE, "0123456789.,-%")
_LEADING_ZERO = re.compile(rb"0(?<![0-9.,]0)")
_ONES = bytes.maketrans(b"0123456789\xff", b"11111111110")
_MOST_WORDINGS = 200
_MOST_SHAPES = 20_000


class Example(NamedTuple):
    row: int
    cell: str

    def __str__(self) -> str:
        return f"{self.cell.removeprefix(STORED)[:40]!r} in row {self.row}"


def narrowed(column: str) -> str:
    """With the full-width digits of East Asian keyboards as plain ones."""
    return column if column.isascii() or not _HAS_WIDE.search(column) else column.translate(_NARROW)


def shapes_of(column: str) -> list[str]:
    """Every digit becomes 1, but for a zero that opens a number."""
    return _LEADING_ZERO.sub(b"\xff", column.encode()).translate(_ONES).decode().split(BETWEEN)


class Survey:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.examples: dict[str, Example] = {}
        """The first cell of each shape."""
        self.day_lengths: dict[str, int] = {}
        """For each shape that is a date's."""
        self.odd: set[str] = set()
        """The shapes that are neither a number's nor a date's."""
        self.impossible: dict[bool, Example] = {}
        """A date that cannot be, with the day first (True) or with the month first."""
        self.twofold: Example | None = None
        """A date that is another day in the other order."""
        self.is_prose = False

    def add(self, numbers: Sequence[int], column: str) -> None:
        if self.is_prose:
            return
        shapes = shapes_of(column := narrowed(column))
        self.counts.update(shapes)
        del self.counts[""]
        if len(self.counts) > len(self.examples):
            self._meet(shapes, numbers, column.split(BETWEEN))
        if self.day_lengths and len(self.impossible) < 2:
            self._try_dates(shapes, numbers, column.split(BETWEEN))
        is_wordy = len(self.odd) > _MOST_WORDINGS and (
            sum(map(self.counts.__getitem__, self.odd)) * 2 > self.counts.total()
        )
        if is_wordy or len(self.counts) > _MOST_SHAPES:
            self.is_prose, self.counts, self.examples, self.odd = True, Counter(), {}, set()

    def _meet(self, shapes: list[str], numbers: Sequence[int], cells: list[str]) -> None:
        for shape, number, cell in zip(shapes, numbers, cells, strict=True):
            if shape and shape not in self.examples:
                self.examples[shape] = Example(number, cell)
                has_digits = "1" in shape or "0" in shape
                if has_digits and amount(shape):
                    continue
                if has_digits and (length := day_length(shape)):
                    self.day_lengths[shape] = length
                else:
                    self.odd.add(shape)

    def _try_dates(self, shapes: list[str], numbers: Sequence[int], cells: list[str]) -> None:
        lengths = map(self.day_lengths.get, shapes)
        for length, number, cell in zip(lengths, numbers, cells, strict=True):
            if not length:
                continue
            one, other = iso_day(cell[:length], True), iso_day(cell[:length], False)
            if len(cell) > length and not iso_time(cell[length:]):
                one = other = ""
            if not one and True not in self.impossible:
                self.impossible[True] = Example(number, cell)
            if not other and False not in self.impossible:
                self.impossible[False] = Example(number, cell)
            if one != other and not self.twofold:
                self.twofold = Example(number, cell)
