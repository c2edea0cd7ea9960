"""Messages on their way from triage to a worker.

A message's item outlives its handling, without the text, so that a twin or a retry is known.
"""

import json
from dataclasses import asdict

from lucy.conversation import Message, Thread
from lucy.store import keys
from lucy.store.table import DAY, Table

KEPT_SECONDS = 21 * DAY
"""Longer than Slack retries an event and than both queues keep its wake."""


def put(table: Table, message: Message) -> bool:
    """Return whether this is the first that we hear of the message."""
    item = {
        "waiting": message.thread_ts,
        "message": json.dumps(asdict(message), ensure_ascii=False),
        "expires": table.after(KEPT_SECONDS),
    }
    return table.put(keys.message(message), item, "attribute_not_exists(#pk)")


def is_waiting(table: Table, message: Message) -> bool:
    return "waiting" in (table.get(keys.message(message)) or {})


def waiting(table: Table, thread: Thread) -> list[Message]:
    """The thread's messages that nobody has handled yet, oldest first."""
    items = table.query(
        "#pk = :inbox AND #waiting = :thread",
        index="waiting",
        inbox=keys.inbox(thread.team, thread.channel),
        thread=thread.ts,
    )
    messages = [Message(**json.loads(item["message"])) for item in items]
    return sorted(messages, key=lambda message: message.ts)


def finish(table: Table, message: Message) -> None:
    """Call only once the message is answered or safe in the session's log."""
    table.update(keys.message(message), "REMOVE #waiting, #message", "attribute_exists(#pk)")
