"""The styles, how people choose one, and how one that a signal brought fades."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from lucy.tone.signals import Signal


@dataclass(frozen=True)
class Style:
    chosen_by: tuple[str, ...]
    signals: tuple[str, ...] = ()
    messages: int = 0
    minutes: int = 0
    voice: tuple[float, float, float] = (0, 0, 0)
    """What the style adds to the voice's configured stability, expressiveness and speed."""


STYLES: Mapping[str, Style] = {
    "default": Style(("normal", "reset")),
    "terse": Style(("terse", "brief"), ("urgent", "frustrated"), 5, 10, (0.1, -0.1, 0.08)),
    "unfiltered": Style(("blunt",), voice=(-0.05, 0.1, 0.03)),
    "contrarian": Style(("challenge",), voice=(-0.05, 0.1, 0)),
    "teaching": Style(("teach",), ("confused",), 5, 10, (0.1, 0, -0.07)),
    "supportive": Style(("encourage",), voice=(0.05, 0.1, -0.03)),
    "gentle": Style(("gentle",), ("distressed",), 8, 30, (0.25, -0.1, -0.12)),
    "celebratory": Style(("celebrate",), ("celebrating",), 2, 10, (-0.2, 0.35, 0.08)),
    "playful": Style(("playful",), ("playful",), 3, 10, (-0.15, 0.25, 0.05)),
}
BY_WORD = {word: name for name, style in STYLES.items() for word in (*style.chosen_by, name)}
CHOICES = ", ".join(f"`{style.chosen_by[0]}`" for style in STYLES.values())
USAGE = (
    "`!blunt review this` sets my style for one message, `!style terse` for a conversation, and "
    f"`/lucy style terse` as your default. The styles are {CHOICES}."
)

_DIRECTIVE = re.compile(r"\s*[!/](?:(style)\b[ :]*(\w*)|(\w+))(?![\w/.-]\w)[\s:,.]*", re.IGNORECASE)


@dataclass(frozen=True)
class Directive:
    """A person's choice of style, as in `!blunt review this` or `!style terse`."""

    style: str
    """The style's name. Empty if `!style` named none that exists."""
    is_lasting: bool
    rest: str

    @property
    def confirmation(self) -> str:
        if not (self.style and self.is_lasting):
            return USAGE
        if self.style == "default":
            return "Back to normal."
        return f"OK, I'll be {self.style} with you here until you say `!style normal`."


@dataclass(frozen=True)
class Mood:
    """A style that a signal brought on, for one person in one channel."""

    style: str = "default"
    turns_left: int = 0
    until: int = 0


def read_directive(words: str) -> Directive | None:
    found = _DIRECTIVE.match(words)
    style = found and BY_WORD.get((found[2] or found[3] or "").lower(), "")
    if found is None or not (style or found[1]):
        return None
    return Directive(style or "", bool(found[1]), words[found.end() :])


def without_directive(words: str) -> str:
    directive = read_directive(words)
    return directive.rest if directive else words


def next_mood(mood: Mood, signal: Signal, now: float) -> Mood:
    """The mood after this message. The one that brings a style on counts among its `messages`."""
    lasts = mood.turns_left > 0 and now < mood.until
    name = next((name for name, style in STYLES.items() if signal.name in style.signals), None)
    # A joke or a deadline in the middle of grief does not end it.
    if name and (name == "gentle" or not (lasts and mood.style == "gentle")):
        return Mood(name, STYLES[name].messages - 1, int(now) + 60 * STYLES[name].minutes)
    return replace(mood, turns_left=mood.turns_left - 1) if lasts else Mood()
