"""Whose each mail thread is. These never expire, or old mail would pass for unsolicited."""

from collections.abc import Iterable
from dataclasses import asdict

from lucy.access import Audience
from lucy.conversation import Json
from lucy.store.kinds import Kind
from lucy.store.table import Table


def _unname(table: Table, item: Json, _user: str) -> None:
    """Take the person out of a claim. It stays, or their mail would pass for unsolicited."""
    table.restore(item | {"audience": item["audience"] | {"user": ""}})


THREADS = Kind(
    "mail",
    "Which conversation each [mail thread](email.md) belongs to",
    lambda item, person: item["audience"]["user"] == person.user,
    "No expiry",
    scrub=_unname,
)


def claim(table: Table, thread_id: str, audience: Audience) -> None:
    """Give a mail thread to an audience, unless it has one."""
    item = {"audience": asdict(audience)}
    table.put(THREADS.key(name=thread_id), item, "attribute_not_exists(#pk)")


def release(table: Table, thread_id: str) -> None:
    table.delete(THREADS.key(name=thread_id))


def audiences(table: Table, thread_ids: Iterable[str]) -> dict[str, Audience]:
    """The audience of each of these mail threads that a conversation began."""
    items = table.get_many(THREADS.key(name=each) for each in thread_ids)
    return {key.sk: Audience(**item["audience"]) for key, item in items.items()}
