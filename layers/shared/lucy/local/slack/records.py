"""The things a workspace holds."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

TEAM = "T0LOCAL"
APP = "A0LUCY"

Json = dict[str, Any]
Message = dict[str, Any]
"""A message as Slack spells it, with its `channel`."""

CANVAS = {"mimetype": "application/vnd.slack-docs", "filetype": "quip", "mode": "quip"}

ChannelKind = Literal["public", "private", "dm", "group_dm"]


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    team: str = TEAM
    is_guest: bool = False
    bot_id: str | None = None
    timezone: str = "UTC"
    title: str = ""
    is_admin: bool = False
    has_left: bool = False
    real_name: str = ""
    """If it is not the name that they go by."""
    email: str = ""

    @property
    def mention(self) -> str:
        return f"<@{self.id}>"


LUCY = Person("U0LUCY", "Lucy", bot_id="B0LUCY")


@dataclass(frozen=True)
class Channel:
    id: str
    name: str
    kind: ChannelKind = "public"
    is_shared: bool = False
    """Whether people from other organisations are in it."""
    topic: str = ""


@dataclass(frozen=True)
class Group:
    id: str
    handle: str
    members: list[str]


@dataclass(frozen=True)
class Session:
    """A thread, as the agent view lists it."""

    status: str
    title: str


@dataclass
class File:
    id: str
    name: str
    size: int
    content: bytes | None = None
    """None until the bytes have been uploaded."""
    more: Json = field(default_factory=dict)
    """What Slack says of a canvas or a clip, beyond what it says of any file."""


class Call(NamedTuple):
    method: str
    args: Json


@dataclass(frozen=True)
class Change:
    """Something that a person looking at Slack would see happen."""

    kind: Literal["posted", "updated", "deleted", "ephemeral", "working", "idle"]
    message: Message
    """For `working` and `idle`, the root of the thread."""
