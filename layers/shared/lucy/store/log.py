"""A session's log in the table: append-only, an item a record."""

import json
from dataclasses import asdict, replace
from functools import cache
from typing import get_args

from pydantic import TypeAdapter

from lucy.conversation import Thread
from lucy.store import keys, overflow
from lucy.store.records import Compacted, Entry, Record
from lucy.store.table import DAY, Table

_KINDS: dict[str, type[Record]] = {kind.__name__: kind for kind in get_args(Record)}


def append(table: Table, thread: Thread, entry: Entry, worker: str, days: int) -> Entry | None:
    """Return the entry as it will be read back, or None if another worker took its number."""
    kind = type(entry.record).__name__
    # Half of a surrogate pair, which a model's JSON can hold, cannot be stored or sent on.
    text = json.dumps(asdict(entry.record), ensure_ascii=False).encode(errors="replace").decode()
    item = {"at": entry.at, "task": entry.task, "kind": kind, "worker": worker}
    item |= overflow.spread(table, keys.log(thread), text, table.after(days * DAY))
    # The same worker writes a number twice only when the SDK repeats a request.
    condition = "attribute_not_exists(#pk) OR #worker = :worker"
    if not table.put(keys.entry(thread, entry.seq), item, condition, worker=worker):
        return None
    return replace(entry, record=_reader(kind).validate_json(text))


def read(table: Table, thread: Thread) -> tuple[list[Entry], int]:
    """The entries that still matter, oldest first, and the last number in use."""
    entries: list[Entry] = []
    last = first_needed = 0
    items = table.query(
        "#pk = :log", log=keys.log(thread), backwards=True, expired_too=True, page=64
    )
    for item in items:
        seq = int(item["sk"])
        last = last or seq
        if seq < first_needed or not table.is_live(item):
            break
        record = _reader(item["kind"]).validate_json(overflow.gather(table, item))
        entries.append(Entry(seq, float(item["at"]), item["task"], record))
        if isinstance(record, Compacted):
            first_needed = first_needed or record.read_from
    return entries[::-1], last


@cache
def _reader(kind: str) -> TypeAdapter[Record]:
    return TypeAdapter(_KINDS[kind])
