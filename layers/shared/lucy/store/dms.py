"""Which thread of a DM has its latest task, so that a line at the top level can find it.

It is a hint. A message that follows a stale one is passed on by the worker that finds it.
"""

from lucy.conversation import Message, Thread
from lucy.store.inbox import is_in_their_dm
from lucy.store.kinds import Kind
from lucy.store.table import DAY, Table

LATEST = Kind("inbox", "Which thread has a DM's latest task", is_in_their_dm, DAY, prefix="latest")


def latest(table: Table, dm: Thread) -> str | None:
    return (table.get(LATEST.key(dm.channel_key)) or {}).get("thread")


def place(table: Table, message: Message) -> str:
    """The thread whose inbox gets the message: for one at the top level, the running task's."""
    key, running = LATEST.key(message.thread.channel_key), "if_not_exists(#thread, :thread)"
    thread = running if message.is_top_level else ":thread"
    change = f"SET #before = {running}, #thread = {thread}, #ts = :ts, #expires = :expires"
    values = {"thread": message.thread_ts, "ts": message.ts, "expires": LATEST.expiry(table)}
    item = table.update(key, change, "", **values) or {}
    if item["before"] != item["thread"]:  # That task is the latest again once this one ends.
        table.update(key, "ADD #displaced :before", before={item["before"]})
    return str(item["thread"])


def release(table: Table, thread: Thread, heard_to: str = "9") -> None:
    """Forget the thread, unless a message later than `heard_to` is on its way there."""
    key, is_over = LATEST.key(thread.channel_key), "#thread = :thread AND #ts <= :ts"
    values = {"thread": thread.ts, "ts": heard_to}
    if table.delete(key, f"{is_over} AND attribute_not_exists(#displaced)", **values):
        return
    item = table.update(key, "DELETE #displaced :own", "attribute_exists(#pk)", own={thread.ts})
    if earlier := max((item or {}).get("displaced", ()), default=""):
        change = "SET #thread = :earlier DELETE #displaced :both"
        table.update(key, change, is_over, earlier=earlier, both={earlier}, **values)
    elif item:
        table.delete(key, is_over, **values)
