"""The list of a collection's synced pages, from which the next sync learns what has changed."""

import json
from dataclasses import dataclass, field
from typing import NamedTuple

from lucy.knowledge import Collection, new_id
from lucy.provenance import DOCUMENTS, source_of
from lucy.store.shelf import Shelf, synced_folder


class Entry(NamedTuple):
    id: str
    digest: str
    passages: int
    left_out: str
    part: str = ""
    is_dated: bool = True
    """Not if it came from a shallow clone. It is read again once its date is known."""

    @property
    def source(self) -> str:
        return source_of(DOCUMENTS, self.id)


@dataclass(frozen=True)
class Listing:
    model: str = ""
    pages: dict[str, Entry] = field(default_factory=dict)
    """By path."""

    @classmethod
    def of(cls, collection: Collection | None, shelf: Shelf) -> "Listing":
        if collection is None or not collection.listing:
            return cls()
        stored = json.loads(shelf.path(collection.listing).read_bytes())
        return cls(stored["model"], {path: Entry(*each) for path, each in stored["pages"].items()})

    def put(self, collection: str, shelf: Shelf) -> str:
        key = f"{synced_folder(collection)}{new_id()}.json"
        shelf.put(key, lambda draft: draft.write_text(json.dumps(vars(self))))
        return key
