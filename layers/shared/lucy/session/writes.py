"""What a thread's earlier writes mean for its next one."""

from collections.abc import Iterator
from dataclasses import dataclass

from lucy.completion import Call
from lucy.session.records import Asked, Ended, Finished, Started
from lucy.session.tasks import Task, Tasks

REPEAT_SECONDS = 5


@dataclass(frozen=True)
class _Write:
    """A write that ran, or may have."""

    task: Task
    call: Call
    outcome: str
    seq: int
    at: float


def tools_in_doubt(tasks: Tasks) -> dict[str, int]:
    """The tools with a write that may or may not have taken effect.

    Each comes with the number of that entry. The doubt ends when a call that was approved
    after it has gone well.
    """
    carried = {name: t.entries[0].seq for t in tasks.values() for name in t.opened.in_doubt}
    since = carried | tasks.boundary[1].in_doubt
    for write in _writes(tasks):
        name = _name_of(write.call, write.task)
        if write.outcome != "done":
            since[name] = max(write.seq, since.get(name, 0))
        elif _asked_at(write) > since.get(name, 0):
            since.pop(name, None)
    return since


def is_in_doubt(call: Call, tasks: Tasks) -> bool:
    """Whether the call could double an earlier one: its tool is in doubt, or this very call is."""
    same = [write for write in _writes(tasks) if write.call.fingerprint == call.fingerprint]
    tools = {name.partition("@")[0] for name in tools_in_doubt(tasks)}
    return call.name in tools or any(write.outcome != "done" for write in same[-1:])


def _name_of(call: Call, task: Task) -> str:
    """A call in one person's account cannot settle a doubt about another's."""
    return f"{call.name}@{task.request.user}" if call.is_personal else call.name


def is_repeat(call: Call, task: Task, tasks: Tasks, now: float) -> bool:
    """Whether the write has just been made, with no other since. On, off and on are three."""
    writes = _writes(tasks)
    same = [w for w in writes if w.outcome == "done" and w.call.fingerprint == call.fingerprint]
    is_last = (
        bool(same) and same[-1] is writes[-1] and same[-1].task.request.user == task.request.user
    )
    if is_last and now < writes[-1].at + REPEAT_SECONDS:
        return True
    # A request that is replayed makes only the writes that its first attempt did not.
    results = task.results
    so_far = (
        c for c in task.calls.values() if c.id in results and results[c.id].outcome != "failed"
    )
    made = sum(each.fingerprint == call.fingerprint for each in so_far)
    return made < task.request.done_before.count(call.fingerprint)


def _writes(tasks: Tasks) -> list[_Write]:
    return sorted((write for task in tasks.values() for write in _of(task)), key=lambda w: w.seq)


def _of(task: Task) -> Iterator[_Write]:
    calls, cut_off = task.calls, {}
    for entry in task.entries:
        match entry.record:
            case Started(call, risk=risk) if risk != "read":
                cut_off[call] = _Write(task, calls[call], "unknown", entry.seq, entry.at)
            case Finished(call, outcome) if cut_off.pop(call, None) and outcome != "failed":
                yield _Write(task, calls[call], outcome, entry.seq, entry.at)
    if task.last(Ended):
        yield from cut_off.values()


def _asked_at(write: _Write) -> int:
    """The number of the entry that put the call on a card, or 0."""
    entries, call = reversed(write.task.entries), write.call.id
    return next(
        (e.seq for e in entries if isinstance(e.record, Asked) and call in e.record.calls), 0
    )
