"""Which lines at the top of a DM went to a running task, and so get no reply of their own."""

from collections.abc import Collection, Sequence

from lucy.conversation import Thread, needs_a_task
from lucy.local.slack import LUCY, TEAM, Channel, Message
from lucy.local.slack.workspace import root_of
from lucy.session import log
from lucy.session.tasks import Tasks
from lucy.store import inbox
from lucy.store.table import Table


class JoinedLines:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._logged: dict[str, str] = {}
        """What a log has said cannot change, so it is read once."""

    def among(
        self, dm: Channel, messages: Sequence[Message], working: Collection[str]
    ) -> dict[str, str]:
        """By a line's `ts`, the thread of the task that it went to."""
        taken_up = {*working, *(each.get("thread_ts") for each in messages)}
        lines = [m["ts"] for m in messages if m["user"] != LUCY.id and "thread_ts" not in m]
        found = {}
        for ts in (each for each in lines if each not in taken_up):
            # A task that was open then is still at work, or has posted since.
            since = (root_of(m) for m in messages if m["user"] == LUCY.id and m["ts"] > ts)
            earlier = {root for root in (*working, *since) if root < ts}
            if thread := self._logged.get(ts) or self._look_up(dm, ts, earlier):
                found[ts] = thread
        return found

    def _look_up(self, dm: Channel, ts: str, roots: Collection[str]) -> str:
        # The inbox is read first, because a line leaves it only after it has entered the log.
        if waiting := inbox.find(self._table, Thread(TEAM, dm.id, ts), ts):
            return waiting.joins if needs_a_task(waiting) and waiting.joins != ts else ""
        for root in roots:
            if Tasks(log.whole(self._table, Thread(TEAM, dm.id, root))).has_heard(ts):
                self._logged[ts] = root
                return root
        return ""
