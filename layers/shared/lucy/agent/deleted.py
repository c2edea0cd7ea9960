"""Before each request to a model: has anything that the thread shows been deleted?"""

from lucy.conversation import Stop
from lucy.provenance import source_of
from lucy.session.erased import Erasures
from lucy.session.records import Erased
from lucy.session.session import TaskLog
from lucy.session.tasks import Tasks
from lucy.store import deletions
from lucy.store.table import Table


def newly_deleted(table: Table, log: TaskLog) -> Erased | None:
    session = log.session
    found, session.deleted = session.deleted, None
    found = deleted_from(table, session.tasks) if found is None else found
    return Erased(tuple(sorted(found))) if found else None


def stop_for_its_deletion(log: TaskLog) -> Stop | None:
    """Triage notes a deletion before it stores the stop, and may die between the two."""
    request, erased = log.task.request, Erasures.of(log.session.tasks).sources
    gone = (ts for ts in log.task.asked_by if source_of(request.channel, ts) in erased)
    return next((request.recast(Stop, deletes=ts) for ts in gone), None)


def deleted_from(table: Table, tasks: Tasks) -> set[str]:
    return deletions.among(table, set(tasks.provenance.sources) - Erasures.of(tasks).sources)
