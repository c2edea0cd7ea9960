"""Messages on their way from triage to a worker.

A message's item outlives its handling, without the text, so that a twin or a retry is known.
"""

import sys
from collections.abc import Iterable
from dataclasses import dataclass

from lucy.conversation import Json, Message, Thread, Words, holds_words_of
from lucy.store.changes import Change, Key, putting, updating
from lucy.store.kinds import Footprint, Kind, within_of
from lucy.store.migrations import message_in
from lucy.store.table import DAY, Table

WORKER = "worker"
_IS_FREE = "attribute_exists(#waiting) AND (attribute_not_exists(#taker) OR #taker = :taker)"


def is_in_their_dm(item: Json, person: Footprint) -> bool:
    return within_of(item) in person.dms


def _is_theirs(item: Json, person: Footprint) -> bool:
    has_their_words = "message" in item and holds_words_of(message_in(item), person.user)
    return has_their_words or is_in_their_dm(item, person)


# Kept for longer than Slack retries an event and than both queues keep its wake.
MESSAGES = Kind(
    "inbox",
    "Waiting messages: the text until it is handled, and then the id",
    _is_theirs,
    21 * DAY,
    "The model, in that thread",
)


def put(table: Table, message: Message) -> bool:
    """Store a message, and return whether it is new."""
    return not table.write(storing(table, message))


def storing(table: Table, message: Message) -> Change:
    item = _waiting(message) | {"expires": MESSAGES.expiry(table)}
    if isinstance(message, Words):
        item |= {"files": len(message.files), "attached": len(message.attached)}
        item |= {"edited_at": message.edited_at, "is_ready": bool(message.reply)}
        item |= {"is_aside": message.is_aside, "last_edit": message.edited_at}
    return putting(_key(message), item, "attribute_not_exists(#pk)")


@dataclass(frozen=True)
class Stored:
    """What is known of a message as it was first stored, even once its text is gone."""

    files: int
    attached: int
    """How many characters were attached to it."""
    edited_at: str
    is_ready: bool
    """Whether it got a ready reply."""
    is_aside: bool

    def lacks_some_of(self, twin: Words) -> bool:
        return len(twin.files) > self.files or len(twin.attached) > self.attached


def stored(table: Table, thread: Thread, ts: str) -> Stored | None:
    item = table.get(key_of(thread, ts))
    return _stored(item) if item else None


def meet_twin(table: Table, twin: Words) -> Stored | None:
    """Keep the action token of a message's second event, and say what the first one had."""
    if not twin.action_token:
        return stored(table, twin.thread, twin.ts)
    change, is_there = "SET #token = :token", "attribute_exists(#files)"
    item = table.update(_key(twin), change, is_there, token=twin.action_token)
    return _stored(item) if item else None


def note_edit(table: Table, edit: Words) -> bool:
    """Return whether it is the latest edit of its message so far."""
    change, is_latest = (
        "SET #last_edit = :at",
        "attribute_not_exists(#last_edit) OR #last_edit <= :at",
    )
    key = key_of(edit.thread, edit.edits)
    return table.update(key, change, is_latest, at=edit.edited_at) is not None


def late_token(table: Table, message: Words) -> str:
    return str((table.get(key_of(message.thread, message.ts)) or {}).get("token", ""))


def _stored(item: Json) -> Stored:
    # A deleted message lacks nothing, and neither does one that an earlier release stored.
    files, attached = (int(item.get(name, sys.maxsize)) for name in ("files", "attached"))
    is_ready, is_aside = (bool(item.get(name)) for name in ("is_ready", "is_aside"))
    return Stored(files, attached, item.get("edited_at", ""), is_ready, is_aside)


def find(table: Table, thread: Thread, ts: str) -> Message | None:
    """A message of the thread's channel that still waits, in whichever inbox."""
    item = table.get(key_of(thread, ts)) or {}
    return message_in(item) if "waiting" in item else None


def waiting(table: Table, thread: Thread, taker: str = WORKER) -> list[Message]:
    """The messages that nobody has handled and no other taker has taken, oldest first."""
    where, inbox = "#pk = :inbox AND #waiting = :thread", key_of(thread, "").pk
    return _untaken(table.query(where, index="waiting", inbox=inbox, thread=thread.ts), taker)


def waiting_in_channel(table: Table, place: Thread, taker: str) -> list[Message]:
    return _untaken(table.query("#pk = :inbox", index="waiting", inbox=key_of(place, "").pk), taker)


def _untaken(items: Iterable[Json], taker: str) -> list[Message]:
    messages = [message_in(item) for item in items if item.get("taker", WORKER) in (WORKER, taker)]
    return sorted(messages, key=lambda message: message.ts)


def taking(message: Message, taker: str = WORKER) -> Change:
    """Claim a request. Of a worker that starts on it and a stop that withdraws it, one wins."""
    return updating(_key(message), "SET #taker = :taker", _IS_FREE, taker=taker)


def handing_over(message: Message) -> Change:
    """A worker's `taking` and `finishing` in one, to go with the request's entry in the log."""
    change = "SET #taker = :taker REMOVE #waiting, #message"
    return updating(_key(message), change, _IS_FREE, taker=WORKER)


def move(table: Table, message: Message) -> None:
    """Store a waiting message anew, in the inbox that it now names."""
    change = "SET #waiting = :waiting, #message = :message"
    table.update(_key(message), change, "attribute_exists(#waiting)", **_waiting(message))


def finish(table: Table, message: Message) -> None:
    """Drop a message's text. Call this only once it is answered or safe in the log."""
    table.write(finishing(message))


def finishing(message: Message) -> Change:
    return updating(_key(message), "REMOVE #waiting, #message", "attribute_exists(#pk)")


def barring(table: Table, thread: Thread, ts: str) -> Change:
    """Keep out a deleted message that has yet to arrive. It is refused for one that has."""
    unseen = {"expires": MESSAGES.expiry(table)}
    return putting(key_of(thread, ts), unseen, "attribute_not_exists(#pk)")


def withdrawing(thread: Thread, ts: str) -> Change:
    """Drop a deleted message that has arrived."""
    return updating(key_of(thread, ts), "REMOVE #waiting, #message, #files, #attached, #token")


def key_of(thread: Thread, ts: str) -> Key:
    """A message's key. The partition is its channel, so the key holds if it changes thread."""
    return MESSAGES.key(thread.channel_key, ts)


def _key(message: Message) -> Key:
    return key_of(message.thread, message.ts)


def _waiting(message: Message) -> Json:
    return {"waiting": message.inbox.ts, "message": message.to_json()}
