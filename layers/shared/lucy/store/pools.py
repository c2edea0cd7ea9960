"""The pools that the last refresh wrote."""

import json

from lucy.pipeline.humanize import Pools
from lucy.store import keys
from lucy.store.table import Table


def load(table: Table) -> Pools:
    item = table.get(keys.POOLS)
    return json.loads(item["pools"]) if item else {}


def save(table: Table, pools: Pools) -> None:
    table.put(keys.POOLS, {"pools": json.dumps(pools)})
