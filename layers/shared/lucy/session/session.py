"""A thread's log, in the hands of the worker that holds its lease."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from lucy import parallel
from lucy.conversation import Message
from lucy.session import log
from lucy.session.lease import Lease, LeaseLost
from lucy.session.records import Entry, Opened, Posting, Record
from lucy.session.tasks import Task, Tasks
from lucy.store import inbox
from lucy.store.changes import Change
from lucy.store.table import Table

MOMENT_SECONDS = 0.5


class Outdated(Exception):
    """Something that a post was decided on has changed, so it has not been sent."""


class Session:
    def __init__(self, table: Table, lease: Lease, days: int, *, is_new: bool = False) -> None:
        """`is_new` says that the log is known to be empty."""
        self.thread, self.lease = lease.thread, lease
        self._table, self._days = table, days
        self._unwritten: list[Change] = []
        self._carried: list[Change] = []
        # The inbox is always wanted next, so it is read while the log is read or written.
        reading = parallel.start_if(not is_new, self.waiting_now)
        self._ahead: Callable[[], list[Message]] | None = reading.result
        self._seen: list[Message] = []
        self._seen_at = 0.0
        entries, self.seq = ([], 0) if is_new else log.read(table, lease.thread)
        self.tasks = Tasks(entries)
        self.deleted: set[str] | None = None
        """What a look for deletions has just found, until the next request to the model."""
        self.just_read: dict[tuple[str, str], Any] = {}
        """What a monitor's reads gave just before its task opened, by task and fingerprint."""
        self.lacks_a_trend = False
        """Whether the last opening found that its asker has not opted in to trends."""

    def waiting(self) -> list[Message]:
        """The messages in the thread's inbox, which may have been read a moment ago."""
        ahead, self._ahead = self._ahead, None
        self._seen = ahead() if ahead else self.waiting_now()
        self._seen_at = self._table.clock.now()
        self.lease.check()  # Or they could be for a task that another worker has opened since.
        return self._seen

    def waiting_now(self) -> list[Message]:
        return inbox.waiting(self._table, self.thread)

    @property
    def is_done(self) -> bool:
        """Whether no task is open, and the inbox was empty when it was last asked for."""
        return not (self._seen or self.tasks.open)

    @property
    def holds_an_answer(self) -> bool:
        """While a task is worked on, nothing else waits for the next append."""
        return bool(self._unwritten)

    def open(self, opened: Opened, *along: Change, has_news: bool = False) -> Task | None:
        """Move a request from the inbox to the log. None if one of the other changes is refused.

        The inbox is read again if it may have news, or if the opening took more than a moment.
        """
        ts, is_slow = opened.message.ts, self._table.clock.now() > self._seen_at + MOMENT_SECONDS
        read = parallel.start(self.waiting_now).result if has_news or is_slow else self._seen.copy
        if not self.append(ts, opened, *along):
            return None
        self._ahead = lambda: [each for each in read() if each.ts != ts]
        return self.tasks[ts]

    def append(self, task: str, record: Record, *along: Change) -> bool:
        """Append, unless one of the other changes is refused.

        Raises `LeaseLost` if another worker has written, so an append fences the next action.
        """
        change, entry = self._next(task, record)
        if is_written := self._write([*self._unwritten, change], along):
            self._add(entry)
            self.lease.check()  # The table's answer may have taken longer than the lease.
        return is_written

    def append_with_the_next(self, task: str, record: Record) -> None:
        """For a record that nothing is done about before the next is appended, or `flush`."""
        change, entry = self._next(task, record)
        self._unwritten.append(change)
        self._add(entry)

    def carry(self, *changes: Change) -> None:
        """Have unconditional changes made with the next append, or `flush`."""
        self._carried += changes

    def flush(self) -> None:
        appends = self._unwritten if self.lease.is_held else []
        if appends or self._carried:
            self._write(appends, ())

    def leave(self, *along: Change) -> bool:
        """Flush and let the thread go, in one write. Return whether the others were made too."""
        has_left = self.lease.release(lambda change: self._write(self._unwritten, [change, *along]))
        self.flush()
        return has_left

    def _next(self, task: str, record: Record) -> tuple[Change, Entry]:
        self.lease.check()
        entry = Entry(self.seq + 1, self._table.clock.now(), task, record)
        return log.appending(self._table, self.thread, entry, self.lease.worker, self._days)

    def _write(self, appends: list[Change], along: Sequence[Change]) -> bool:
        # After an error they may have been made, and unlike an append they must not be made twice.
        carried, self._carried = self._carried, []
        if not (refused := self._table.write(*appends, *carried, *along)):
            self._unwritten = []
            return True
        self._carried = carried
        if any(each.key in refused for each in appends):
            self.lease.give_up()
            raise LeaseLost
        return False

    def _add(self, entry: Entry) -> None:
        self.seq = entry.seq
        self.tasks.add(entry)


@dataclass(frozen=True)
class TaskLog:
    """A session as one of its tasks writes to it."""

    session: Session
    task: Task

    def append(self, record: Record) -> None:
        self.session.append(self.task.id, record)

    def append_with_the_next(self, record: Record) -> None:
        self.session.append_with_the_next(self.task.id, record)

    def fence(self, key: str, checks: Sequence[Change] = ()) -> bool:
        """Record that a post is about to be sent, and return whether that was recorded before.

        Raises `Outdated` if one of the checks fails.
        """
        is_in_doubt = Posting(key) in self.task.all(Posting)
        if not self.session.append(self.task.id, Posting(key), *checks):
            raise Outdated
        return is_in_doubt

    def unheard(self, *, is_writing: bool = False) -> list[Message]:
        """The follow-ups, clicks and stops for this task that are still in the inbox."""
        task, waiting = self.task, self.session.waiting_now()
        return [
            each
            for each in waiting
            if task.is_for_it(each) or (is_writing and task.is_interrupted_by(each))
        ]
