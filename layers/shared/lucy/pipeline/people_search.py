"""Which people some words could mean. Choosing among them is left to whoever asked."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from lucy.conversation import Person

# Letters that Unicode does not take apart, as people type them on another keyboard.
_PLAIN = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
_ACCENT = re.compile(r"[\u0300-\u036f'’]")
_BETWEEN_WORDS = re.compile(r"[\s!-/:-@\[-`{-~–—·・、。（）]+")
_ARTICLES = ("the", "our", "of")


@dataclass(frozen=True)
class Listing:
    """A person, and the words that they are found by."""

    person: Person
    full_name: str
    words: frozenset[str]

    @classmethod
    def of(cls, person: Person, full_name: str, *other_names: str) -> "Listing":
        names = words_of(" ".join((person.name, full_name, *other_names)))
        return cls(
            person, " ".join(full_name.split())[:80], with_plurals(person.title).union(names)
        )


@dataclass(frozen=True)
class Found:
    listings: list[Listing]
    fit: Literal["whole", "starts", "some"]
    """How the best of them has the words: all in full, all by their starts, or only some."""


def words_of(text: str) -> list[str]:
    """Without case or accents."""
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(_PLAIN)
    return [word for word in _BETWEEN_WORDS.split(unicodedata.normalize("NFC", bare)) if word]


def with_plurals(text: str) -> frozenset[str]:
    """For a title or a group. A name has no plural: Andreas is not Andrea."""
    return frozenset(form for word in words_of(text) for form in (word, f"{word}s"))


def wanted_in(query: str) -> list[str]:
    words = words_of(query)
    return [word for word in words if word not in _ARTICLES] or words


def search(query: str, listings: Iterable[Listing]) -> Found:
    """All who have every word, best first. Failing any, those who have the most of them."""
    wanted = wanted_in(query)
    scored = [(scores, each) for each in listings if any(scores := fits(wanted, each.words))]
    most = max((sum(map(bool, scores)) for scores, _ in scored), default=0)
    best = [(sum(scores), each) for scores, each in scored if sum(map(bool, scores)) == most]
    best.sort(key=lambda found: (-found[0], found[1].person.name))
    is_whole = bool(best) and best[0][0] == 2 * len(wanted)
    fit: Literal["whole", "starts", "some"] = "whole" if is_whole else "starts"
    return Found([each for _, each in best], fit if most == len(wanted) else "some")


def fits(wanted: Sequence[str], words: frozenset[str]) -> list[int]:
    """For each wanted word, 2 if it is there in full and 1 if it is there in part."""
    return [2 if each in words else int(any(_is_in(each, w) for w in words)) for each in wanted]


def _is_in(wanted: str, word: str) -> bool:
    if unicodedata.east_asian_width(wanted[0]) == "W":  # Such names are written with no space.
        return wanted in word
    return word.startswith(wanted)
