"""The few seconds in which a thread's identical write does not run again."""

from lucy.conversation import Thread
from lucy.store.kinds import Kind, nobody
from lucy.store.table import DAY, Table

WINDOW_SECONDS = 5
WINDOWS = Kind("thread", "Hashes of recent writes", nobody, DAY, prefix="write#")


def claim(table: Table, thread: Thread, fingerprint: str, call: str) -> bool:
    """Return whether the call may run. Claiming again for the same call restarts its window."""
    now = table.clock.now()
    item = {"call": call, "until": now + WINDOW_SECONDS, "expires": WINDOWS.expiry(table)}
    condition = "attribute_not_exists(#pk) OR #until <= :now OR #call = :call"
    return table.put(WINDOWS.key(thread.key, fingerprint), item, condition, now=now, call=call)


def release(table: Table, thread: Thread, fingerprint: str) -> None:
    table.delete(WINDOWS.key(thread.key, fingerprint))
