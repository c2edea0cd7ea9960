"""A task as its log entries tell it. Nothing about one is stored anywhere else."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from lucy.conversation import Message
from lucy.store.records import Closed, Entry, Opened

R = TypeVar("R")


@dataclass
class Task:
    """One request, from the moment a worker takes it until its reply is posted."""

    id: str
    opened: Opened
    entries: list[Entry] = field(default_factory=list)

    @property
    def request(self) -> Message:
        return self.opened.message

    @property
    def is_open(self) -> bool:
        return self.last(Closed) is None

    def all(self, kind: type[R]) -> list[R]:
        return [entry.record for entry in self.entries if isinstance(entry.record, kind)]

    def last(self, kind: type[R]) -> R | None:
        records = (entry.record for entry in reversed(self.entries))
        return next((record for record in records if isinstance(record, kind)), None)


class Tasks(dict[str, Task]):
    """A thread's tasks by id, with the one last worked on at the end."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        task = self.pop(entry.task, None)
        if isinstance(entry.record, Opened):
            task = Task(entry.task, entry.record)
        # Entries expire one by one. Those that outlive their task's opening mean nothing.
        if task is not None:
            task.entries.append(entry)
            self[entry.task] = task

    @property
    def open(self) -> list[Task]:
        return [task for task in self.values() if task.is_open]
