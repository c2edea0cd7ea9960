"""Which column of a table each phrase stands in."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from lucy.documents.reading.pdf.geometry import Rules
from lucy.documents.reading.pdf.phrases import Line, Phrase

Span = tuple[float, float]


@dataclass
class _Column:
    left: float
    right: float
    cells: dict[int, Phrase] = field(default_factory=dict)
    """By the number of their line."""

    def take(self, other: "_Column") -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.cells |= other.cells


@dataclass(frozen=True)
class Grid:
    width: int
    places: dict[Phrase, int]
    spans: dict[Phrase, int]
    """How many columns a phrase lies across, if several."""
    walled: frozenset[Phrase]

    @classmethod
    def of(cls, lines: list[Line], rules: Rules) -> "Grid":
        cells = _ruled_cells(lines, rules)
        columns, wide = _columns(lines, cells)
        columns = _under_headers(columns, frozenset(cells))
        places = {x: at for at, column in enumerate(columns) for x in column.cells.values()}
        spans = {}
        for number, phrase in wide:
            under = _overlapped(columns, cells.get(phrase, (phrase.left, phrase.right)))
            taken = {places.get(other) for other in lines[number]}
            free = [at for at in under if at not in taken] or [under.start]
            ends_there = abs(columns[free[-1]].right - phrase.right) < 1 and phrase.is_amount
            places[phrase], spans[phrase] = free[-1 if ends_there else 0], len(under)
        return cls(len(columns), places, spans, frozenset(cells))


def parted(lines: list[Line], rules: Rules) -> list[Line]:
    """Part the phrases that are two full cells, with no more between them than a space."""
    cells = _ruled_cells(lines, rules)
    columns, wide = _columns(lines, cells)
    parts = {x: _parts(x, _free(columns, number)) for number, x in wide if x not in cells}
    return [[part for x in line for part in parts.get(x, [x])] for line in lines]


def _free(columns: list[_Column], line: int) -> list[_Column]:
    return [column for column in columns if line not in column.cells]


def _parts(phrase: Phrase, columns: list[_Column]) -> list[Phrase]:
    runs = [list(phrase.words[:1])]
    for before, word in pairwise(phrase.words):
        own = _overlapped(columns, (runs[-1][0].left, before.right))
        following = _overlapped(columns, (word.left, phrase.right))
        if len(own) == 1 and following and own.stop <= following.start and not word.shift:
            starts = abs(columns[following[0]].left - word.left) < 0.5
            ends = abs(columns[own[0]].right - before.right) < 0.5
            is_wide = word.left - before.right > 0.8 * word.size and not before.is_currency
            if starts or ends or is_wide or (before.text[-1].isdigit() and word.text[-1].isdigit()):
                runs.append([])
        runs[-1].append(word)
    return [Phrase.of(run) for run in runs] if len(runs) > 1 else [phrase]


def _ruled_cells(lines: list[Line], rules: Rules) -> dict[Phrase, Span]:
    """The rules on both sides of a phrase, which tell its column however it is aligned."""
    cells, shared = {}, set()
    for line in lines:
        walls = rules.walls(line[0].middle)
        for phrase in line:
            if 0 < (at := bisect_right(walls, phrase.left + phrase.size / 4)) < len(walls):
                cells[phrase] = (round(walls[at - 1]) + 2.0, round(walls[at]) - 2.0)
        shared |= {cells[a] for a, b in pairwise(line) if a in cells and cells[a] == cells.get(b)}
    # A frame around several columns says nothing about any of them.
    return {x: cell for x, cell in cells.items() if cell not in shared and cell[0] < cell[1]}


def _columns(
    lines: list[Line], cells: dict[Phrase, Span]
) -> tuple[list[_Column], list[tuple[int, Phrase]]]:
    """The fullest lines found the columns. A phrase that would join two of them is set aside."""
    columns: list[_Column] = []
    wide = []
    for number, phrase in _fullest_first(lines):
        span = cells.get(phrase, (phrase.left, phrase.right))
        under = _overlapped(columns, span)
        met = columns[under.start : under.stop]
        if any(number in column.cells for column in met) or _stay_apart(met):
            wide.append((number, phrase))
            continue
        first, *others = (*met, _Column(*span, {number: phrase}))
        for other in others:
            first.take(other)
        columns[under.start : under.stop] = [first]
    return columns, wide


def _fullest_first(lines: list[Line]) -> Iterator[tuple[int, Phrase]]:
    numbered = [(number, phrase) for number, line in enumerate(lines) for phrase in line]
    yield from sorted(numbered, key=lambda each: (-len(lines[each[0]]), each[1].width))


def _overlapped(columns: list[_Column], span: Span) -> range:
    first = bisect_right(columns, span[0], key=lambda column: column.right)
    return range(first, max(first, bisect_left(columns, span[1], key=lambda column: column.left)))


def _stay_apart(columns: list[_Column]) -> bool:
    """Two columns with a line in common are two. So are debits and credits, which have none."""
    if sum(len(column.cells) > 1 for column in columns) > 1:
        return True
    return len(columns) > 2 or any(a.cells.keys() & b.cells.keys() for a, b in pairwise(columns))


def _under_headers(columns: list[_Column], walled: frozenset[Phrase]) -> list[_Column]:
    """A header may be aligned to one side of its column, and the values to the other."""
    runs: list[list[_Column]] = []
    for at, column in enumerate(columns):
        before, after = columns[at - 1], columns[at + 1 : at + 2]
        # A header to the right of its values is centred, so its cell reaches as far the other way.
        has_room = all(column.left + column.right - before.left < x.right for x in after)
        if at and (_heads(before, column, walled) or (has_room and _heads(column, before, walled))):
            runs[-1].append(column)
        else:
            runs.append([column])
    joined = []
    for run in runs:
        if len(run) % 2 and len(run) > 1 and _is_odd_one(*run[:2]):
            joined.append(run.pop(0))
        for column, other in zip(run[::2], run[1::2], strict=False):
            column.take(other)
        joined += run[::2]
    return joined


def _is_odd_one(first: _Column, second: _Column) -> bool:
    """Numbers keep to the right of their header, and words to the left of theirs."""
    values = max(first, second, key=lambda column: min(column.cells))
    return values.cells[min(values.cells)].is_amount == (values is first)


def _heads(header: _Column, values: _Column, walled: frozenset[Phrase]) -> bool:
    names = header.cells.values()
    return (
        max(header.cells) < min(values.cells)
        and len(names) <= 3
        and all(not x.is_amount or (len(x.text) == 4 and x.text.isdigit()) for x in names)
        and walled.isdisjoint(names)
    )
