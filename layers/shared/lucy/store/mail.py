"""Whose each mail thread is. These never expire, or old mail would pass for unsolicited."""

from collections.abc import Iterable
from dataclasses import asdict

from lucy.access import Audience
from lucy.store import keys
from lucy.store.table import Table


def claim(table: Table, thread_id: str, audience: Audience) -> None:
    """The first claim stands."""
    item = {"audience": asdict(audience)}
    table.put(keys.mail_thread(thread_id), item, "attribute_not_exists(#pk)")


def release(table: Table, thread_id: str) -> None:
    table.delete(keys.mail_thread(thread_id))


def audiences(table: Table, thread_ids: Iterable[str]) -> dict[str, Audience]:
    """Of those threads that a conversation began."""
    items = table.get_many(map(keys.mail_thread, thread_ids))
    return {key.sk: Audience(**item["audience"]) for key, item in items.items()}
