"""Messages on their way from triage to a worker.

A message's item outlives its handling, without the text, so that a twin or a retry is known.
"""

from lucy.conversation import Json, Message, Thread
from lucy.store import keys
from lucy.store.migrations import message_in
from lucy.store.table import DAY, Table

KEPT_SECONDS = 21 * DAY
"""Longer than Slack retries an event and than both queues keep its wake."""
WORKER = "worker"


def put(table: Table, message: Message) -> bool:
    """Return whether this is the first that we hear of the message."""
    item = _waiting(message) | {"expires": table.after(KEPT_SECONDS)}
    return table.put(_key(message), item, "attribute_not_exists(#pk)")


def find(table: Table, thread: Thread, ts: str) -> Message | None:
    """A message of the thread's channel that still waits, in whichever inbox."""
    item = table.get(keys.message(thread, ts)) or {}
    return message_in(item) if "waiting" in item else None


def waiting(table: Table, thread: Thread, taker: str = WORKER) -> list[Message]:
    """What nobody has handled, and nobody else has taken, oldest first."""
    items = table.query(
        "#pk = :inbox AND #waiting = :thread",
        index="waiting",
        inbox=keys.inbox(thread),
        thread=thread.ts,
    )
    messages = [message_in(item) for item in items if item.get("taker", WORKER) in (WORKER, taker)]
    return sorted(messages, key=lambda message: message.ts)


def take(table: Table, message: Message, taker: str = WORKER) -> bool:
    """Settle the race between a worker starting on a request and a stop withdrawing it."""
    condition = "attribute_exists(#waiting) AND (attribute_not_exists(#taker) OR #taker = :taker)"
    return table.update(_key(message), "SET #taker = :taker", condition, taker=taker) is not None


def move(table: Table, message: Message) -> None:
    """Have a waiting message wait in the inbox that it now names."""
    change = "SET #waiting = :waiting, #message = :message"
    table.update(_key(message), change, "attribute_exists(#waiting)", **_waiting(message))


def finish(table: Table, message: Message) -> None:
    """Call only once the message is answered or safe in the session's log."""
    table.update(_key(message), "REMOVE #waiting, #message", "attribute_exists(#pk)")


def _key(message: Message) -> keys.Key:
    return keys.message(message.thread, message.ts)


def _waiting(message: Message) -> Json:
    return {"waiting": message.inbox.ts, "message": message.to_json()}
