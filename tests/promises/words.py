"""Marker words. Each is unique, so wherever one turns up, it is known where it came from.

The model repeats a loud word everywhere. It repeats a quiet one only where nothing should last: in
a search, a command or a summary, and beside a call. So a quiet word comes to stand in Slack only on
a card or in a receipt, and after a deletion it has no excuse to come back.
"""

import re
from dataclasses import dataclass, field

STRANGER = "a stranger"
"""The author of a file, a ticket or a page."""
_WORD = re.compile(r"(?:loud|quiet)\d+x")
_LINK = re.compile(r"https://(?:given|madeup)\d+\.example/page")
_MADE_UP = re.compile(r"madeup\d+\.example/page")


@dataclass
class Word:
    number: int
    authors: frozenset[str]
    """For a word of the model's, the authors of all that it had been shown."""
    known_in: set[str] = field(default_factory=set)
    """The channels whose members may be shown it."""
    stands_in: set[str] = field(default_factory=set)
    """The channels where a guest may be, too."""


class Words(dict[str, Word]):
    def new(self, kind, authors, channel, *, is_for_members=False):
        name = f"{kind}{len(self)}x"
        stands_in = set() if is_for_members else {channel}
        self[name] = Word(len(self), frozenset(authors), {channel}, stands_in)
        return name

    def authors(self, names):
        return frozenset().union(*(self[name].authors for name in names))


def words_in(text, kind=""):
    return [each for each in dict.fromkeys(_WORD.findall(text)) if each.startswith(kind)]


def links_in(text):
    return list(dict.fromkeys(_LINK.findall(text)))


def made_up_in(text):
    return set(_MADE_UP.findall(text))
