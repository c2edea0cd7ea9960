"""Copying a task's writes from its session, which expires and is private, to the admins' log."""

from lucy import parallel
from lucy.conversation import ScheduledRun
from lucy.session.records import Ended, Started
from lucy.session.tasks import Task
from lucy.store import ledger, writes
from lucy.store.table import Table
from lucy.store.writes import Write


def note_writes(table: Table, task: Task, only: str = "", unfinished: str = "") -> None:
    """Note every write that the task has started, or `only` one call's, as it now stands."""
    request, calls, results, approved = task.request, task.calls, task.results, task.approved
    unfinished = unfinished or ("unknown" if task.last(Ended) else "started")
    starts = ((e, e.record) for e in reversed(task.entries) if isinstance(e.record, Started))
    # A call that was resumed counts from its first start.
    first = {start.call: entry for entry, start in starts if start.risk != "read"}

    def note(call: str) -> None:
        write = Write(
            at=first[call].at,
            user=request.user,
            tool=calls[call].name,
            outcome=results[call].outcome if call in results else unfinished,
            channel=ledger.place_of(request),
            thread_ts="" if request.is_dm else request.thread_ts,
            approver=approved[call].by if call in approved else "",
            is_scheduled=isinstance(request, ScheduledRun),
        )
        writes.note(table, write, f"{first[call].seq:010d}#{task.id}")

    parallel.each(note, [call for call in first if only in ("", call)])
