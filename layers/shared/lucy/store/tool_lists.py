"""What each MCP server offers, shared between containers so that few have to ask it."""

import json

from lucy.conversation import Json
from lucy.store import overflow
from lucy.store.kinds import Kind, nobody
from lucy.store.table import Table

TOOL_LISTS = Kind(
    "tools",
    "MCP servers' tool lists",
    nobody,
    "1 hour",
    "The model, for those who may use the server",
)


def load(table: Table, digest: str) -> tuple[list[Json], float] | None:
    """The tools, and when the list expires."""
    item = table.get(TOOL_LISTS.key(name=digest))
    return (json.loads(overflow.gather(table, item)), float(item["expires"])) if item else None


def save(table: Table, digest: str, tools: list[Json], expires: float) -> None:
    key = TOOL_LISTS.key(name=digest)
    table.put(key, overflow.spread(table, key.pk, json.dumps(tools), int(expires)))
