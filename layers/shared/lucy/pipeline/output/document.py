"""A parsed reply: a flat list of blocks, each with one string of prose.

A rule has to read a whole sentence, across bold text and links, yet must never reach into code or
an address. So the prose holds a one-character mark for each of those, and the thing itself waits
in `Prose.atoms`. The marks are Unicode noncharacters, which `normalize` keeps out of the input.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

ATOM = "\ufdd0"  # Code, a link, an address or a mention stands here.
CAPITAL = "\ufdd1"  # A rule took the start off a sentence; the next word begins it now.
OPENERS = "\ufdd2\ufdd4\ufdd6"
CLOSERS = "\ufdd3\ufdd5\ufdd7"
EMPHASIS = OPENERS + CLOSERS

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_MARKER_THEN_HARD_SPACE = re.compile(r"(?m)^( *+(?:#{1,6}|[-*+]|\d{1,9}\.))\xa0")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufdd0-\ufdef\ufeff]")


class TooComplex(Exception):
    """The text is past the size or depth that is worth formatting."""


@dataclass(frozen=True, eq=False)
class Style:
    opener: str
    closer: str
    mrkdwn: str


BOLD, ITALIC, STRIKE = map(Style, OPENERS, CLOSERS, "*_~")
STYLES = {"strong": BOLD, "em": ITALIC, "s": STRIKE}  # By the parser's name for each.


# Named tuples, as a reply makes hundreds of these and frozen dataclasses are slow to build.
class Prose(NamedTuple):
    text: str = ""
    atoms: tuple[str, ...] = ()  # Finished mrkdwn, one for each ATOM in the text, in order.


class Block(NamedTuple):
    prose: Prose
    # A quotation, a table's data or a draft for somebody else to send. Only redaction touches it.
    borrowed: bool = False
    code: str | None = None  # Set for a code block, which has no prose.
    marker: str = ""  # The bullet or number, on the first block of a list item.
    depth: int = 0  # How many lists it is in.
    quoted: bool = False
    spaced: bool = False  # A blank line comes before it.


def normalize(text: str) -> str:
    """Unify line ends, and drop control characters and anything that could pass for a mark."""
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    if "\xa0" in text:
        text = _MARKER_THEN_HARD_SPACE.sub(r"\1 ", text)
    return _UNPRINTABLE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
