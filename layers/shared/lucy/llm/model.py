"""What every adapter takes, gives and raises."""

from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from lucy.completion import Completion, Usage
from lucy.config.vendors import Dialect
from lucy.conversation import Json
from lucy.dialogue import BYTES_PER_TOKEN, Part, Returned, Said, Step, ToolSpec, estimate_tokens
from lucy.line import Line
from lucy.pipeline.faults import Fault

CALL_SECONDS = 240
FRAMING_TOKENS, SEARCH_TOKENS = 1_000, 40_000
"""What a provider may add to the input: its own wording about tools, and the pages of a search."""

Sent = Said | Step | Returned
"""The parts that an API has a role for. `replayed` has moved any guidance into a `Said`."""


@dataclass(frozen=True)
class ModelRequest:
    tier: str
    system: str
    parts: Sequence[Part]
    max_tokens: int
    tools: Sequence[ToolSpec] = ()
    vendor_tools: Sequence[Json] = ()
    """Tools that the provider runs itself, in its own format."""
    attempts: int = 5
    """The most attempts at the last model tried. The pauses between them double from one second."""
    session: str = ""
    """An id that lets the provider send a conversation to the machine that has it cached."""
    wait: Callable[[Future[Completion], float], Completion] = Future.result
    """How to wait for the answer. What it raises, other than a time-out, ends the call."""
    pause: Callable[[float], None] | None = None
    """How to pause between attempts. What it raises ends the call."""
    before: Usage = Usage()
    """That of the last call, if this request extends that one's."""

    @cached_property
    def size(self) -> int:
        return int(estimate_tokens([self.system, self.parts, self.tools]) * BYTES_PER_TOKEN)

    @property
    def most_input_tokens(self) -> int:
        """No byte is more than one token, and of what was sent before the count is known."""
        is_known = self.before.input_tokens and 0 < self.before.size <= self.size
        known = self.before if is_known else Usage()
        searched = SEARCH_TOKENS if self.vendor_tools else 0
        sent = known.input_tokens + known.output_tokens + self.size - known.size
        return sent + FRAMING_TOKENS + searched

    @property
    def is_side_call(self) -> bool:
        """Whether this goes to the utility model. It is wanted in seconds, so has no reasoning."""
        return self.tier == "utility"


class ModelFailed(Exception):
    def __init__(
        self,
        fault: Fault,
        status: int = 0,
        body: Any = "",
        *,
        retry_after: float = 0,
        usage: Usage | None = None,
    ) -> None:
        super().__init__(fault.name)
        self.fault, self.code, self.retry_after = fault, status, retry_after
        self.body = body
        """The provider's error as it came. It may quote a key, or what a person said."""
        self.usage = usage
        """What the failed call used: a provider bills for an answer that its filter withholds."""
        self.is_mid_answer = False
        self.model = self.cause = ""
        """The model that failed, and the provider's words made fit for a log."""


class Model(Protocol):
    """One API. Each method raises `ModelFailed`, and never an SDK's own error."""

    def body(
        self, name: str, request: ModelRequest, parts: Sequence[Sent], dialect: Dialect
    ) -> Json:
        """The request in this API's form. `parts` replaces the request's own."""

    def events(self, body: Json, line: Line) -> Generator[Json]:
        """Send the body, and yield the stream's events until it ends or the line is hung up."""

    def completion(self, name: str, events: Iterable[Json]) -> Completion:
        """Put the answer together."""


def optional_fields(request: ModelRequest, dialect: Dialect) -> Json:
    """What the dialect adds to this request."""
    if request.is_side_call and dialect.no_reasoning:
        return dialect.fields | dialect.no_reasoning[0]
    return dict(dialect.fields)
