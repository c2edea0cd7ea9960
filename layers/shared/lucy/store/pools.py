"""The pools that the last refresh wrote."""

import json

from lucy.pipeline.humanize import Pools
from lucy.store.kinds import Kind, nobody
from lucy.store.table import Table

POOLS = Kind(
    "pools",
    "Pools of stock lines",
    nobody,
    "Until replaced",
    "Anyone, in her replies",
    prefix="current",
)


def load(table: Table) -> Pools:
    item = table.get(POOLS.key())
    return json.loads(item["pools"]) if item else {}


def save(table: Table, pools: Pools) -> None:
    table.put(POOLS.key(), {"pools": json.dumps(pools)})
