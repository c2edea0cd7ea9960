"""A worker's time: how much is left, and how it waits without going deaf to a stop."""

import time
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from typing import Any, TypeVar

from lucy import parallel
from lucy.conversation import Stop
from lucy.session.session import TaskLog
from lucy.store import controls
from lucy.store.table import Table

T = TypeVar("T")

TICK_SECONDS = 0.25
STOP_CHECK_SECONDS = 2
PAUSE_SLICE_SECONDS = 3


class StopHeard(Exception):
    """The asker said stop, or an admin paused her, during a wait that can be broken off."""


@dataclass
class Shift:
    """The time that one invocation has, and the chores that must end within it."""

    began: float
    hand_over_at: float
    """No step starts after this time, so that even the longest ends by the deadline."""
    deadline: float
    chores: parallel.Chores = field(default_factory=parallel.Chores)

    @classmethod
    def until(cls, end: float, now: float) -> "Shift":
        return cls(now, end - min(300, (end - now) / 2), end - min(30, (end - now) / 10))

    def has_room_for(self, seconds: float, now: float) -> bool:
        """Whether a call fits this shift. One that would fit no shift may start too."""
        return now + seconds <= self.deadline or self.began + seconds + 60 > self.deadline

    def end_early(self) -> None:
        self.hand_over_at = self.began


@dataclass(frozen=True)
class Waiter:
    """Waits for the model or a tool. Meanwhile it shows progress and looks for a stop."""

    table: Table
    log: TaskLog
    meanwhile: Callable[[], None]
    """Shows progress, or a server's question."""

    def heed_stop(self) -> None:
        is_stopped = any(isinstance(message, Stop) for message in self.log.unheard())
        if is_stopped or controls.is_paused(self.table):
            raise StopHeard

    def first_done(
        self, futures: Collection[Future[Any]], *, stoppable: bool, seconds: float = float("inf")
    ) -> set[Future[Any]]:
        began = checked = time.monotonic()
        while not (done := wait(futures, TICK_SECONDS, FIRST_COMPLETED).done):
            now = time.monotonic()
            if now - began >= seconds:
                raise TimeoutError
            self.meanwhile()
            if stoppable and now - checked >= STOP_CHECK_SECONDS:
                checked = now
                self.heed_stop()
        return done

    def result(self, future: Future[T], seconds: float) -> T:
        self.first_done([future], stoppable=True, seconds=seconds)
        return future.result()

    def pause(self, seconds: float) -> None:
        while seconds > 0:
            self.table.clock.sleep(min(seconds, PAUSE_SLICE_SECONDS))
            seconds -= PAUSE_SLICE_SECONDS
            self.heed_stop()
