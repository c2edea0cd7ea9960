"""Who last addressed her in each channel thread."""

from lucy.conversation import Message, Thread
from lucy.pipeline.addressing import Floor
from lucy.store import keys
from lucy.store.table import DAY, Table


def get(table: Table, thread: Thread) -> Floor | None:
    item = table.get(keys.floor(thread))
    return Floor(item["user"], item["since"], item.get("until", "")) if item else None


def take(table: Table, mention: Message, days: int) -> None:
    """Give the floor to the sender, unless this is a twin or an older mention arriving late."""
    item = {"user": mention.user, "since": mention.ts, "expires": table.after(days * DAY)}
    condition = "attribute_not_exists(#pk) OR #since < :ts"
    table.put(keys.floor(mention.thread), item, condition, ts=mention.ts)


def end(table: Table, message: Message) -> None:
    """Close the floor as of this message."""
    condition = "#since <= :ts AND (attribute_not_exists(#until) OR #until > :ts)"
    table.update(keys.floor(message.thread), "SET #until = :ts", condition, ts=message.ts)
