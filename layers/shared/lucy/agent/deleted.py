"""Before each request to a model: has anything that the thread shows been deleted?"""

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


def deleted_from(table: Table, tasks: Tasks) -> set[str]:
    return deletions.among(table, set(tasks.provenance.sources) - Erasures.of(tasks).sources)
