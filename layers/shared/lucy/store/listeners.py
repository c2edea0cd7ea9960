"""Where each trigger listens.

Triage must not read the table for every message in every channel. So the channels that have a
trigger are also kept as a setting, which it reads anyway.
"""

from dataclasses import dataclass
from typing import Any

from lucy.store.kinds import Kind, named_as_user
from lucy.store.table import Table

LISTENERS = Kind(
    "listeners", "Where each [trigger](triggers.md) listens", named_as_user, "As its trigger"
)
SETTING = "LUCY_LISTENS_IN"
MOST_CHARACTERS = 4_096
"""What a parameter holds. Past that, triage looks up every channel."""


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


def in_slack(table: Table) -> list[Listener]:
    items = (item for item in LISTENERS.items(table, page=1_000) if item["source"] != "webhook")
    return [Listener(item["sk"], item["user"], item["source"], item["channel"]) for item in items]


def as_a_setting(table: Table) -> str:
    channels = ",".join(sorted({each.channel for each in in_slack(table)}))
    return (channels or "false") if len(channels) <= MOST_CHARACTERS else "true"


def publish(table: Table, ssm: Any, path: str) -> None:
    """Bring the setting up to date. It is checked afterwards, as another worker may do so too."""
    written = None
    while written != (written := as_a_setting(table)):
        ssm.put_parameter(Name=f"{path}/{SETTING}", Value=written, Type="String", Overwrite=True)
