"""Corrected cases, which routing follows."""

import hashlib
from collections.abc import Sequence

from lucy.pipeline.examples import Example
from lucy.store import keys
from lucy.store.table import Table


def load(table: Table) -> Sequence[Example]:
    items = table.query("#pk = :examples", examples=keys.EXAMPLES, page=1000)
    return [Example(item["text"], item["intent"], tuple(item["needs"])) for item in items]


def save(table: Table, example: Example) -> None:
    item = {"text": example.text, "intent": example.intent, "needs": list(example.needs)}
    table.put(_key(example), item)


def delete(table: Table, example: Example) -> None:
    table.delete(_key(example))


def _key(example: Example) -> keys.Key:
    return keys.example(hashlib.sha256(example.text.encode()).hexdigest())
