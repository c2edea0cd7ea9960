"""A function's workers: kept warm, replaced when they die, given one event at a time."""

import logging
import threading
from contextlib import suppress
from typing import IO, Any

from lucy.local.errors import StackError
from lucy.local.worker import InvocationFailed, NotTaken, Program, Worker

RETRY_SECONDS = 1

logger = logging.getLogger(__name__)


class Pool:
    """Starts `warm` workers at once, and more up to `size` when all are busy."""

    def __init__(self, program: Program, log: IO[str], *, warm: int, size: int) -> None:
        self.size = size
        self._program = program
        self._log = log
        self._changed = threading.Condition()
        self._keepers: list[threading.Thread] = []
        self._living: set[Worker] = set()
        self._idle: list[Worker] = []
        self._demand = 0
        self._failure: InvocationFailed | None = None
        self._closed = threading.Event()
        for _ in range(warm):
            self._grow()

    @property
    def pids(self) -> list[int]:
        with self._changed:
            return sorted(worker.pid for worker in self._living)

    def wait_until_warm(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._failure or len(self._idle) == len(self._keepers))
            if self._failure:
                raise StackError(f"The {self._program.name} did not start: {self._failure}")

    def invoke(self, event: Any) -> Any:
        while True:
            worker = self._borrow()
            try:
                return worker.invoke(event)
            except NotTaken:
                continue
            except InvocationFailed as error:
                if not self._closed.is_set():
                    logger.warning("The %s failed: %s", self._program.name, error)
                raise
            finally:
                self._give_back(worker)

    def renew(self) -> None:
        """Replace each worker, a busy one once it has answered."""
        with self._changed:
            for worker in self._living:
                worker.is_usable = False
            while self._idle:
                self._idle.pop().kill()

    def close(self) -> None:
        with self._changed:
            self._closed.set()
            self._changed.notify_all()
            for worker in self._living:
                worker.kill()
        for keeper in self._keepers:
            keeper.join()

    def _borrow(self) -> Worker:
        with self._changed:
            self._demand += 1
            if len(self._keepers) < min(self._demand, self.size):
                self._grow()
            self._changed.wait_for(
                lambda: self._idle or self._closed.is_set(), self._program.timeout
            )
            if self._closed.is_set() or not self._idle:
                self._demand -= 1
                raise InvocationFailed("no worker is free")
            return self._idle.pop()  # The last one used has the warmest caches.

    def _give_back(self, worker: Worker) -> None:
        with self._changed:
            self._demand -= 1
            if worker in self._living and worker.is_usable:
                self._idle.append(worker)
                self._changed.notify_all()
            else:
                worker.kill()

    def _grow(self) -> None:
        keeper = threading.Thread(target=self._keep_a_worker, daemon=True)
        self._keepers.append(keeper)
        keeper.start()

    def _keep_a_worker(self) -> None:
        while worker := self._spawn():
            is_ready = self._admit(worker)
            worker.wait_for_exit()
            with self._changed, suppress(ValueError):
                self._living.remove(worker)
                self._idle.remove(worker)
            if not is_ready:
                self._closed.wait(RETRY_SECONDS)

    def _spawn(self) -> Worker | None:
        with self._changed:
            if self._closed.is_set():
                return None
            worker = Worker(self._program, self._log)
            self._living.add(worker)
            return worker

    def _admit(self, worker: Worker) -> bool:
        try:
            worker.wait_until_ready()
        except InvocationFailed as error:
            worker.kill()
            with self._changed:
                self._failure = error
                self._changed.notify_all()
            return False
        with self._changed:
            self._idle.append(worker)
            self._changed.notify_all()
        return True
