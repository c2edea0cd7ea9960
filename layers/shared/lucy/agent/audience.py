"""Noticing that who can read a channel has changed while a task is open."""

from lucy.services import Services
from lucy.session.tasks import Task
from lucy.store import rosters
from lucy.store.changes import Change

NARROWED = "I've stopped without finishing. Ask me again in a DM, and I'll answer there."
MOVED = "Who can read this channel has changed since you asked, so my reply is in your DM."
CAUSE = "who can read it has changed since you asked"


class Watch:
    """Works a task's access out afresh after each join or leave, and after the wait for a card."""

    def __init__(self, services: Services, task: Task) -> None:
        self._services, self._task = services, task
        self._changes_seen = 0
        self.has_narrowed = False
        """Whether the task has drawn on more than its asker now could there."""

    @property
    def is_watching(self) -> bool:
        """Nobody joins a DM, and a task that has just opened has had its look."""
        task = self._task
        return not (task.request.is_dm or len(task.entries) == 1 or self.has_narrowed)

    def look(self, *, is_due: bool = False) -> None:
        request = self._task.request
        if request.is_dm and is_due:
            self._work_out_access()
        elif self.is_watching:
            roster = rosters.get(self._services.table, request.thread)
            has_changed = roster.changed_at >= request.received
            if is_due or (has_changed and roster.changes != self._changes_seen):
                self._work_out_access()
                self._changes_seen = roster.changes

    def unchanged(self) -> list[Change]:
        """For a write that must be refused if a look would find anything new."""
        request, table = self._task.request, self._services.table
        if request.is_dm:
            return []
        return [rosters.unchanged(table, request.thread, request.received, self._changes_seen)]

    def _work_out_access(self) -> None:
        """The asker is looked up again, since they may have left while a card waited."""
        request, presence = self._task.request, self._services.presence
        asker = self._services.people.person(request.user)
        is_admitted = presence.admits(request, asker)
        access = presence.access(request, asker, is_fresh=False) if is_admitted else None
        self.has_narrowed = access is None or not access.includes(self._task.opened.access.scope)
