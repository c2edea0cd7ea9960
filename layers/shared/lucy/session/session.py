"""A thread's log, in the hands of the worker that holds its lease."""

from concurrent.futures import Future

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

    def waiting(self) -> list[Message]:
        ahead, self._ahead = self._ahead, None
        return ahead.result() if ahead else inbox.waiting(self._table, self.thread)

    def open(self, opened: Opened) -> Task:
        self._read_ahead()
        self._append(opened.message.ts, opened)
        return self.tasks[opened.message.ts]

    def append(self, task: Task, record: Record) -> None:
        """Raises `LeaseLost` if another worker has written, so one before an action fences it."""
        self._append(task.id, record)

    def fence(self, task: Task, key: str) -> bool:
        """Record that a post is about to be sent, and say whether it was about to be before."""
        is_in_doubt = Posting(key) in task.all(Posting)
        self.append(task, Posting(key))
        return is_in_doubt

    def _read_ahead(self) -> None:
        """The inbox is always wanted next, so it is read while the log is busy."""
        self._ahead = parallel.start(inbox.waiting, self._table, self.thread)

    def _append(self, task: str, record: Record) -> None:
        self.lease.check()
        entry = Entry(self.seq + 1, self._table.clock.now(), task, record)
        stored = log.append(self._table, self.thread, entry, self.lease.worker, self._days)
        if stored is None:
            self.lease.give_up()
            raise LeaseLost
        self.seq = stored.seq
        self.tasks.add(stored)
