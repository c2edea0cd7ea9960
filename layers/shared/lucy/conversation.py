"""The nouns of a conversation: threads, messages and people."""

import json
from dataclasses import KW_ONLY, asdict, dataclass, field, fields
from typing import Any, Literal, TypeGuard, TypeVar, get_args

from lucy.provenance import OTHERS, Origin, Provenance, Quote

M = TypeVar("M", bound="Envelope")

Json = dict[str, Any]
Risk = Literal["read", "write", "approve"]
"""A `read` just runs, a `write` is guarded against repeats, and `approve` needs a card too."""
Scope = Literal["thread", "channel", "workspace"]
"""From narrowest to widest. `channel` adds what she was told in this channel, and `workspace`
adds all that members share."""


def fields_of(kind: type[Any], stored: Json) -> Json:
    """The stored values that a dataclass has fields for. Newer code may have written others."""
    return {each.name: stored[each.name] for each in fields(kind) if each.name in stored}


class Again:
    """A message is stored once under its `ts`. These digits are added to store it a second time."""

    TWIN = "1"
    """What only its second event showed."""
    MENTIONED = "2"
    """An aside that an edit has addressed to her."""
    UNREAD = "3"
    """Words that held a card, which was cancelled before the model read them."""
    DELETED = "4"
    """The stop for a deletion, whichever `ts` Slack gave its event."""


def as_slack_writes(ts: str) -> str:
    """A `ts` less any digits that she has added, to store a second thing about one message."""
    seconds, dot, fraction = ts.partition(".")
    return seconds + dot + fraction[:6]


@dataclass(frozen=True)
class Thread:
    team: str
    channel: str
    ts: str

    @property
    def key(self) -> str:
        return f"{self.channel_key}/{self.ts}"

    @property
    def channel_key(self) -> str:
        return f"{self.team}/{self.channel}"


@dataclass(frozen=True)
class File:
    """A file in Slack."""

    name: str
    size: int
    mimetype: str
    url: str
    source: str = ""
    """The message that it came with, once it has been read back from its thread."""
    user: str = ""
    """Who posted it, likewise."""
    is_hers: bool = False
    id: str = ""
    form: Literal["file", "stub", "canvas", "clip"] = "file"
    """Of a stub only the id is known. A clip is a recording, which Slack may have transcribed."""

    def name_with(self, mark: str) -> str:
        """A name that tells it from another file of its name, and keeps its ending."""
        stem, dot, ending = self.name.rpartition(".")
        return f"{stem} ({mark}).{ending}" if dot else f"{self.name} ({mark})"


@dataclass(frozen=True)
class NewFile:
    """A file that she has made, on its way to the thread."""

    name: str
    content: bytes


@dataclass(frozen=True)
class Upload:
    """How a file of hers fared."""

    name: str
    id: str = ""
    """Slack's id for it. Empty if it is not in the thread."""
    error: str = ""

    def __str__(self) -> str:
        fate = "is now in the thread" if self.id else f"could not be uploaded: {self.error}"
        return f"[{self.name} {fate}]"


@dataclass(frozen=True)
class Envelope:
    """What every message has. Team, channel and `ts` name it, however often it arrives."""

    team: str
    channel: str
    ts: str
    thread_ts: str
    """The same as `ts` at the top level."""
    user: str
    received: float
    _: KW_ONLY
    is_dm: bool = False
    is_shared: bool = False
    """Whether people from other organisations are in the channel."""
    sender_team: str = ""
    organisation: str = ""
    """The Enterprise Grid organisation that the workspace belongs to, if any."""
    joins: str = ""
    """For a line at the top of a DM, the thread of the task that was running."""

    @property
    def thread(self) -> Thread:
        return Thread(self.team, self.channel, self.thread_ts)

    @property
    def inbox(self) -> Thread:
        """The thread whose worker is to read it."""
        return Thread(self.team, self.channel, self.joins or self.thread_ts)

    @property
    def is_top_level(self) -> bool:
        return self.ts == self.thread_ts

    def recast(self, into: type[M], **changes: Any) -> M:
        """Another message with the same envelope."""
        shared = fields_of(Envelope, vars(self)) | {"lucy": getattr(self, "lucy", "")}
        return into(**fields_of(into, shared) | changes)

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)


