"""Which worker has each thread, and until when."""

from lucy.conversation import Thread
from lucy.store.kinds import Kind, nobody
from lucy.store.table import DAY, Table

LEASES = Kind("thread", "Leases", nobody, DAY, prefix="lease")


def acquire(table: Table, thread: Thread, worker: str, until: float) -> bool:
    item = {"worker": worker, "until": until, "expires": LEASES.expiry(table)}
    # The worker may already hold it when the SDK repeats a request whose response was lost.
    condition = "attribute_not_exists(#pk) OR #until <= :now OR #worker = :worker"
    return table.put(LEASES.key(thread.key), item, condition, now=table.clock.now(), worker=worker)


def renew(table: Table, thread: Thread, worker: str, until: float) -> bool:
    key, condition = LEASES.key(thread.key), "#worker = :worker"
    renewed = table.update(key, "SET #until = :until", condition, until=until, worker=worker)
    return renewed is not None


def release(table: Table, thread: Thread, worker: str) -> None:
    table.delete(LEASES.key(thread.key), "#worker = :worker", worker=worker)
