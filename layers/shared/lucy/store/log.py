"""A session's log in the table: append-only, an item a record."""

import hashlib
import json
from dataclasses import asdict, replace
from functools import cache
from typing import get_args

from pydantic import TypeAdapter

from lucy.conversation import Json, Thread
from lucy.store import keys
from lucy.store.records import Entry, Record
from lucy.store.table import DAY, Table

ITEM_CHARACTERS = 64_000
"""At four bytes a character this stays well under DynamoDB's 400 KB. The rest overflows."""

_KINDS: dict[str, type[Record]] = {kind.__name__: kind for kind in get_args(Record)}


def append(table: Table, thread: Thread, entry: Entry, worker: str, days: int) -> Entry | None:
    """Return the entry as it will be read back, or None if another worker took its number."""
    kind = type(entry.record).__name__
    # Half of a surrogate pair, which a model's JSON can hold, cannot be stored or sent on.
    body = json.dumps(asdict(entry.record), ensure_ascii=False).encode(errors="replace").decode()
    first, *rest = (body[at : at + ITEM_CHARACTERS] for at in range(0, len(body), ITEM_CHARACTERS))
    expires = table.after(days * DAY)
    item = {
        "at": entry.at,
        "task": entry.task,
        "kind": kind,
        "record": first,
        "overflow": [_put_overflow(table, thread, piece, expires) for piece in rest],
        "worker": worker,
        "expires": expires,
    }
    # The same worker writes a number twice only when the SDK repeats a request.
    condition = "attribute_not_exists(#pk) OR #worker = :worker"
    if not table.put(keys.entry(thread, entry.seq), item, condition, worker=worker):
        return None
    return replace(entry, record=_reader(kind).validate_json(body))


def read(table: Table, thread: Thread) -> tuple[list[Entry], int]:
    """The entries that have not expired, oldest first, and the last number in use."""
    items = list(table.query("#pk = :log", log=keys.log(thread), expired_too=True, page=1000))
    entries = [_entry(table, thread, item) for item in items if table.is_live(item)]
    return entries, int(items[-1]["sk"]) if items else 0


def _put_overflow(table: Table, thread: Thread, piece: str, expires: int) -> str:
    digest = hashlib.sha256(piece.encode()).hexdigest()
    # It outlasts its record by an hour, so that a reader never finds half of one.
    table.put(keys.overflow(thread, digest), {"text": piece, "expires": expires + 3600})
    return digest


def _entry(table: Table, thread: Thread, item: Json) -> Entry:
    pieces = [table.get(keys.overflow(thread, digest)) or {} for digest in item["overflow"]]
    body = item["record"] + "".join(piece["text"] for piece in pieces)
    record = _reader(item["kind"]).validate_json(body)
    return Entry(int(item["sk"]), float(item["at"]), item["task"], record)


@cache
def _reader(kind: str) -> TypeAdapter[Record]:
    return TypeAdapter(_KINDS[kind])
