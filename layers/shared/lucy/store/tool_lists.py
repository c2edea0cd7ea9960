"""What each MCP server offers, shared between containers so that few have to ask it."""

import json

from lucy.conversation import Json
from lucy.store import keys, overflow
from lucy.store.table import Table


def load(table: Table, digest: str) -> tuple[list[Json], float] | None:
    """The tools, and when the list expires."""
    item = table.get(keys.tool_list(digest))
    return (json.loads(overflow.gather(table, item)), float(item["expires"])) if item else None


def save(table: Table, digest: str, tools: list[Json], expires: float) -> None:
    key = keys.tool_list(digest)
    table.put(key, overflow.spread(table, key.pk, json.dumps(tools), int(expires)))
