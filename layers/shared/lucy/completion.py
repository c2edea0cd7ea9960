"""What a model answered, in the form that the session log stores."""

import hashlib
import json
from dataclasses import dataclass

from lucy.conversation import Json


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    dollars: float | None = None


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""
    held_a_secret: bool = False

    def parsed(self) -> Json | None:
        try:
            found = json.loads(self.arguments.strip() or "{}")
            # Python reads NaN and half a surrogate pair, which no tool or provider does.
            json.dumps(found, allow_nan=False, ensure_ascii=False).encode()
        except (ValueError, RecursionError):
            return None
        return found if isinstance(found, dict) else None

    @property
    def fingerprint(self) -> str:
        """The same for calls that differ only in their id, spacing or order of keys."""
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
class Completion:
    text: str
    model: str
    calls: tuple[Call, ...] = ()
    usage: Usage = Usage()
    reasoning_details: tuple[Json, ...] = ()
    is_cut_short: bool = False
    sources: tuple[Source, ...] = ()
