"""What a session's log can say. These fields are a stored format."""

from dataclasses import dataclass
from typing import Literal

from lucy.completion import Completion
from lucy.conversation import Message, Person


@dataclass(frozen=True)
class Opened:
    """A request begins a task. All that the model is first shown for it is fixed here."""

    message: Message
    asker: Person
    intent: str = "tool_use"
    tier: str = "default"
    prompt: str = ""
    """The hash of the session's system prompt."""
    modules: tuple[str, ...] = ()
    """The prompt modules that this task brings into the session."""
    instructions: str = ""
    """The text of those that the system prompt lacks. Only our own files go here."""
    context: str = ""
    """Data blocks that go before the request."""
    read_to: str = ""
    """The Slack thread has been read up to this `ts`."""


Outcome = Literal["answered", "failed", "abandoned"]


@dataclass(frozen=True)
class Ended:
    """The task's work is over and its reply is settled. Only delivery is left."""

    outcome: Outcome
    reply: str
    """As mrkdwn."""


@dataclass(frozen=True)
class Posting:
    """Written before each post. A worker that finds it looks in Slack before posting again."""

    key: str


@dataclass(frozen=True)
class Closed:
    refusal: str = ""
    """Slack's error, if it would not take the reply."""


Record = Opened | Completion | Ended | Posting | Closed


@dataclass(frozen=True)
class Entry:
    seq: int
    at: float
    task: str
    """The `ts` of the request that it belongs to."""
    record: Record
