"""Which thread of a DM has its latest task, so that a line at the top level can find it.

It is a hint. A message that follows a stale one is sent home by the worker that finds it.
"""

from lucy.conversation import Message, Thread
from lucy.store import keys
from lucy.store.table import DAY, Table


def latest(table: Table, dm: Thread) -> str | None:
    return (table.get(keys.latest_task(dm)) or {}).get("thread")


def place(table: Table, message: Message) -> str:
    """The thread whose inbox gets the message: for one at the top level, the running task's."""
    thread = "if_not_exists(#thread, :thread)" if message.is_top_level else ":thread"
    item = table.update(
        keys.latest_task(message.thread),
        f"SET #thread = {thread}, #ts = :ts, #expires = :expires",
        thread=message.thread_ts,
        ts=message.ts,
        expires=table.after(DAY),
    )
    return str((item or {})["thread"])


def release(table: Table, thread: Thread, heard_to: str = "") -> None:
    """Forget the thread, unless a message later than `heard_to` is on its way there."""
    condition, newer = "#thread = :thread", {}
    if heard_to:
        condition, newer = f"{condition} AND #ts <= :ts", {"ts": heard_to}
    table.delete(keys.latest_task(thread), condition, thread=thread.ts, **newer)
