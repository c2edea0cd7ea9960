"""Columns of prose, which are read one after the other. A table's columns are left alone."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from lucy.documents.reading.pdf.bidi import is_right_to_left
from lucy.documents.reading.pdf.geometry import Rules
from lucy.documents.reading.pdf.phrases import Line, Phrase, lines_of
from lucy.documents.reading.pdf.rows import in_wrapped_rows

_DEEPEST = 8
_MOST_GUTTERS = 8
_STOP = re.compile(r"[^\W\d][.?!](?!\S)")
_NARROWEST = 8
"""A line of prose, in font sizes."""


def in_columns(phrases: list[Phrase], rules: Rules, depth: int = 0) -> Iterator[list[Line]]:
    """Stretches of lines in reading order, none of which has columns of prose within it."""
    lines = lines_of(phrases)
    cells = in_wrapped_rows(lines)
    for gutter in _gutters(phrases) if depth < _DEEPEST else ():
        for top, bottom in _stretches(lines, gutter, rules):
            within = [phrase for phrase in phrases if top <= phrase.baseline <= bottom]
            if len(cells.intersection(within)) > 0.9 * len(within):
                continue
            sides = list(_sides(within, gutter))
            if sum(is_right_to_left(phrase.text) for phrase in within) > len(within) / 2:
                sides.reverse()
            above = [phrase for phrase in phrases if phrase.baseline < top]
            below = [phrase for phrase in phrases if phrase.baseline > bottom]
            for part in (above, *sides, below):
                yield from in_columns(part, rules, depth + 1)
            return
    if lines:
        yield lines


def _gutters(phrases: list[Phrase]) -> list[float]:
    """Just before where many lines start, or just after where long ones end."""
    long = [phrase for phrase in phrases if _is_long(phrase)]
    starts = Counter(round(phrase.left) - 2 for phrase in long)
    ends = Counter(round(phrase.right) + 2 for phrase in long)
    found = starts.most_common(_MOST_GUTTERS) + ends.most_common(_MOST_GUTTERS // 2)
    return [x for x, count in found if count > 1]


def _stretches(lines: list[Line], gutter: float, rules: Rules) -> Iterator[tuple[float, float]]:
    """The first and last baselines between which a gutter parts prose."""
    for is_crossed, run in groupby(lines, lambda x: any(p.left < gutter < p.right for p in x)):
        if is_crossed:
            continue
        phrases = sorted((phrase for line in run for phrase in line), key=lambda x: x.order)
        turns = [list(side) for _, side in groupby(phrases, lambda x: x.left < gutter)]
        for first, second in pairwise(turns):
            left, right = _sides(first + second, gutter)
            if _are_columns(left, right) and not _are_cells(left + right, gutter, rules):
                yield _heights(left + right)
        # A few programs draw across the page, and then only the sentences tell.
        left, right = _sides([phrase for phrase in phrases if _is_long(phrase)], gutter)
        is_prose = _has_sentences(left) and _has_sentences(right)
        if is_prose and not _are_cells(left + right, gutter, rules):
            top, bottom = _heights(left + right)
            if _ink(left + right) > 0.85 * _ink(x for x in phrases if top <= x.baseline <= bottom):
                yield top, bottom + 1.5 * left[0].size


def _are_columns(left: list[Phrase], right: list[Phrase]) -> bool:
    """Whether two sides, each drawn in one go, are read apart."""
    (top, bottom), (other_top, other_bottom) = _heights(left), _heights(right)
    if min(bottom, other_bottom) <= max(top, other_top):
        return False
    lines = max(len(lines_of(left)), len(lines_of(right)))
    if _is_prose(left) and _is_prose(right):
        runs_on = _runs_on(left, 0.2) and _runs_on(right, 0.2)
        return lines > 2 and (runs_on or _are_alike(left, right))
    # Beside prose may be a figure, a table or a side bar, whose lines do not keep step with it.
    fewer, more = sorted(({round(x.baseline) for x in side} for side in (left, right)), key=len)
    is_in_step = sum(not more.isdisjoint((y - 1, y, y + 1)) for y in fewer) > 0.7 * len(fewer)
    has_prose = any(_is_prose(x) and (_runs_on(x, 0.1) or not _is_cased(x)) for x in (left, right))
    return lines > 9 and len(fewer) > 3 and not is_in_step and has_prose


def _are_alike(left: list[Phrase], right: list[Phrase]) -> bool:
    """In scripts without capitals, or in a list of sentences, columns show by their even width."""
    narrow, wide = sorted(max(phrase.width for phrase in side) for side in (left, right))
    ends_sentences = any(phrase.text.endswith(".") for phrase in left)
    return narrow > 0.75 * wide and (ends_sentences or not _is_cased(left + right))


def _is_cased(side: list[Phrase]) -> bool:
    return sum(x.text[0].upper() != x.text[0].lower() for x in side) > len(side) / 3


def _is_prose(side: list[Phrase]) -> bool:
    """Most of its ink is in long lines, and no cell stands out to either side of them."""
    long = [phrase for phrase in side if _is_long(phrase)]
    if len(long) < 2 or _ink(long) < 0.6 * _ink(side):
        return False
    left, right = min(x.left for x in long), max(x.right for x in long)
    top, bottom = _heights(long)
    outside = (x for x in side if x.right < left - 2 * x.size or x.left > right + x.size)
    return bottom - top > 25 * long[0].size or not any(top <= x.baseline <= bottom for x in outside)


def _runs_on(side: list[Phrase], share: float) -> bool:
    """Whether its lines start in the middle of sentences."""
    return sum(phrase.text[0].islower() for phrase in side) > share * len(side)


def _has_sentences(side: list[Phrase]) -> bool:
    return len(side) > 3 and _runs_on(side, 0.5) and any(_STOP.search(x.text) for x in side)


def _are_cells(phrases: list[Phrase], gutter: float, rules: Rules) -> bool:
    """Whether they are ruled in as a table's row is. A page's head and foot are further apart."""
    (top, bottom), size = _heights(phrases), phrases[0].size
    near = rules.across(top - 2 * size, bottom + 1.5 * size)
    return bottom - top < 25 * size and sum(rule.start < gutter < rule.end for rule in near) > 1


def _is_long(phrase: Phrase) -> bool:
    is_wordy = sum(map(str.isalpha, phrase.text)) > len(phrase.text) / 2
    return phrase.width > _NARROWEST * phrase.size and is_wordy


def _ink(phrases: Iterable[Phrase]) -> float:
    return sum(phrase.width for phrase in phrases)


def _sides(phrases: list[Phrase], gutter: float) -> tuple[list[Phrase], list[Phrase]]:
    return [x for x in phrases if x.left < gutter], [x for x in phrases if x.left >= gutter]


def _heights(phrases: list[Phrase]) -> tuple[float, float]:
    return min(x.baseline for x in phrases), max(x.baseline for x in phrases)
