"""Where each trigger listens, in one partition, so that triage can keep the whole list."""

from contextlib import suppress
from dataclasses import dataclass

from botocore.exceptions import BotoCoreError, ClientError

from lucy.store.kinds import Kind, named_as_user
from lucy.store.table import Table

LISTENERS = Kind(
    "listeners", "Where each [trigger](triggers.md) listens", named_as_user, "As its trigger"
)
KEPT_SECONDS = 10
"""How long triage keeps the list, and so how long a new trigger takes to be heard."""


@dataclass(frozen=True)
class Listener:
    trigger: str
    owner: str
    source: str
    channel: str


def add(table: Table, listener: Listener) -> None:
    item = {"user": listener.owner, "source": listener.source, "channel": listener.channel}
    table.put(LISTENERS.key(name=listener.trigger), item)


def remove(table: Table, trigger: str, owner: str) -> None:
    """Unless it has been handed to somebody else."""
    table.delete(LISTENERS.key(name=trigger), "#user = :owner", owner=owner)


def owner_of(table: Table, trigger: str) -> str | None:
    return (table.get(LISTENERS.key(name=trigger)) or {}).get("user")


class Listeners:
    """The list as triage keeps it, so that no message costs a read of its own.

    It raises rather than serve a stale list: Slack retries, but a missed event is lost.
    """

    def __init__(self, table: Table) -> None:
        self._table, self._all, self._stale_at = table, list[Listener](), 0.0
        with suppress(BotoCoreError, ClientError):  # The first event that needs it tries again.
            self._read()

    def of(self, source: str, channel: str) -> list[Listener]:
        if self._table.clock.now() >= self._stale_at:
            self._read()
        return [each for each in self._all if (each.source, each.channel) == (source, channel)]

    def _read(self) -> None:
        now, items = self._table.clock.now(), LISTENERS.items(self._table, page=1_000)
        self._all = [Listener(i["sk"], i["user"], i["source"], i["channel"]) for i in items]
        self._stale_at = now + KEPT_SECONDS