@dataclass(frozen=True)
class _WithText(Envelope):
    text: str
    """As Slack sends it, with escapes and mentions."""
    lucy: str = ""
    """Her own user id in this workspace."""
    reply: str = ""
    """A ready reply. With one, the request opens no task."""
    provenance: Provenance = Provenance()
    scope: Scope = "thread"
    """For a run or a result, the widest that the model had drawn on when it set that up."""
    account: str = ""
    """The `ts` of the request that pays for it, if that is an earlier one."""
    done_before: tuple[str, ...] = ()
    """If it is replayed, the fingerprint of each write that its earlier attempts made."""

    @property
    def paid_by(self) -> str:
        """The `ts` of the request whose account it draws on."""
        return self.account or self.ts


@dataclass(frozen=True)
class Words(_WithText):
    """What a person wrote."""

    attached: str = ""
    """Forwarded messages, previews and file names: words that are not the sender's own."""
    files: tuple[File, ...] = ()
    action_token: str = ""
    """A short-lived token with which Slack lets her search for the sender."""
    is_aside: bool = False
    """Whether it is hers only while its sender has a task open in the thread."""
    edits: str = ""
    """If it is the new text of an earlier message, that one's `ts`."""
    edited_at: str = ""
    """If it has been edited, Slack's `ts` for that edit."""
    is_through_an_app: bool = False
    """Whether an app posted it. Its sender is then a bot, or a person whose token the app has."""
    kind: Literal["words"] = "words"

    @property
    def slack_ts(self) -> str:
        """The `ts` of the message in Slack that it tells of."""
        return self.edits or as_slack_writes(self.ts)


@dataclass(frozen=True)
class Permit:
    """A kind of call that a routine's owner has approved for all of its runs."""

    tool: str
    fixed: Json
    """The arguments that must have these very values."""
    free: tuple[str, ...]
    """Those that may have any. A call with an argument of neither kind is not covered."""


@dataclass(frozen=True)
class ScheduledRun(_WithText):
    """A reminder, routine or monitor that is due, or a trigger that has been set off.

    `user` is its owner, and `ts` is its time.
    """

    schedule: str = ""
    is_quiet: bool = False
    """Whether it is a monitor's run, which shows nothing unless it has an alert."""
    is_broadcast: bool = False
    """Whether the reply shows in the channel too."""
    allowed: tuple[str, ...] = ()
    """The tools that its owner has allowed for its schedule."""
    permits: tuple[Permit, ...] = ()
    events: tuple[Quote, ...] = ()
    """For a trigger's run, what the model is shown of the events that set it off."""
    event_count: int = 0
    dollars_a_day: float = 0
    """Its trigger's cap."""
    kind: Literal["run"] = "run"


@dataclass(frozen=True)
class JobResult(_WithText):
    """A background command has ended. `user` is the asker of the task that started it."""

    output: str = ""
    uploads: tuple[Upload, ...] = ()
    kind: Literal["result"] = "result"


@dataclass(frozen=True)
class Stop(Envelope):
    """A person said stop, pressed Slack's stop button, or deleted their request."""

    deletes: str = ""
    """The `ts` of that request. Only its task is stopped, and with no reply."""
    kind: Literal["stop"] = "stop"


@dataclass(frozen=True)
class Click(Envelope):
    """A press of a card's button, or the news that its account is connected.

    An approval's `ts` is the card's, so only the first click is stored. A form may be sent again.
    """

    card: str
    kind: Literal["approve", "allow", "cancel", "answer", "decline", "connected"]
    dm: str = ""
    """For an approver's click, the DM that their card is in. The envelope is the task's."""
    filled: dict[str, list[str]] = field(default_factory=dict)
    """For a form, the text or the choices in each of its blanks."""


Request = Words | ScheduledRun | JobResult
Message = Request | Stop | Click
_BY_KIND: dict[str, type[Message]] = {
    kind: each for each in get_args(Message) for kind in get_args(each.__annotations__["kind"])
}


