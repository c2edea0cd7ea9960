"""Which passages answer a question: by meaning first, then by its words, then token by token."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lucy.documents.searching.encoder import Encoder, Floats, nearness
from lucy.documents.searching.part import Part
from lucy.documents.searching.words import mended, word_scores
from lucy.knowledge import Hit

WORDS_WEIGHT = 0.25
SECOND_LOOK = 12
"""How many of the best passages are compared with the question token by token."""
CANDIDATES = 60
"""Far more than are returned, since one hit takes in several passages."""
WITH_COPIES = 5_000
HIT_CHARACTERS = 1_500
GOOD_NEARNESS = 0.48
GOOD_WORDS = 1.0
"""A passage is a good match by its meaning, or by having all of the question's words."""


@dataclass(frozen=True)
class _Asked:
    """The question as one model takes it."""

    encoder: Encoder
    vector: Floats
    tokens: Floats

    @classmethod
    def of(cls, query: str, encoder: Encoder) -> "_Asked":
        tokens = encoder.tokens(query)
        return cls(encoder, encoder.vector(query), tokens[1:-1] if len(tokens) > 2 else tokens)

    def second_look(self, part: Part, number: int) -> float:
        """How well each of its tokens is met by some token of the passage's nearest window."""
        windows = part.passage(number).windows(part.page_of(number).title)
        nearest = int(nearness(part.vectors_of(number), self.vector).argmax())
        # An earlier release may have cut the passage into more windows.
        tokens = self.encoder.tokens(windows[min(nearest, len(windows) - 1)])
        return float((self.tokens @ tokens.T).max(axis=1).mean())


@dataclass(frozen=True, eq=False)
class _Scored:
    """A part, and how each of its passages matches."""

    part: Part
    scores: Floats
    is_good: NDArray[np.bool]
    taken: set[int]


def search(
    parts: Sequence[Part], query: str, encoder_of: Callable[[str], Encoder], most: int
) -> list[Hit]:
    if not parts:
        return []
    query = mended(parts, query, encoder_of(parts[0].model).knows)
    asked = {model: _Asked.of(query, encoder_of(model)) for model in {p.model for p in parts}}
    scored = []
    for part, words in zip(parts, word_scores(parts, query), strict=True):
        near = part.nearness(asked[part.model].vector)
        is_good = (near >= GOOD_NEARNESS) | (words >= GOOD_WORDS)
        scored.append(_Scored(part, near + WORDS_WEIGHT * words, is_good, set()))

    def rescored(candidate: tuple[_Scored, int]) -> float:
        each, number = candidate
        return float(each.scores[number]) + asked[each.part.model].second_look(each.part, number)

    best = list(_best(scored, CANDIDATES))
    best[:SECOND_LOOK] = sorted(best[:SECOND_LOOK], key=rescored, reverse=True)
    hits: list[Hit] = []
    for each, number in best:
        if number not in each.taken and len(hits) < most:
            hits.append(_hit(each, number))
    return hits


def _best(scored: Sequence[_Scored], most: int) -> Iterator[tuple[_Scored, int]]:
    """The best passages of all parts, best first. Of copies under one title, only the first."""
    scores = np.concatenate([each.scores for each in scored])
    ends = np.cumsum([len(each.scores) for each in scored])
    hashes = np.concatenate([each.part.hashes for each in scored])
    count = min(WITH_COPIES, len(scores))
    top = np.sort(np.argpartition(-scores, count - 1)[:count])
    top = top[np.argsort(-scores[top], kind="stable")]
    for at in top[np.sort(np.unique(hashes[top], return_index=True)[1])[:most]]:
        place = int(np.searchsorted(ends, at, side="right"))
        yield scored[place], int(at - ends[place] + len(scored[place].scores))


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
