"""A message that asks for several things. The model states each part, and marks how it stands."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from lucy.pipeline.mrkdwn import inert

_MARK = re.compile(
    r"`?<part (\d{1,2}): ?(open|done|failed|dropped)(?: ?\| ?([^<>\n]{1,200}))?>`?", re.IGNORECASE
)
_SIGNS = {"done": "☑", "failed": "☒", "dropped": "☒", "open": "☐"}


@dataclass(frozen=True)
class Part:
    number: int
    text: str
    state: str


def checklist(written: Iterable[str]) -> list[Part]:
    """The parts that the model's text states, each as its last mark leaves it."""
    marks = [mark for text in written for mark in _MARK.findall(text)]
    states = {int(number): state.lower() for number, state, _ in marks}
    texts = {int(number): text.strip() for number, _, text in reversed(marks) if text.strip()}
    return [Part(n, texts.get(n, f"part {n} of your request"), states[n]) for n in sorted(states)]


def numbered(parts: Iterable[Part]) -> str:
    return "\n".join(f"{part.number}. {part.text}" for part in parts)


def without_marks(text: str) -> str:
    return _MARK.sub("", text)


def ticked(parts: Iterable[Part]) -> str:
    return "\n".join(f"{_SIGNS[part.state]} {inert(part.text)}" for part in parts)


def shortfall(parts: Iterable[Part]) -> str:
    """A line for each part that failed or was left open, whatever the model's reply says."""
    labels = {"failed": "Not done", "open": "Not confirmed as done"}
    return "\n".join(f"> {labels[p.state]}: {inert(p.text)}" for p in parts if p.state in labels)
