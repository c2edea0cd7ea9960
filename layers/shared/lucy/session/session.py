"""A thread's log, in the hands of the worker that holds its lease."""

from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from lucy import parallel
from lucy.conversation import Message
from lucy.session import log
from lucy.session.lease import Lease, LeaseLost
from lucy.session.records import Entry, Opened, Posting, Record
from lucy.session.tasks import Task, Tasks
from lucy.store import inbox
from lucy.store.table import Table


class Session:
    def __init__(self, table: Table, lease: Lease, days: int) -> None:
        self.thread, self.lease = lease.thread, lease
        self._table, self._days = table, days
        self._ahead: Future[list[Message]] | None = None
        self._read_ahead()
        entries, self.seq = log.read(table, lease.thread)
        self.tasks = Tasks(entries)
        self.deleted: set[str] | None = None
        """What a look for deletions has just found, until the next request to the model."""
        self.just_read: dict[tuple[str, str], Any] = {}
        """What a monitor's reads gave just before its task opened, by task and fingerprint."""

    def waiting(self) -> list[Message]:
        """The messages in the thread's inbox, which may have been read a moment ago."""
        ahead, self._ahead = self._ahead, None
        return ahead.result() if ahead else self.waiting_now()

    def waiting_now(self) -> list[Message]:
        return inbox.waiting(self._table, self.thread)

    def open(self, opened: Opened) -> Task:
        self._read_ahead()
        self.append(opened.message.ts, opened)
        return self.tasks[opened.message.ts]

    def append(self, task: str, record: Record) -> None:
        """Raises `LeaseLost` if another worker has written, so an append fences the next action."""
        self.lease.check()
        entry = Entry(self.seq + 1, self._table.clock.now(), task, record)
        stored = log.append(self._table, self.thread, entry, self.lease.worker, self._days)
        if stored is None:
            self.lease.give_up()
            raise LeaseLost
        self.seq = stored.seq
        self.tasks.add(stored)

    def _read_ahead(self) -> None:
        """The inbox is always wanted next, so it is read while the log is read or written."""
        self._ahead = parallel.start(self.waiting_now)


@dataclass(frozen=True)
class TaskLog:
    """A session as one of its tasks writes to it."""

    session: Session
    task: Task

    def append(self, record: Record) -> None:
        self.session.append(self.task.id, record)

    def fence(self, key: str) -> bool:
        """Record that a post is about to be sent, and return whether that was recorded before."""
        is_in_doubt = Posting(key) in self.task.all(Posting)
        self.append(Posting(key))
        return is_in_doubt

    def unheard(self, *, is_writing: bool = False) -> list[Message]:
        """The follow-ups, clicks and stops for this task that are still in the inbox."""
        task, waiting = self.task, self.session.waiting_now()
        return [
            each
            for each in waiting
            if task.is_for_it(each) or (is_writing and task.is_interrupted_by(each))
        ]