def parse_message(stored: Json) -> Message:
    """The message of the type that its `kind` names."""
    kind = _BY_KIND[stored["kind"]]
    read: Json = {name: tuple(value) for name, value in stored.items() if isinstance(value, list)}
    for name, each in (("files", File), ("uploads", Upload), ("events", Quote)):
        read[name] = tuple(each(**fields_of(each, found)) for found in stored.get(name, ()))
    read["permits"] = tuple(
        Permit(each["tool"], each["fixed"], tuple(each["free"]))
        for each in stored.get("permits", ())
    )
    if found := stored.get("provenance"):
        read["provenance"] = Provenance(
            found["origin"], *map(tuple, (found["urls"], found["sources"]))
        )
    return kind(**fields_of(kind, stored | read))


def needs_a_task(message: Message) -> TypeGuard[Request]:
    return isinstance(message, Request) and not message.reply


def asked_at(message: Message) -> str:
    """The `ts` from which it is a request. An edit can make it one long after it was written."""
    return (message.edited_at if isinstance(message, Words) else "") or message.ts


def has_files(request: Request) -> bool:
    return isinstance(request, Words) and bool(request.files)


def is_quiet(request: Request) -> bool:
    return isinstance(request, ScheduledRun) and request.is_quiet


def is_triggered(request: Request) -> TypeGuard[ScheduledRun]:
    return isinstance(request, ScheduledRun) and bool(request.events)


def holds_words_of(message: Message, user: str) -> bool:
    """Whether they sent it, or it is a trigger's run that quotes them from Slack."""
    events = message.events if isinstance(message, ScheduledRun) else ()
    return message.user == user or any(e.source and f"<@{user}>" in e.text for e in events)


def is_broadcast(request: Request) -> bool:
    return isinstance(request, ScheduledRun) and request.is_broadcast


def has_ready_reply(message: Message) -> TypeGuard[Request]:
    return isinstance(message, Request) and bool(message.reply)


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
    title: str = ""
    is_bot: bool = False
    is_admin: bool = False
    """Whether they are an admin or an owner of their workspace."""


@dataclass(frozen=True)
class Remark:
    """A message read back from Slack for context."""

    ts: str
    user: str
    text: str
    bot_name: str = ""
    post_key: str = ""
    """Set on Lucy's own posts."""
    is_hers: bool = False
    origin: Origin = OTHERS
    others_since: float = 0
    """For a post of hers that others' words marked from an earlier thread, when those came in."""
    in_doubt: tuple[str, ...] = ()
    """For a post of hers in a DM, the tools that were in doubt in its thread."""
    files: tuple[File, ...] = ()
    is_deleted: bool = False
    """Whether it only stands in for a deleted message, above that one's replies."""


@dataclass(frozen=True)
class Sighting:
    """A message in a thread or a DM, as an event told of it."""

    thread: Thread
    ts: str
    as_of: str
    """The `ts` of that event."""
    task: str = ""
    """For a post of hers, the request that it is about."""
    ends_a_reply: bool = False
    remark: Remark | None = None
    """What it says, if it stands in a DM."""


Place = Literal["public", "private", "shared"]
"""Who can read a channel: the workspace, its members, or people outside too."""


@dataclass(frozen=True)
class Channel:
    name: str = ""
    topic: str = ""
    place: Place = "private"


@dataclass(frozen=True)
class Vote:
    """A thumb on one of her messages, or its removal."""

    team: str
    channel: str
    ts: str
    user: str
    reaction: str
    """The emoji's name with its skin tone, since one person can give several."""
    is_up: bool
    is_standing: bool
    at: str


@dataclass(frozen=True)
class Move:
    """Someone joined or left a channel."""

    team: str
    channel: str
    user: str


@dataclass(frozen=True)
class HomeVisit:
    """Someone opened her Home tab, or used one of its controls."""

    team: str
    user: str
    at: str
    value: str = ""
    """What the control asks for, such as "pause 1f0c"."""
