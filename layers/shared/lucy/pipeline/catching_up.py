"""Fitting a stretch of a channel into one result: the newest of it, and a word on all the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from lucy.conversation import Remark

PAGE_BYTES = 40_000
"""In bytes, since a result of over 64 KiB would be shown only by its oldest lines."""
THREAD_BYTES = 8_000
_HEADING_BYTES = 70


@dataclass(frozen=True)
class Exchange:
    """A message at the top of a channel, and those of its replies that are shown."""

    root: Remark
    replies: tuple[Remark, ...] = ()
    unshown: int = 0
    """How many more replies it has."""

    @property
    def remarks(self) -> tuple[Remark, ...]:
        return self.root, *self.replies


def newest_that_fit(newest_first: Iterable[Exchange]) -> list[Exchange]:
    """The newest exchanges, with no gap, oldest first. No thread takes all the room."""
    kept: list[Exchange] = []
    room = PAGE_BYTES
    for whole in newest_first:
        replies = last_that_fit(whole.replies, THREAD_BYTES)
        unshown = whole.unshown + len(whole.replies) - len(replies)
        exchange = replace(whole, replies=tuple(replies), unshown=unshown)
        if (room := room - sum(map(size, exchange.remarks))) < 0 and kept:
            break
        kept.append(exchange)
    return kept[::-1]


def last_that_fit(remarks: Sequence[Remark], room: int) -> Sequence[Remark]:
    """The last one is kept whatever its size, so that reading on always gets further."""
    start = len(remarks)
    while start and ((room := room - size(remarks[start - 1])) >= 0 or start == len(remarks)):
        start -= 1
    return remarks[start:]


def size(remark: Remark) -> int:
    indents = 2 * remark.text.count("\n")
    return len(remark.text.encode(errors="replace")) + indents + _HEADING_BYTES
