"""How well passages match a query's words: BM25, over the parts that may be searched alone."""

import math
import re
import string
from collections import Counter
from collections.abc import Callable, Collection, Sequence

import numpy as np

from lucy.documents.searching.codes import codes_in, terms_and_codes
from lucy.documents.searching.encoder import Floats
from lucy.documents.searching.part import Part
from lucy.text.terms import terms

SATURATION, LENGTH_WEIGHT = 1.2, 0.75
MOST_TERMS = 40
MOST_MENDED = 4
_WORD = re.compile(r"\b[A-Za-z][a-z]{3,15}\b")  # Capitals or digits make it a code, meant as it is.


def word_scores(parts: Sequence[Part], query: str) -> list[Floats]:
    """For each part's passages: about 1 if one has every word of the query, and 0 for none."""
    wanted = list(dict.fromkeys(terms_and_codes(query)))[:MOST_TERMS]
    found = [part.postings(wanted) for part in parts]
    passages = sum(len(part.lengths) for part in parts)
    usual_length = max(1.0, sum(float(part.lengths.sum()) for part in parts) / passages)
    holders = {term: sum(len(its.get(term, ())) for its in found) for term in wanted}
    rarity = {term: math.log(1 + (passages - n + 0.5) / (n + 0.5)) for term, n in holders.items()}
    scores = [np.zeros(len(part.lengths), np.float32) for part in parts]
    for part, its, score in zip(parts, found, scores, strict=True):
        for term, postings in its.items():
            at, count = postings["passage"], postings["count"]
            length = 1 - LENGTH_WEIGHT + LENGTH_WEIGHT * part.lengths[at] / usual_length
            weight = count * (1 + SATURATION) / (count + SATURATION * length)
            score[at] += weight * rarity[term] / sum(rarity.values())
    return scores


def holders_of_its_code(parts: Sequence[Part], query: str) -> list[list[int]]:
    """For each part, the passages that have the rarest of the query's codes that any has."""
    held = _holders(parts, codes_in(query)[:MOST_TERMS])
    code = min(held, key=held.__getitem__, default="")
    found = (part.postings([code]) if code else {} for part in parts)
    return [its[code]["passage"].tolist() if its else [] for its in found]


def mended(parts: Sequence[Part], query: str, is_common: Callable[[str], bool]) -> str:
    """The query, with each word that no page has put right, if a page has it one slip away."""
    stems = {word: terms(word) for word in _WORD.findall(query) if not is_common(word.lower())}
    held = _holders(parts, {stem for its in stems.values() for stem in its})
    unknown = [word for word, its in stems.items() if its and not held[its[0]]]
    meant = {word: _meant(parts, word.lower()) for word in unknown[:MOST_MENDED]}
    return _WORD.sub(lambda word: meant.get(word[0]) or word[0], query)


def _meant(parts: Sequence[Part], word: str) -> str:
    """A slip in the first letter is rare, and mending one mostly makes another word."""
    variants = set()
    for head, tail in ((word[:at], word[at:]) for at in range(1, len(word) + 1)):
        variants |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        for letter in string.ascii_lowercase:
            variants |= {head + letter + tail, head + letter + tail[1:]}
    by_stem = {stem: each for each in sorted(variants, reverse=True) for stem in terms(each)}
    return "".join(by_stem[stem] for stem, _ in _holders(parts, by_stem).most_common(1))


def _holders(parts: Sequence[Part], wanted: Collection[str]) -> Counter[str]:
    held = Counter[str]()
    for part in parts:
        held.update({term: len(postings) for term, postings in part.postings(wanted).items()})
    return held
