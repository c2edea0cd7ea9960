"""The pools that the last refresh wrote."""

import json

from botocore.exceptions import BotoCoreError, ClientError

from lucy.pipeline.humanize import FALLBACKS, Pools
from lucy.store import keys
from lucy.store.table import Table
from lucy.telemetry import log_failure

CACHED_SECONDS = 900


def load(table: Table) -> Pools:
    item = table.get(keys.POOLS)
    return json.loads(item["pools"]) if item else {}


def save(table: Table, pools: Pools) -> None:
    table.put(keys.POOLS, {"pools": json.dumps(pools)})


class PoolCache:
    """Kept for the container's life, so that a greeting costs no read."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._pools = FALLBACKS
        self._stale_at = 0.0

    def get(self) -> Pools:
        now = self._table.clock.now()
        if now >= self._stale_at:
            self._stale_at = now + CACHED_SECONDS
            try:
                self._pools = load(self._table)
            except (BotoCoreError, ClientError) as error:
                log_failure("Could not read the pools; the last ones serve", error)
        return self._pools
