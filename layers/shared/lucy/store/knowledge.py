"""Which collections there are, and which files on the shelf are theirs. One query reads it all."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

from lucy import parallel
from lucy.conversation import Json, fields_of
from lucy.knowledge import Added, Collection, Page, Readers
from lucy.store import deletions
from lucy.store.kinds import Footprint, Kind, nobody
from lucy.store.table import Table, key_of

LONGEST_SESSION_DAYS = 3_650
UNSYNCED: Json = {"listing": "", "parts": [], "pages": 0, "passages": 0, "synced_at": 0}


def _names_them(item: Json, person: Footprint) -> bool:
    return person.user in (item["readers"] or {}).get("people", ())


def _unname(table: Table, item: Json, user: str) -> None:
    others = [each for each in item["readers"]["people"] if each != user]
    change, is_as_read = "SET #readers.#people = :others", "#id = :id"
    table.update(key_of(item), change, is_as_read, others=others, id=item["id"])


MODEL = Kind(
    "knowledge",
    "The name of the model that searches by meaning",
    nobody,
    "Until changed",
    prefix="model",
    is_exported=False,
)
COLLECTIONS = Kind(
    "knowledge",
    "[Collections of documents](knowledge.md) and their readers, with their index in a bucket",
    _names_them,
    "Until removed",
    "Their readers",
    prefix="collection#",
    scrub=_unname,
)
ADDED = Kind(
    "knowledge",
    "Documents that admins have added from Slack, with their text in that bucket",
    nobody,
    "Until removed",
    "Their collection's readers",
    prefix="added#",
)


@dataclass(frozen=True)
class Catalogue:
    model: str = ""
    """Its folder on the shelf. Empty until an operator has put one there."""
    collections: tuple[Collection, ...] = ()

    def named(self, name: str) -> Collection | None:
        return next((each for each in self.collections if each.name == name), None)


def read(table: Table) -> Catalogue:
    items = list(table.query("#pk = :pk", pk=MODEL.key().pk, page=1_000))

    def of(kind: Kind) -> list[Json]:
        return [item for item in items if item["sk"].startswith(kind.prefix)]

    added = list(map(added_in, of(ADDED)))
    collections = (
        replace(each, added=tuple(page for page in added if page.collection == each.name))
        for each in map(_collection, of(COLLECTIONS))
    )
    return Catalogue("".join(item["model"] for item in of(MODEL)), tuple(collections))


def set_model(table: Table, model: str) -> None:
    table.put(MODEL.key(), {"model": model})


def switch(table: Table, old: Collection | None, new: Collection) -> bool:
    """Put `new` in the place of `old` at one stroke. False if another has changed it since."""
    stored = {name: value for name, value in asdict(new).items() if name != "added"}
    # The SDK repeats a request whose answer was lost, which then finds its own values.
    is_so, values = _is(new, "new")
    is_as_read, more = _is(old, "old") if old else ("attribute_not_exists(#pk)", {})
    key, condition = COLLECTIONS.key(name=new.name), f"({is_as_read}) OR ({is_so})"
    return table.put(key, stored, condition, **values, **more)


def _is(collection: Collection, mark: str) -> tuple[str, Json]:
    """A condition with its values. The readers count since forget changes them alone."""
    names, stored = ("id", "listing", "readers"), asdict(collection)
    condition = " AND ".join(f"#{name} = :{mark}_{name}" for name in names)
    return condition, {f"{mark}_{name}": stored[name] for name in names}


def remove(table: Table, collection: Collection) -> None:
    retire(table, [collection.source])
    for each in collection.added:
        remove_added(table, each)
    table.delete(COLLECTIONS.key(name=collection.name))


def add(table: Table, added: Added) -> None:
    item = asdict(added) | {"page": json.dumps(asdict(added.page))}
    table.put(ADDED.key(name=added.page.id), item)


def remove_added(table: Table, added: Added) -> None:
    retire(table, [added.page.source])
    table.delete(ADDED.key(name=added.page.id))


def retire(table: Table, sources: Iterable[str]) -> None:
    """Have every thread leave out what these gave it. A sync cannot know how long threads last."""
    parallel.each(lambda source: deletions.note(table, source, LONGEST_SESSION_DAYS), sources)


def added_in(item: Json) -> Added:
    return Added(item["collection"], Page(**json.loads(item["page"])), item["part"], item["model"])


def _collection(item: Json) -> Collection:
    limits = item["readers"]
    readers = Readers(tuple(limits["people"]), tuple(limits["channels"])) if limits else None
    numbers = {name: int(item[name]) for name in ("pages", "passages", "synced_at")}
    lists = {name: tuple(item[name]) for name in ("parts", "excluded")}
    stored = item | numbers | lists | {"readers": readers}
    return Collection(**fields_of(Collection, stored))
