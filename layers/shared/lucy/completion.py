"""What a model answered, in the form that the session log stores."""

import hashlib
import json
from dataclasses import dataclass, replace

from lucy.conversation import Json
from lucy.provenance import OTHERS, Origin

WRAPPER = "run_found_tool"
"""The tool through which the model calls those that are not on its list."""


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    """Like `cached_tokens`, these are counted in `input_tokens` too."""
    dollars: float | None = None
    size: int = 0
    """The request's size in bytes."""


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: str
    """The arguments as the model wrote them, which may not be JSON."""
    held_a_secret: bool = False
    is_wrapped: bool = False
    """Whether it came through `run_found_tool`. The name and arguments are the inner ones."""
    change: str = ""
    """What it would change, for the receipt, as in "create a ticket". Empty for a read."""
    is_private: bool = False
    """Whether its arguments are for the asker alone."""
    is_personal: bool = False
    """Whether its result may come from an account of the asker's own."""

    def parsed(self) -> Json | None:
        try:
            found = json.loads(self.arguments.strip() or "{}")
            # Python reads NaN and half a surrogate pair, which no tool or provider does.
            json.dumps(found, allow_nan=False, ensure_ascii=False).encode()
        except (ValueError, RecursionError):
            return None
        return found if isinstance(found, dict) else None

    def unwrapped(self) -> "Call":
        """The call inside a `run_found_tool`, which is the one that rules and receipts see."""
        given = (self.name == WRAPPER and self.parsed()) or {}
        name, inner = given.get("name"), given.get("arguments") or {}
        if not isinstance(name, str) or given.keys() - {"name", "arguments"}:
            return self
        text = inner if isinstance(inner, str) else json.dumps(inner, ensure_ascii=False)
        return replace(self, name=name, arguments=text, is_wrapped=True)

    def as_written(self) -> "Call":
        """The call with its wrapper back on, for the model's own history."""
        if not self.is_wrapped:
            return self
        given = {"name": self.name, "arguments": self.parsed() or {}}
        return Call(self.id, WRAPPER, json.dumps(given, ensure_ascii=False))

    @property
    def fingerprint(self) -> str:
        """A hash that is the same for calls that differ only in id, spacing or order of keys."""
        return hashlib.sha256(
            json.dumps([self.name, self.parsed()], sort_keys=True).encode()
        ).hexdigest()


@dataclass(frozen=True)
class Source:
    """A page that a search found."""

    url: str
    title: str = ""
    excerpt: str = ""


@dataclass(frozen=True)
class Reasoning:
    """What a provider wants back with a step. Only the adapter that read `value` looks inside."""

    value: Json
    is_bound: bool = False
    """Whether it is valid only behind the very input that it was written for, as Claude's is."""
    writer: str = ""
    """The API and the model, as in `chat anthropic/claude-opus-5.6`."""
    prefix: str = ""
    """The hash of that input."""
    voids_earlier: bool = False
    """The provider refused the reasoning before this, so that is never sent again."""


@dataclass(frozen=True)
class Completion:
    text: str
    model: str
    calls: tuple[Call, ...] = ()
    usage: Usage = Usage()
    reasoning: Reasoning | None = None
    is_cut_short: bool = False
    sources: tuple[Source, ...] = ()
    origin: Origin = OTHERS
    """That of the input which it was written under."""
