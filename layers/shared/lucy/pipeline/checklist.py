"""A message that asks for several things. The model marks each part as it settles it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lucy.pipeline.mrkdwn import inert

_MARK = re.compile(r"`?<part (\d{1,2}): ?(done|failed|dropped)>`?", re.IGNORECASE)
_SIGNS = {"done": "☑", "failed": "☒", "dropped": "☒", "open": "☐"}


@dataclass(frozen=True)
class Part:
    number: int
    text: str
    state: str


def checklist(parts: Sequence[str], written: Iterable[str] = ()) -> list[Part]:
    """Each part with its state: the last mark for it in `written`, the model's text in the task."""
    marks = {int(n): state.lower() for text in written for n, state in _MARK.findall(text)}
    return [Part(n, text, marks.get(n, "open")) for n, text in enumerate(parts, 1)]


def numbered(parts: Iterable[Part]) -> str:
    return "\n".join(f"{part.number}. {part.text}" for part in parts)


def without_marks(text: str) -> str:
    return _MARK.sub("", text)


def ticked(parts: Iterable[Part]) -> str:
    return "\n".join(f"{_SIGNS[part.state]} {inert(part.text)}" for part in parts)


def shortfall(parts: Iterable[Part]) -> str:
    """A line for each part that failed or is unconfirmed, shown whatever the model's reply says."""
    labels = {"failed": "Not done", "open": "Not confirmed as done"}
    return "\n".join(f"> {labels[p.state]}: {inert(p.text)}" for p in parts if p.state in labels)
