"""A table's lines as its rows, with each wrapped cell in one piece."""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from lucy.documents.reading.pdf.geometry import Rules
from lucy.documents.reading.pdf.grid import Grid
from lucy.documents.reading.pdf.phrases import Line, Phrase
from lucy.documents.reading.pdf.spans import spread

_MOST_HEADERS = 4
_TALLEST = 25
"""The most lines in a cell."""
_TALLEST_PAIR = 16
"""The most lines in two rows. More are likelier to be columns under a page's head."""
Row = list[Line]


def table_text(lines: list[Line], grid: Grid, rules: Rules) -> Iterator[str]:
    rows = [_cells(row, grid) for row in _rows(lines, grid, rules)]
    for at, below in enumerate(rows[1:_MOST_HEADERS]):
        rows[at] = spread(rows[at], below)
    for cells in rows:
        if any(cells[1:]):
            yield "|" + "".join(f" {cell} |" if cell else " |" for cell in cells)
        else:
            yield cells[0]


def _cells(row: Row, grid: Grid) -> list[str]:
    is_grid = len(grid.walled) > 0.8 * len(grid.places)
    cells = [""] * grid.width
    for at, stack in _stacks(row, grid).items():
        between = "; " if all(phrase.is_amount for phrase in stack) else " "
        cells[at] = between.join(phrase.text for phrase in stack).replace("|", r"\|")
        if is_grid and stack[0] in grid.walled and (span := grid.spans.get(stack[0], 1)) > 1:
            cells[at] += f" [spans {span} columns]" if len(row[0]) > 1 or at else ""
    return cells


def drawn_together(lines: list[Line]) -> set[int]:
    """The lines that share a row with the line above: the next cell starts back up, beside them."""
    drawn = sorted(
        ((phrase, at) for at, line in enumerate(lines) for phrase in line), key=lambda x: x[0].order
    )
    return {
        at
        for (phrase, low), (following, high) in pairwise(drawn)
        if following.left > phrase.right and low - high < _TALLEST
        for at in range(high + 1, low + 1)
    }


def in_wrapped_rows(lines: list[Line]) -> set[Phrase]:
    """What is drawn cell by cell, in one row close after another. Columns of prose are not."""
    found = set()
    for above, row in pairwise(_bands(lines, drawn_together(lines))):
        is_near = row[0][0].baseline - above[-1][0].baseline < 3 * row[0][0].size
        upper, lower = ({round(x.left) for line in each for x in line} for each in (above, row))
        if is_near and len(upper & lower) > 1 and 2 < len(above + row) <= _TALLEST_PAIR:
            found |= {phrase for line in above + row for phrase in line}
    return found


def is_ruled_off(above: Line, line: Line, rules: Rules) -> bool:
    """An underline is no rule, and is no wider than its words."""
    return any(
        rule.start < phrase.right and rule.end > phrase.left
        for rule in rules.across(above[0].baseline, line[0].baseline - 0.6 * line[0].size)
        if not any(x.left - 1 < rule.start and rule.end < x.right + 1 for x in above)
        for phrase in line
    )


def _bands(lines: list[Line], together: set[int]) -> list[Row]:
    starts = [at for at in range(len(lines)) if at not in together]
    return [lines[start:end] for start, end in pairwise([*starts, len(lines)])]


def _rows(lines: list[Line], grid: Grid, rules: Rules) -> list[Row]:
    ruled = {at for at in range(1, len(lines)) if is_ruled_off(lines[at - 1], lines[at], rules)}
    rows: list[Row] = []
    for band in _bands(lines, drawn_together(lines) - ruled):
        rows += [band] if _is_one_row(band, grid, len(ruled) > 1) else [[line] for line in band]
    return _with_wrapped_lines(rows, grid, rules, len(ruled))


def _with_wrapped_lines(rows: list[Row], grid: Grid, rules: Rules, ruled: int) -> list[Row]:
    """A cell's lines are closer than rows are, have no rule between them, or share a sentence."""
    steps = [0, *(b[0][0].baseline - a[-1][0].baseline for a, b in pairwise(rows)), 0]
    full = [at for at, row in enumerate(rows) if len(_stacks(row, grid)) > 1]
    usual_step = statistics.median_low([max(steps[at : at + 2]) for at in full] or [0])
    is_each_ruled = ruled >= max(2, 0.8 * (len(full) - 1))
    whole = rows[:1]
    for row in rows[1:]:
        above, line = whole[-1][-1], row[0]
        step = line[0].baseline - above[0].baseline
        is_tight = step < min(0.9 * usual_step, 1.5 * line[0].size)
        is_wrapped = _leads(whole[-1], row, grid, is_tight) or (
            len(row) == 1 and _wraps(whole[-1], line, grid, is_tight or is_each_ruled)
        )
        if is_wrapped and not is_ruled_off(above, line, rules):
            whole[-1] = whole[-1] + row
        else:
            whole.append(row)
    return whole


def _leads(above: Row, row: Row, grid: Grid, is_tight: bool) -> bool:
    """Whether lines are the start of a cell in the row below, whose other cells sit lower."""
    (at, stack), *others = _stacks(above, grid).items()
    rest = _stacks(row, grid).get(at)
    if others or not rest or stack[-1].is_amount or stack[-1] in grid.spans:
        return False
    is_near = rest[0].baseline - stack[-1].baseline < 1.7 * rest[0].size
    is_indented = rest[0].left > stack[-1].left + 1 and rest[0] not in grid.walled
    return is_near and (rest[0].text[0].islower() or (is_tight and not is_indented))


def _is_one_row(band: list[Line], grid: Grid, is_ruled: bool) -> bool:
    """Not two blocks side by side, nor a table that is drawn a column at a time."""
    drawn = sorted((phrase for line in band for phrase in line), key=lambda x: x.order)
    places = [grid.places[phrase] for phrase in drawn]
    stacks = _stacks(band, grid).values()
    singles = sum(len(stack) == 1 for stack in stacks)
    has_figures = any(sum(phrase.is_amount for phrase in stack) > 1 for stack in stacks)
    if places != sorted(places) or (has_figures and singles <= len(stacks) / 2):
        return False
    run_on = [any(phrase.text[0].islower() for phrase in stack[1:]) for stack in stacks]
    is_in_step = len(band) > 2 and all(len(stack) == len(band) for stack in stacks)
    return singles > 0 or all(run_on) or (not is_in_step and (is_ruled or any(run_on)))


def _wraps(row: Row, line: Line, grid: Grid, is_tight: bool) -> bool:
    """Whether a line only carries on some cells of the row above it."""
    stacks = _stacks(row, grid)
    above = [stacks.get(grid.places[phrase]) for phrase in line]
    if len(line) >= len(stacks) or len(row) >= _TALLEST:
        return False
    for phrase, stack in zip(line, above, strict=True):
        if not stack or stack[-1].is_amount or (phrase.is_amount and not is_tight):
            return False
        if phrase.baseline - stack[-1].baseline > 1.7 * phrase.size and phrase not in grid.walled:
            return False
    # One word above another is as likely to be two rows.
    has_words = all(stack and " " in stack[-1].text for stack in above)
    return is_tight or (has_words and all(phrase.text[0].islower() for phrase in line))


def _stacks(row: Row, grid: Grid) -> dict[int, list[Phrase]]:
    stacks = defaultdict(list)
    for line in row:
        for phrase in line:
            stacks[grid.places[phrase]].append(phrase)
    return stacks
