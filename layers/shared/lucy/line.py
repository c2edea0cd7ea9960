"""A call in flight, as the thread that waits for it sees it."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

T = TypeVar("T")

REUSE_SECONDS = 50
"""How long a connection is trusted. A frozen container does not hear that its peer has gone."""


class HungUp(Exception):
    """Raised in the reading thread to end it, once nobody is waiting for its answer."""


class Line:
    """Tracks the peer's last event, and can hang up, which stops a model and its billing."""

    def __init__(self) -> None:
        self.last_heard = time.monotonic()
        self.has_heard = False
        self._lock = threading.Lock()
        self._is_hung_up = False
        self._cut: Callable[[], None] | None = None

    def heard(self, events: Iterable[T]) -> Iterator[T]:
        """Pass events on and note the time. A gateway's blanks don't count: its model may hang."""
        for event in events:
            self.check()
            self.last_heard, self.has_heard = time.monotonic(), True
            yield event

    def check(self) -> None:
        if self._is_hung_up:
            raise HungUp

    @contextmanager
    def cut_by(self, cut: Callable[[], None]) -> Iterator[None]:
        """Within this block, hanging up calls `cut`, which must wake a blocked read."""
        with self._lock:
            self.check()
            self._cut = cut
        try:
            yield
        finally:
            with self._lock:
                self._cut = None

    def hang_up(self) -> None:
        with self._lock:
            self._is_hung_up = True
            if self._cut:
                with suppress(OSError, RuntimeError, ValueError):  # It has just closed by itself.
                    self._cut()
