"""Which passages and notes answer a question: by their meaning, and a little by their words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lucy.documents.searching.encoder import Encoder, Floats, Stored, nearness
from lucy.documents.searching.part import Part
from lucy.documents.searching.words import holders_of_its_code, mended, word_scores
from lucy.knowledge import Hit

WORDS_WEIGHT = 0.2
CANDIDATES = 5_000
"""Far more than are returned, since a page may have many copies."""
HIT_CHARACTERS = 1_500
GOOD_NEARNESS = 0.49
GOOD_WORDS = 1.0
GOOD_WITH_THE_CODE = 0.6
"""A good match is near in meaning, or has all of the question's words, or its code and most."""
NOTES = 60
"""More than are shown, since some are not for the asker."""
LEAST_FOR_A_NOTE = 0.25


@dataclass(frozen=True, eq=False)
class _Scored:
    """A part, and how each of its passages matches."""

    part: Part
    scores: Floats
    is_good: NDArray[np.bool]
    with_the_code: Sequence[int]
    taken: set[int]


def search(
    parts: Sequence[Part], query: str, encoder_of: Callable[[str], Encoder], most: int
) -> list[Hit]:
    if not parts:
        return []
    query = mended(parts, query, encoder_of(parts[0].model).knows)
    asked = {model: encoder_of(model).vector(query) for model in {each.model for each in parts}}
    scored, by_words = [], word_scores(parts, query)
    for part, words, coded in zip(parts, by_words, holders_of_its_code(parts, query), strict=True):
        near = part.nearness(asked[part.model])
        is_good = (near >= GOOD_NEARNESS) | (words >= GOOD_WORDS)
        is_good[coded] |= words[coded] >= GOOD_WITH_THE_CODE
        scored.append(_Scored(part, near + WORDS_WEIGHT * words, is_good, coded, set()))

    hits: list[Hit] = []
    for each, number in _best(scored):
        if number in each.taken:
            continue
        if len(hits) == most - 1:
            return [*hits, _hit(*_missing_code(scored) or (each, number))]
        hits.append(_hit(each, number))
    return hits


def nearest_notes(notes: Stored, question: Floats) -> list[int]:
    """Their places, best first."""
    near = nearness(notes, question)
    best = np.argsort(-near, kind="stable")[:NOTES]
    return [int(at) for at in best if near[at] >= LEAST_FOR_A_NOTE]


def _best(scored: Sequence[_Scored]) -> Iterator[tuple[_Scored, int]]:
    """The best passages of all parts, best first. Of copies under one title, only the first."""
    scores = np.concatenate([each.scores for each in scored])
    hashes = np.concatenate([each.part.hashes for each in scored])
    ends, count = np.cumsum([len(each.scores) for each in scored]), min(CANDIDATES, len(scores))
    top = np.sort(np.argpartition(-scores, count - 1)[:count])
    top = top[np.argsort(-scores[top], kind="stable")]
    for at in top[np.sort(np.unique(hashes[top], return_index=True)[1])]:
        place = int(np.searchsorted(ends, at, side="right"))
        yield scored[place], int(at - ends[place] + len(scored[place].scores))


def _missing_code(scored: Sequence[_Scored]) -> tuple[_Scored, int] | None:
    """The best passage with the question's code, which means little to a model, if no hit is."""
    holders = [(each, number) for each in scored for number in each.with_the_code]
    if any(number in each.taken for each, number in holders):
        return None
    return max(holders, key=lambda holder: holder[0].scores[holder[1]], default=None)


def _hit(each: _Scored, number: int) -> Hit:
    """The passage with as many of its neighbours as fit, since the exception often stands there."""
    part, page, shown = each.part, each.part.page_around(number), [number]
    while True:
        beside = (at for at in (shown[0] - 1, shown[-1] + 1) if at in page and at not in each.taken)
        fitting = [at for at in beside if len(_text(part, [*shown, at])) <= HIT_CHARACTERS]
        if not fitting:
            break
        shown = sorted([*shown, max(fitting, key=lambda at: each.scores[at])])
    each.taken.update(shown)
    links = tuple(dict.fromkeys(link for at in shown for link in part.passage(at).links))
    headings, is_good = part.passage(number).headings, bool(each.is_good[shown].any())
    return Hit(part.key, part.page_of(number), headings, _text(part, shown), links, is_good)


def _text(part: Part, numbers: list[int]) -> str:
    """The passages, each under those of its headings that the one before it lacks."""
    blocks: list[str] = []
    above: tuple[str, ...] = ()
    for passage in map(part.passage, sorted(numbers)):
        for depth, heading in enumerate(passage.headings, 1):
            if passage.headings[:depth] != above[:depth]:
                blocks.append(f"{'#' * (depth + 1)} {heading}")
        blocks.append(passage.text)
        above = passage.headings
    return "\n\n".join(blocks)
