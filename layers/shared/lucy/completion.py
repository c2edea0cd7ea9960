"""What a model answered, in the form that the session log stores."""

from dataclasses import dataclass

from lucy.conversation import Json


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    dollars: float | None = None


@dataclass(frozen=True)
class Completion:
    text: str
    model: str
    usage: Usage = Usage()
    reasoning_details: tuple[Json, ...] = ()
    is_cut_short: bool = False
