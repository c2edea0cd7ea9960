"""Who last addressed her in each channel thread."""

from lucy.conversation import Message, Thread, asked_at
from lucy.pipeline.addressing import Floor
from lucy.store.kinds import SESSION, Kind, named_as_user
from lucy.store.table import DAY, Table

FLOORS = Kind("thread", "Who has the floor in a thread", named_as_user, SESSION, prefix="floor")


def get(table: Table, thread: Thread) -> Floor | None:
    item = table.get(FLOORS.key(thread.key))
    return Floor(item["user"], item["since"], item.get("until", "")) if item else None


def take(table: Table, mention: Message, days: int) -> None:
    """Give the floor to the sender, unless this is a twin or an older mention arriving late."""
    since = asked_at(mention)
    item = {"user": mention.user, "since": since, "expires": table.after(days * DAY)}
    condition = "attribute_not_exists(#pk) OR #since < :ts"
    table.put(FLOORS.key(mention.thread.key), item, condition, ts=since)


def end(table: Table, message: Message) -> None:
    """Close the floor as of this message."""
    condition = "#since <= :ts AND (attribute_not_exists(#until) OR #until > :ts)"
    table.update(FLOORS.key(message.thread.key), "SET #until = :ts", condition, ts=message.ts)
