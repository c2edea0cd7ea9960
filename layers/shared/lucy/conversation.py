"""The nouns of a conversation: threads, messages and people."""

import json
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

Json = dict[str, Any]
Risk = Literal["read", "write", "approve"]
"""What a tool call takes: nothing, a guard against repeats, or the asker's approval too."""


def fields_of(kind: type[Any], stored: Json) -> Json:
    """Those that a dataclass has. During a deploy, newer code may have written others."""
    return {each.name: stored[each.name] for each in fields(kind) if each.name in stored}


@dataclass(frozen=True)
class Thread:
    team: str
    channel: str
    ts: str

    @property
    def key(self) -> str:
        return f"{self.team}/{self.channel}/{self.ts}"


@dataclass(frozen=True)
class File:
    """A file in Slack."""

    name: str
    size: int
    mimetype: str
    url: str


@dataclass(frozen=True)
class NewFile:
    """A file that she has made, on its way to the thread."""

    name: str
    content: bytes


@dataclass(frozen=True)
class Message:
    """Something that a person said. Team, channel and `ts` name it, however often it arrives."""

    team: str
    channel: str
    ts: str
    thread_ts: str
    """Its own `ts` when it stands at the top level."""
    user: str
    text: str
    """As Slack sent it, with escapes and mentions."""
    received: float
    lucy: str = ""
    """Her own user id in this workspace."""
    attached: str = ""
    """Forwarded messages, previews and file names: words that are not the sender's own."""
    is_dm: bool = False
    is_shared: bool = False
    """Whether people from other organisations are in the channel."""
    sender_team: str = ""
    organisation: str = ""
    """The Enterprise Grid organisation that the workspace belongs to, if any."""
    kind: Literal["request", "canned", "stop", "approve", "cancel"] = "request"
    reply: str = ""
    """The ready answer to a canned message."""
    card: str = ""
    """The approval card that a click is for. Its `ts` is the card's, so the first click counts."""
    joins: str = ""
    """For a line at the top of a DM, the thread of the task that was running."""
    schedule: str = ""
    """For a scheduled run, the schedule's id. Nobody wrote this message, and `ts` is its time."""
    files: tuple[File, ...] = ()
    action_token: str = ""
    """Slack's short-lived leave to search on behalf of this message."""
    observation: str = ""
    """The result of a background command. Nobody wrote this message either."""
    is_quiet: bool = False
    """A monitor's run, which shows nothing unless it has an alert."""
    is_broadcast: bool = False
    """Whether the reply shows in the channel too."""

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def parse(cls, stored: Json) -> "Message":
        files = tuple(File(**fields_of(File, file)) for file in stored.get("files", ()))
        return cls(**fields_of(cls, stored | {"files": files}))

    @property
    def thread(self) -> Thread:
        return Thread(self.team, self.channel, self.thread_ts)

    @property
    def inbox(self) -> Thread:
        return Thread(self.team, self.channel, self.joins or self.thread_ts)

    @property
    def is_top_level(self) -> bool:
        return self.ts == self.thread_ts


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    team: str = ""
    organisation: str = ""
    timezone: str = "UTC"
    is_guest: bool = False
    is_stranger: bool = False
    has_left: bool = False


@dataclass(frozen=True)
class Remark:
    """A message read back from Slack for context."""

    ts: str
    user: str
    text: str
    bot_name: str = ""
    post_key: str = ""
    """Set on Lucy's own posts."""


Place = Literal["public", "private", "shared"]
"""Who can read a channel: the workspace, its members, or people outside too."""


@dataclass(frozen=True)
class Vote:
    """A thumb on one of her messages, or its removal."""

    team: str
    channel: str
    ts: str
    user: str
    reaction: str
    """With its skin tone, since one person can give several."""
    is_up: bool
    is_standing: bool
    at: str


@dataclass(frozen=True)
class HomeVisit:
    """Someone opened her Home tab, or used one of its controls."""

    team: str
    user: str
    at: str
    action: str = ""
    value: str = ""
