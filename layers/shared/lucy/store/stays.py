"""A person's stay in a private channel that she has read for them in their DM.

What she read has the stay among its sources. When they leave the channel the stay is deleted, and
so what was read, and all that was made of it, leaves the model's input as a deleted message does.
"""

import uuid
from collections.abc import Iterable

from lucy.provenance import source_of
from lucy.store import deletions
from lucy.store.kinds import SESSION, Kind, named_in_partition
from lucy.store.table import DAY, Table

STAYS = Kind(
    "stay",
    "The ids of private channels that she read in one person's DM",
    named_in_partition,
    SESSION,
)
_MARK = "stay-"


def begin(table: Table, user: str, channel: str, days: int) -> str:
    """The stay as a source. One that begins after they have rejoined has another name."""
    change = "SET #name = if_not_exists(#name, :name), #expires = :expires"
    name, expires = _MARK + uuid.uuid4().hex[:12], table.after((days + 1) * DAY)
    item = table.update(STAYS.key(user, channel), change, name=name, expires=expires) or {}
    return source_of(channel, item["name"])


def end(table: Table, user: str, channel: str, days: int) -> None:
    if item := table.get(key := STAYS.key(user, channel)):
        deletions.note(table, source_of(channel, item["name"]), days)
        table.delete(key)


def channels_of(table: Table, user: str) -> list[str]:
    return [item["sk"] for item in STAYS.items(table, user)]


def are_among(sources: Iterable[str]) -> bool:
    return any(f"/{_MARK}" in source for source in sources)
