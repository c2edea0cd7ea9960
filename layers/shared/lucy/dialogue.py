"""What a model is shown, in no provider's format."""

import json
from dataclasses import dataclass

from lucy.completion import Call, Reasoning
from lucy.conversation import Json

BYTES_PER_TOKEN = 3.5
IMAGE_TOKENS = 2_000
"""The estimate for one image. Providers count its pixels, not the length of its encoding."""


@dataclass(frozen=True)
class Image:
    name: str
    url: str
    """A data URL, so that every request sends the same bytes, whatever becomes of the file."""


@dataclass(frozen=True)
class Guidance:
    """Instructions of ours that come after the system prompt."""

    text: str


@dataclass(frozen=True)
class Said:
    """A person's words, and the data that came with them."""

    text: str
    images: tuple[Image, ...] = ()


@dataclass(frozen=True)
class Step:
    """What the model wrote earlier."""

    text: str
    calls: tuple[Call, ...] = ()
    reasoning: Reasoning | None = None


@dataclass(frozen=True)
class Returned:
    """The result of a call."""

    call: str
    text: str


Part = Guidance | Said | Step | Returned


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    schema: Json


def estimate_tokens(shown: object) -> int:
    """A rough token count for text, for the classes above, or for lists of those."""
    images = []

    def fields(value: object) -> object:
        if isinstance(value, Image):
            images.append(value)
            return value.name
        return vars(value)

    text = json.dumps(shown, ensure_ascii=False, default=fields)
    return int(len(text.encode(errors="replace")) / BYTES_PER_TOKEN) + len(images) * IMAGE_TOKENS
