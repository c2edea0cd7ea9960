"""What a deletion takes out of the model's view: the thing itself, and all written in its sight."""

from dataclasses import dataclass

from lucy.completion import Completion
from lucy.session.records import Asked, Entry, Erased, Finished
from lucy.session.tasks import Task, Tasks, provenance_of


@dataclass(frozen=True)
class Erasures:
    sources: frozenset[str]
    spans: tuple[range, ...]
    """For each deletion, the entries from the first that showed it until it was noticed."""

    @classmethod
    def of(cls, tasks: Tasks) -> "Erasures":
        entries = (entry for task in tasks.values() for entry in task.entries)
        found = [(e.seq, set(e.record.sources)) for e in entries if isinstance(e.record, Erased)]
        spans = tuple(range(_first_shown(tasks, sources), seq) for seq, sources in found)
        return cls(frozenset(each for _, sources in found for each in sources), spans)

    def covers(self, entry: Entry) -> bool:
        return any(entry.seq in span for span in self.spans)

    def has_any(self, sources: tuple[str, ...]) -> bool:
        return not self.sources.isdisjoint(sources)


def _first_shown(tasks: Tasks, sources: set[str]) -> int:
    if sources & set(tasks.boundary[1].provenance.sources):
        return 0
    places = (
        _shown_at(task, entry)
        for task in tasks.values()
        for entry in task.entries
        if sources & set(provenance_of(entry.record).sources)
    )
    return min(places, default=0)


def _shown_at(task: Task, entry: Entry) -> int:
    """A result is shown with the step that called for it, and so is a reply beside a card."""
    if not isinstance(entry.record, Finished | Asked):
        return entry.seq
    return max(
        e.seq for e in task.entries if e.seq < entry.seq and isinstance(e.record, Completion)
    )
