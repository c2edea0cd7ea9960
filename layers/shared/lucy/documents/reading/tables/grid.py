"""A sheet's cells, kept on disk in batches of columns.

A batch's column is one string, so that most work on it is one call and not a loop over its cells.
"""

import marshal
import unicodedata
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from lucy.documents.reading.limits import MB, Unreadable

MOST_COLUMNS = 1_000
MOST_CELLS = 100_000_000
MOST_WORKBOOK_CELLS = 10_000_000
LARGEST_TABLES = 250 * MB
TOO_WIDE = f"It has more than {MOST_COLUMNS:,} columns, the most that I read."
_TOO_LARGE = f"Its tables come to over {LARGEST_TABLES // MB} MB, the most that I read."
BATCH_ROWS = 2_000
BATCH_CELLS = 100_000
BETWEEN = "\0"
STORED = "\1"
"""Opens a number that its file holds as one, so that its spelling is not in doubt."""


@dataclass
class Allowance:
    """What all the tables of one file have taken so far."""

    most_cells: int = MOST_CELLS
    cells: int = 0
    characters: int = 0
    written: int = 0
    shown: int = 0

    def check(self, more_cells: int = 0) -> None:
        if self.cells + more_cells > self.most_cells:
            raise Unreadable(f"It has more than {self.most_cells:,} cells, the most that I read.")
        if max(self.characters, self.written) > LARGEST_TABLES:
            raise Unreadable(_TOO_LARGE)


class Row(NamedTuple):
    number: int
    """From 1, as a spreadsheet counts."""
    cells: dict[int, str]
    """The filled ones, by column, from 0."""


class Batch(NamedTuple):
    numbers: Sequence[int]
    columns: dict[int, str]
    """The cells of each column that has a filled one, joined by `BETWEEN`."""

    def column(self, at: int) -> str:
        return self.columns.get(at, BETWEEN * (len(self.numbers) - 1))

    def rows(self) -> Iterator[Row]:
        order = sorted(self.columns)
        across = zip(*(self.columns[at].split(BETWEEN) for at in order), strict=True)
        for number, cells in zip(self.numbers, across, strict=False):
            yield Row(number, {at: cell for at, cell in zip(order, cells, strict=True) if cell})

    def only(self, numbers: Container[int]) -> "Batch":
        return self._keeping([number in numbers for number in self.numbers])

    def without(self, numbers: Container[int]) -> "Batch":
        return self._keeping([number not in numbers for number in self.numbers])

    def _keeping(self, kept: list[bool]) -> "Batch":
        if all(kept):
            return self
        columns = self.columns.items() if any(kept) else ()
        cut = {at: list(compress(column.split(BETWEEN), kept)) for at, column in columns}
        filled = {at: BETWEEN.join(cells) for at, cells in cut.items() if any(cells)}
        return Batch(list(compress(self.numbers, kept)), filled)


class Grid:
    """Takes the rows that are not empty, in order, and gives them back any number of times."""

    def __init__(self, path: Path, allowance: Allowance) -> None:
        self.path, self.allowance = path, allowance
        self.columns: set[int] = set()
        self.height = self.characters = self.rows_taken = 0
        self._waiting: dict[int, dict[int, str]] = {}
        self._waiting_cells = 0
        self._places: list[tuple[int, int, int]] = []
        """Each batch's first row, last row and size on disk."""

    def add(self, number: int, cells: dict[int, str]) -> None:
        self.rows_taken += 1
        self._waiting[number] = cells
        self._waiting_cells += len(cells)
        if len(self._waiting) >= BATCH_ROWS or self._waiting_cells >= BATCH_CELLS:
            self.flush()

    def flush(self) -> None:
        waiting, self._waiting, self._waiting_cells = self._waiting, {}, 0
        rows = waiting.values()
        if len(used := set[int]().union(*rows)) > MOST_COLUMNS:
            raise Unreadable(TOO_WIDE)
        self.add_columns(list(waiting), {at: [row.get(at, "") for row in rows] for at in used})

    def add_columns(self, numbers: list[int], columns: Mapping[int, Sequence[str]]) -> None:
        if not (columns := {at: cells for at, cells in columns.items() if any(cells)}):
            return
        self._measure(len(numbers), columns)
        packed = marshal.dumps((numbers, {at: _joined(cells) for at, cells in columns.items()}))
        with self.path.open("ab") as file:
            self._places.append((numbers[0], numbers[-1], file.write(packed)))

    def _measure(self, height: int, columns: Mapping[int, Sequence[str]]) -> None:
        area = self.height * len(self.columns)
        size = sum(sum(map(len, cells)) for cells in columns.values())
        self.columns.update(columns)
        self.height += height
        self.characters += size + height * len(columns)
        if len(self.columns) > MOST_COLUMNS:
            raise Unreadable(TOO_WIDE)
        self.allowance.cells += self.height * len(self.columns) - area
        self.allowance.characters += size
        self.allowance.check()

    @property
    def numbers(self) -> range:
        return range(self._places[0][0], self._places[-1][1] + 1)

    def batches(self, numbers: range) -> Iterator[Batch]:
        with self.path.open("rb") as file:
            for first, last, size in self._places:
                if last < numbers.start or first >= numbers.stop:
                    file.seek(size, 1)
                    continue
                batch = Batch(*marshal.loads(file.read(size)))
                batch = batch if first in numbers and last in numbers else batch.only(numbers)
                if batch.numbers:
                    yield batch

    def rows(self, numbers: range) -> Iterator[Row]:
        return (row for batch in self.batches(numbers) for row in batch.rows())

    def last_rows(self, numbers: range, count: int) -> list[Row]:
        near = range(max(self._places[-2:][0][0], numbers.start), numbers.stop)
        found = [number for batch in self.batches(near or numbers) for number in batch.numbers]
        return list(self.rows(range(found[-count:][0], numbers.stop))) if found else []


def _joined(cells: Sequence[str]) -> str:
    column = BETWEEN.join(cells)
    if column.count(BETWEEN) >= len(cells):
        column = BETWEEN.join(cell.replace(BETWEEN, "") for cell in cells)
    # A Mac parts an accent from its letter, and the name then equals no other spelling of itself.
    return unicodedata.normalize("NFC", column)
