"""The pools that the last refresh wrote."""

import json

from lucy.pipeline.humanize import Pools
from lucy.store.kinds import Kind, nobody
from lucy.store.table import Table

POOLS = Kind(
    "pools",
    prefix="current",
    what="Pools of stock lines",
    seen_by="Anyone, in her replies",
    owner=nobody,
    lifetime="Until replaced",
)


def load(table: Table) -> Pools:
    item = table.get(POOLS.key())
    return json.loads(item["pools"]) if item else {}


def save(table: Table, pools: Pools) -> None:
    table.put(POOLS.key(), {"pools": json.dumps(pools)})
