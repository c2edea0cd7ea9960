"""One worker at a time has a thread, for as long as its heart beats."""

import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager

from botocore.exceptions import BotoCoreError, ClientError

from lucy import parallel
from lucy.conversation import Thread
from lucy.store.changes import Change, deleting, putting
from lucy.store.kinds import Kind, nobody
from lucy.store.table import DAY, Table
from lucy.telemetry import log_failure

LEASES = Kind("thread", "Leases", nobody, DAY, prefix="lease")


class LeaseHeld(Exception):
    """Another worker has the thread. The wake must come back, in case that one dies."""


class LeaseLost(Exception):
    """Another worker has taken the thread over. This one must do nothing more."""


class Lease:
    def __init__(self, table: Table, thread: Thread, seconds: int) -> None:
        self.thread, self.worker = thread, uuid.uuid4().hex
        self._table, self._seconds = table, seconds
        self._until, self.is_held, self._is_released = 0.0, False, False
        self._done = threading.Event()
        self._heart: Future[None] | None = None

    @contextmanager
    def held(self, hide_wake: Callable[[int], None], *along: Change) -> Iterator[bool]:
        """Hold the lease, and say whether the other changes were made with taking it.

        `hide_wake` hides the wake just as long, so a crash costs one lease.
        """
        hidden = parallel.start(hide_wake, self._seconds + 1)
        until = self._table.clock.now() + self._seconds
        try:
            taking = _acquiring(self._table, self.thread, self.worker, until)
            refused = self._table.write(taking, *along)
            if taking.key in refused or (refused and self._table.write(taking)):
                raise LeaseHeld
        finally:
            hidden.result()
        self._until, self.is_held = until, True
        self._heart = parallel.start(self._beat, hide_wake)
        try:
            yield not refused
        finally:
            if not self._is_released:
                self.release(lambda releasing: not self._table.write(releasing))

    def release(self, write: Callable[[Change], bool]) -> bool:
        """Let the thread go. `write` may make other changes too, and says whether it made all."""
        # Lambda freezes whatever is still running, and would thaw it in another's time.
        self._done.set()
        if self._heart:
            wait([self._heart])
        self._is_released = write(_releasing(self.thread, self.worker))
        return self._is_released

    @property
    def is_sure(self) -> bool:
        """Whether no other worker can have had the thread so far. It costs no request."""
        return self.is_held and self._table.clock.now() < self._until

    def give_up(self) -> None:
        self.is_held = False

    def check(self) -> None:
        """Raise unless the thread is still ours. It costs a request only if the lease ran out."""
        while self.is_held and not self.is_sure:  # A renewal's answer may itself come too late.
            self._renew()
        if not self.is_held:
            raise LeaseLost

    def _renew(self) -> bool:
        until = self._table.clock.now() + self._seconds
        if self.is_held and renew(self._table, self.thread, self.worker, until):
            self._until = until
        else:
            self.give_up()
        return self.is_held

    def _beat(self, hide_wake: Callable[[int], None]) -> None:
        while not self._done.wait(self._seconds / 3):
            try:
                if not self._renew():
                    return
                hide_wake(self._seconds)
            except (BotoCoreError, ClientError) as error:
                log_failure("A heartbeat was missed", error)


def acquire(table: Table, thread: Thread, worker: str, until: float) -> bool:
    return not table.write(_acquiring(table, thread, worker, until))


def _acquiring(table: Table, thread: Thread, worker: str, until: float) -> Change:
    item = {"worker": worker, "until": until, "expires": LEASES.expiry(table)}
    # The worker may already hold it when the SDK repeats a request whose response was lost.
    condition = "attribute_not_exists(#pk) OR #until <= :now OR #worker = :worker"
    return putting(LEASES.key(thread.key), item, condition, now=table.clock.now(), worker=worker)


def renew(table: Table, thread: Thread, worker: str, until: float) -> bool:
    key, condition = LEASES.key(thread.key), "#worker = :worker"
    renewed = table.update(key, "SET #until = :until", condition, until=until, worker=worker)
    return renewed is not None


def release(table: Table, thread: Thread, worker: str) -> None:
    table.write(_releasing(thread, worker))


def _releasing(thread: Thread, worker: str) -> Change:
    return deleting(LEASES.key(thread.key), "#worker = :worker", worker=worker)
