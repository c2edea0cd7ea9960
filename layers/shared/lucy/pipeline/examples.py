"""Corrected cases, and finding the one that a new message all but repeats."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from lucy.pipeline.intents import without_courtesy
from lucy.text.clauses import split_clauses
from lucy.text.terms import terms

MOST_EXAMPLES = 500

_LEAST_SHARED = 0.75
_LONGEST_COMPARED = 1_000  # A longer message matches only its exact copy.

# Small words that turn a request into another one. `terms` drops most of them.
_NEGATION = re.compile(
    r"\b(?:no|not|never|without|except|stop|cannot"
    r"|(?:ca|wo|is|are|was|were|does|did|has|have|should|would|could)nt)\b"
)
_PIVOT = re.compile(r"\b(?:who|when|where|why|how|if|did|then)\b")


@dataclass(frozen=True)
class Example:
    """How a message should have been routed. What is left empty is left to the rules."""

    text: str
    intent: str = ""
    needs: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Shape:
    frame: tuple[object, ...]
    """What two messages must share: each clause's first word, usually a verb, and small words."""
    words: frozenset[str]


def nearest(message: str, examples: Iterable[Example]) -> Example | None:
    """Return the example that says the same, give or take one content word in four.

    Words may be added or left out but not swapped, since the swapped one may be a verb.
    """
    shape = None
    best, best_share = None, _LEAST_SHARED
    for example in examples:
        if example.text == message:
            return example
        shape = shape or _shape(message)
        share = _shared(shape, _remembered_shape(example.text))
        if share >= best_share:
            best, best_share = example, share
    return best


def _shared(one: _Shape, other: _Shape) -> float:
    if one.frame != other.frame:
        return 0
    fewer, more = sorted((one.words, other.words), key=len)
    return len(fewer) / len(more) if fewer and fewer <= more else 0


def _shape(text: str) -> _Shape:
    plain = without_courtesy(split_clauses(text)) if len(text) <= _LONGEST_COMPARED else ""
    plain = re.sub(r"\b(?:thanks|thank you)\b", "", plain)
    words = terms(plain)
    verbs = [word for clause in re.split(r"\n| and ", plain) for word in terms(clause)[:1]]
    frame = (verbs, len(_NEGATION.findall(plain)), _PIVOT.findall(plain))
    return _Shape(frame, frozenset(words))


_remembered_shape = lru_cache(maxsize=2 * MOST_EXAMPLES)(_shape)
