"""What an MCP server needs of the asker before a call can go on, and what they answer."""

from dataclasses import dataclass, field
from typing import Literal

from lucy.conversation import Json

LIVE_SECONDS = 60
"""How long a question may hold a connection open. Servers seldom wait longer themselves."""
MOST_LIVE_QUESTIONS = 3
MOST_LINKS = 3
"""A server that still refuses a call after this many Connect links would never take it."""

Way = Literal["connect", "retry", "resume", "live"]
"""How the call goes on.

It was refused, and is made anew once the asker has connected an account (`connect`) or visited a
page (`retry`). Or it is under way, and gets the answer in a further request (`resume`) or, from an
older server, on the stream that is still open (`live`).
"""


@dataclass(frozen=True)
class Prompt:
    """A form to fill in, or a page to visit."""

    key: str
    """The server's name for it."""
    message: str
    schema: Json = field(default_factory=dict)
    url: str = ""


@dataclass(frozen=True)
class Question:
    server: str
    way: Way
    prompts: tuple[Prompt, ...] = ()
    state: str | None = None
    """What the server wants back with the answer."""
    challenge: dict[str, str] | None = None
    """How the server refused a token, which says where to get one and with which scopes."""
    call: str = ""
    """The id of the call that waits."""

    @property
    def was_refused(self) -> bool:
        """Whether it is certain that the call has done nothing."""
        return self.way in ("connect", "retry")


@dataclass(frozen=True)
class Answer:
    action: Literal["accept", "decline", "cancel"]
    contents: dict[str, Json] = field(default_factory=dict)
    """What was filled in, by each form's key."""


class Asks(Exception):
    """The call cannot go on until the asker has answered."""

    def __init__(self, question: Question) -> None:
        super().__init__(question.way)
        self.question = question


class TurnedDown(Exception):
    """A result came, but after a question that was declined or not answered. It is the message."""
