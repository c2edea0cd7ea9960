"""What sets a trigger off: the events that reach her, and the filter that code holds them to."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from lucy.conversation import fields_of

Source = Literal["message", "reaction", "webhook"]
ANYONE, PEOPLE, BOTS = "anyone", "people", "bots"
_ALIASES = {"thumbsup": "+1", "thumbsdown": "-1"}


def emoji_named(name: str) -> str:
    """An emoji's name as Slack's events give it, less any skin tone."""
    bare = name.strip().strip(":").partition("::")[0].lower()
    return _ALIASES.get(bare, bare)


@dataclass(frozen=True)
class Event:
    source: Source
    name: str
    """The same however often it is delivered."""
    at: float
    ts: str = ""
    """The message that was posted, or reacted to."""
    user: str = ""
    """Who posted or reacted, if Slack names a user."""
    app: tuple[str, ...] = ()
    """If an app or a workflow posted it, that one's name and ids."""
    is_by_a_person: bool = False
    emoji: str = ""
    text: str = ""
    urls: tuple[str, ...] = ()
    """The hashes of those in its text."""

    @classmethod
    def parse(cls, text: str) -> "Event":
        return cls(**_with_tuples(cls, text))


@dataclass(frozen=True)
class Cue:
    source: Source
    runs_an_hour: int
    dollars_a_day: float
    sender: str = ANYONE
    """`ANYONE`, `PEOPLE`, `BOTS`, an id, or the name under which an app posts."""
    contains: tuple[str, ...] = ()
    """Phrases of which the text must hold one."""
    emoji: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    """Values that a webhook's JSON must have, by their dotted paths."""
    secret_name: str = ""
    """A webhook's secret is worked out from this, so a new name replaces it."""

    @classmethod
    def parse(cls, text: str) -> "Cue":
        return cls(**_with_tuples(cls, text))

    def fits(self, event: Event, values: Any = None) -> bool:
        """`values` is a webhook's JSON."""
        text = event.text.casefold()
        return (
            (event.source, event.emoji) == (self.source, self.emoji)
            and self._is_its_sender(event)
            and any(phrase.casefold() in text for phrase in self.contains or ("",))
            and all(_has(values, path.split("."), value) for path, value in self.fields.items())
        )

    def reaction(self, ts: str, user: str, at: float, *, is_by_a_person: bool) -> Event:
        """The event of someone putting its emoji on a message."""
        return Event("reaction", ts, at, ts, user, (), is_by_a_person, self.emoji)

    def _is_its_sender(self, event: Event) -> bool:
        if self.sender in (ANYONE, PEOPLE, BOTS):
            return self.sender in (ANYONE, PEOPLE if event.is_by_a_person else BOTS)
        return self.sender.casefold() in map(str.casefold, (event.user, *event.app))

    @property
    def limits(self) -> str:
        return f"{self.runs_an_hour} runs an hour and ${self.dollars_a_day:,.2f} a day"

    def __str__(self) -> str:
        is_a_person = self.sender[0] in "UW" and self.sender.isalnum() and self.sender.isupper()
        sender = f"<@{self.sender}>" if is_a_person else self.sender
        opening = {
            "message": f"on a new message from {sender}",
            "reaction": f"on :{self.emoji}: from {sender}",
            "webhook": "on its webhook",
        }
        holding = " or ".join(f"“{phrase}”" for phrase in self.contains)
        having = " and ".join(f"{path} is {value}" for path, value in self.fields.items())
        parts = opening[self.source], holding and f"that holds {holding}", having and f"if {having}"
        return " ".join(filter(None, parts))


def _has(values: Any, path: list[str], wanted: str) -> bool:
    """A list has a value if any of its members has."""
    if isinstance(values, list):
        return any(_has(each, path, wanted) for each in values)
    if path:
        return (
            isinstance(values, Mapping)
            and path[0] in values
            and _has(values[path[0]], path[1:], wanted)
        )
    given = values if isinstance(values, str) else json.dumps(values)
    return given.casefold() == wanted.casefold()


def _with_tuples(kind: type[Any], text: str) -> dict[str, Any]:
    stored = fields_of(kind, json.loads(text))
    return {name: tuple(v) if isinstance(v, list) else v for name, v in stored.items()}
