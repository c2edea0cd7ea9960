"""One worker's stretch of work on one task."""

import hashlib
import time
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, TypeVar

from lucy import parallel
from lucy.access import Audience, audience_of, is_visible
from lucy.agent.posts import Posts
from lucy.agent.progress import Progress
from lucy.budget import side_call
from lucy.completion import Completion
from lucy.conversation import Message, Stop
from lucy.llm import Request
from lucy.services import Services
from lucy.session.records import Record
from lucy.session.session import Session
from lucy.session.tasks import Task
from lucy.store import inbox, trends
from lucy.tone.trends import trend_line
from lucy.tools.tool import ToolContext
from lucy.tools.toolbox import Toolbox, servers_for

T = TypeVar("T")

TICK_SECONDS = 0.25
STOP_CHECK_SECONDS = 2
PAUSE_SLICE_SECONDS = 3


class StopHeard(Exception):
    """The asker said stop during a wait that can be broken off."""


@dataclass
class Shift:
    """The time that one invocation has."""

    began: float
    hand_over_at: float
    """No step starts after this, so that the longest still fits."""
    deadline: float

    @classmethod
    def until(cls, end: float, now: float) -> "Shift":
        return cls(now, end - min(300, (end - now) / 2), end - min(30, (end - now) / 10))

    def has_room_for(self, seconds: float, now: float) -> bool:
        """What would not fit a fresh invocation either gets what time there is."""
        return now + seconds <= self.deadline or self.began + seconds + 60 > self.deadline

    def end_early(self) -> None:
        self.hand_over_at = self.began


class Run:
    def __init__(self, services: Services, session: Session, task: Task, shift: Shift) -> None:
        self.services, self.session, self.task, self.shift = services, session, task, shift
        self.settings = services.settings
        self._unfinished: list[Future[None]] = []
        self._place_of = cache(services.people.place)
        self.posts = Posts(services, session, task)
        self.progress = Progress(services, self.posts, task)

    @cached_property
    def toolbox(self) -> Toolbox:
        request, access, settings = self.task.request, self.task.opened.access, self.settings
        connected = self.services.catalog.tools(servers_for(request, access, settings))
        return Toolbox(request, access, settings, connected)

    @cached_property
    def context(self) -> ToolContext:
        return ToolContext(self.services, self.session.tasks, self.task, self.shift.deadline)

    @cached_property
    def audience(self) -> Audience:
        """Of whatever is said or stored in this task."""
        return audience_of(self.task.request, self.task.opened.access, self.services.people.place)

    @cached_property
    def trend(self) -> str:
        """Read afresh and never logged, so that it is gone once its person erases it."""
        if not (self.settings.has_trends and self.task.request.is_dm):
            return ""
        return trend_line(trends.of(self.services.table, self.asker), self.services.clock.now())

    def may_see(self, said_in: Audience) -> bool:
        return is_visible(said_in, self.audience, self._place_of)

    @property
    def asker(self) -> str:
        return self.task.request.user

    def meanwhile(self, chore: Callable[[], None]) -> None:
        """Start a write that the next step need not wait for."""
        self._unfinished.append(parallel.start(chore))

    def finish_chores(self) -> None:
        chores, self._unfinished = self._unfinished, []
        wait(chores)
        for chore in chores:
            chore.result()

    def record(self, record: Record) -> None:
        self.session.append(self.task, record)

    def is_stop(self, message: Message) -> bool:
        return isinstance(message, Stop) and self.task.is_for_it(message)

    def mail(self) -> list[Message]:
        """What the asker has said that the loop has not heard yet."""
        return list(
            filter(self.task.is_for_it, inbox.waiting(self.services.table, self.session.thread))
        )

    def heed_stop(self) -> None:
        if any(map(self.is_stop, self.mail())):
            raise StopHeard

    def ask_model(self, request: Request) -> Completion:
        session = hashlib.sha256(self.session.thread.key.encode()).hexdigest()[:32]
        request = replace(request, session=session, wait=self._result, pause=self._pause)
        if self.task.last(Completion):  # The last call's cost must count against this one.
            self.finish_chores()
        budget, payer = self.services.budget, self.task.request
        return budget.complete(request, self.shift.deadline, payer, self.meanwhile)

    def ask_utility(self, job: str, material: str, *, seconds: float) -> str:
        return side_call(self.services.budget, self.task.request, job, material, seconds)

    def first_done(
        self, futures: Collection[Future[Any]], *, stoppable: bool, seconds: float = float("inf")
    ) -> set[Future[Any]]:
        """Wait for some work to end, keeping the progress message fresh meanwhile."""
        began = checked = time.monotonic()
        while not (done := wait(futures, TICK_SECONDS, FIRST_COMPLETED).done):
            now = time.monotonic()
            if now - began >= seconds:
                raise TimeoutError
            self.progress.update()
            if stoppable and now - checked >= STOP_CHECK_SECONDS:
                checked = now
                self.heed_stop()
        return done

    def _pause(self, seconds: float) -> None:
        while seconds > 0:
            self.services.clock.sleep(min(seconds, PAUSE_SLICE_SECONDS))
            seconds -= PAUSE_SLICE_SECONDS
            self.heed_stop()

    def _result(self, future: Future[T], seconds: float) -> T:
        self.first_done([future], stoppable=True, seconds=seconds)
        return future.result()
