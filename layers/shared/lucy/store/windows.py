"""The few seconds in which a thread's identical write does not run again."""

from lucy.conversation import Thread
from lucy.store import keys
from lucy.store.table import DAY, Table

WINDOW_SECONDS = 5


def claim(table: Table, thread: Thread, fingerprint: str, call: str) -> bool:
    """Return whether the call may run. Claiming again for the same call restarts its window."""
    now = table.clock.now()
    item = {"call": call, "until": now + WINDOW_SECONDS, "expires": table.after(DAY)}
    condition = "attribute_not_exists(#pk) OR #until <= :now OR #call = :call"
    return table.put(keys.window(thread, fingerprint), item, condition, now=now, call=call)


def release(table: Table, thread: Thread, fingerprint: str) -> None:
    table.delete(keys.window(thread, fingerprint))
