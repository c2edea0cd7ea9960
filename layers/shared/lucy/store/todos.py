"""Each person's commitments and pending decisions."""

from dataclasses import asdict, dataclass
from typing import Literal

from lucy.access import Audience
from lucy.conversation import Json
from lucy.store import keys
from lucy.store.table import DAY, Table

DONE_DAYS = 30


@dataclass(frozen=True)
class Todo:
    id: str
    kind: Literal["commitment", "decision"]
    text: str
    audience: Audience
    """Its `user` is the owner."""
    added: int
    due: int = 0
    is_done: bool = False
    raised_in: str = ""
    """The request at which she checked in about it. That happens once."""


def save(table: Table, todo: Todo) -> None:
    expiry = {"expires": table.after(DONE_DAYS * DAY)} if todo.is_done else {}
    table.put(keys.todo(todo.audience.user, todo.id), asdict(todo) | expiry)


def of(table: Table, owner: str) -> list[Todo]:
    """The soonest due first, then those with no date, oldest first."""
    found = map(_todo, table.query("#pk = :pk", pk=keys.todo(owner, "").pk))
    return sorted(found, key=lambda todo: (not todo.due, todo.due, todo.added))


def raise_once(table: Table, todo: Todo, ts: str) -> bool:
    key, condition = keys.todo(todo.audience.user, todo.id), "#raised_in IN (:never, :ts)"
    return table.update(key, "SET #raised_in = :ts", condition, never="", ts=ts) is not None


def delete(table: Table, owner: str, name: str) -> None:
    table.delete(keys.todo(owner, name))


def _todo(item: Json) -> Todo:
    audience, added, due = Audience(**item["audience"]), int(item["added"]), int(item["due"])
    return Todo(
        item["id"],
        item["kind"],
        item["text"],
        audience,
        added,
        due,
        item["is_done"],
        item["raised_in"],
    )
