"""Each person's commitments and pending decisions."""

from dataclasses import asdict, dataclass
from typing import Literal

from lucy.access import Audience
from lucy.conversation import Json
from lucy.provenance import OTHERS, Origin
from lucy.store.kinds import Kind, named_in_partition
from lucy.store.table import DAY, Table

DONE_DAYS = 30
TODOS = Kind(
    "todos",
    "To-dos and decisions",
    named_in_partition,
    f"Until dropped, or {DONE_DAYS} days after completion",
    "Their owner, within their audience",
)


@dataclass(frozen=True)
class Todo:
    id: str
    kind: Literal["commitment", "decision"]
    text: str
    audience: Audience
    """Where it was said. Its `user` is the owner."""
    added: int
    due: int = 0
    is_done: bool = False
    raised_in: str = ""
    """The request at which she checked in about it. That happens once."""
    origin: Origin = OTHERS


def save(table: Table, todo: Todo) -> None:
    expiry = {"expires": table.after(DONE_DAYS * DAY)} if todo.is_done else {}
    table.put(TODOS.key(todo.audience.user, todo.id), asdict(todo) | expiry)


def of(table: Table, owner: str) -> list[Todo]:
    """One person's to-dos: the soonest due first, then those with no date, oldest first."""
    found = map(_todo, TODOS.items(table, owner))
    return sorted(found, key=lambda todo: (not todo.due, todo.due, todo.added))


def raise_once(table: Table, todo: Todo, ts: str) -> bool:
    key, condition = TODOS.key(todo.audience.user, todo.id), "#raised_in IN (:never, :ts)"
    return table.update(key, "SET #raised_in = :ts", condition, never="", ts=ts) is not None


def delete(table: Table, owner: str, name: str) -> None:
    table.delete(TODOS.key(owner, name))


def _todo(item: Json) -> Todo:
    fields: Json = {name: item[name] for name in ("id", "kind", "text", "is_done", "raised_in")}
    fields |= {name: int(item[name]) for name in ("added", "due")}
    return Todo(audience=Audience(**item["audience"]), origin=item.get("origin", OTHERS), **fields)
