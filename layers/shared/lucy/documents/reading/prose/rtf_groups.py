"""RTF's bytes as nested groups of control words and text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lucy.documents.reading.limits import Unreadable

DEEPEST = 100
MOST_TOKENS = 5_000_000
_TOKEN = re.compile(
    rb"(?P<word>\\[a-zA-Z]{1,32}(?:-?\d{1,10})? ?)|(?P<hex>\\'[0-9a-fA-F]{2})"
    rb"|(?P<symbol>\\.)|(?P<open>\{)|(?P<close>\})|(?P<text>[^\\{}]+)",
    re.DOTALL,
)
_WORD = re.compile(rb"\\([a-zA-Z]+)(-?\d+)?")
_BULK = ("pict", "objdata", "themedata", "colorschememapping", "datastore", "fontfile")


class Word(NamedTuple):
    name: str
    number: int | None = None


class Group(list["Group | Word | bytes"]):
    @property
    def kind(self) -> str:
        """Its first word, which says what it is for."""
        words = (each.name for each in self[:2] if isinstance(each, Word) and each.name != "*")
        return next(words, "") if self and isinstance(self[0], Word) else ""

    @property
    def is_optional(self) -> bool:
        """Whether a reader that does not know its kind is to pass over it."""
        return self[:1] == [Word("*")]

    def groups(self) -> Iterator["Group"]:
        return (each for each in self if isinstance(each, Group))

    def find(self, kind: str) -> "Group":
        return next((each for each in self.groups() if each.kind == kind), Group())


def parsed(content: bytes) -> tuple[Group, bool]:
    """The document's group, and whether it ends as it should."""
    stack, position = [Group()], content.index(b"{\\rtf", 0, 64) + 1
    for _ in range(MOST_TOKENS):
        if not (token := _TOKEN.match(content, position)):
            return stack[0], False
        position, group = token.end(), stack[-1]
        match token.lastgroup:
            case "open":
                if len(stack) > DEEPEST:
                    raise Unreadable("Its content is nested too deeply for me to read.")
                stack.append(Group())
                group.append(stack[-1])
            case "close" if len(stack) == 1:
                return group, content.find(b"\\par", position) < 0
            case "close":
                stack.pop()
            case "text":
                if group.kind not in _BULK and (text := token[0].translate(None, b"\r\n\0")):
                    group.append(text)
            case _:
                group.append(each := _escaped(token[0]))
                if isinstance(each, Word) and each.name == "bin":
                    position += max(each.number or 0, 0)
    raise Unreadable(f"It has over {MOST_TOKENS:,} RTF tokens, the most that I read.")


@lru_cache(maxsize=10_000)  # The same few recur, and so are held once.
def _escaped(token: bytes) -> Word | bytes:
    if found := _WORD.match(token):
        return Word(found[1].decode(), int(found[2]) if found[2] else None)
    if len(token) == 4:
        return bytes.fromhex(token[2:].decode())
    if token[1:] in b"\\{}":
        return token[1:]
    return Word("par" if token[1:] in b"\r\n" else chr(token[1]))
