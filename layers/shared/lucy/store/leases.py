"""Which worker has each thread, and until when."""

from lucy.conversation import Thread
from lucy.store import keys
from lucy.store.table import DAY, Table


def acquire(table: Table, thread: Thread, worker: str, until: float) -> bool:
    item = {"worker": worker, "until": until, "expires": table.after(DAY)}
    # The worker may already hold it when the SDK repeats a request whose response was lost.
    condition = "attribute_not_exists(#pk) OR #until <= :now OR #worker = :worker"
    return table.put(keys.lease(thread), item, condition, now=table.clock.now(), worker=worker)


def renew(table: Table, thread: Thread, worker: str, until: float) -> bool:
    renewed = table.update(
        keys.lease(thread), "SET #until = :until", "#worker = :worker", until=until, worker=worker
    )
    return renewed is not None


def release(table: Table, thread: Thread, worker: str) -> None:
    table.delete(keys.lease(thread), "#worker = :worker", worker=worker)
