"""Every six hours: write the pools afresh."""

from lucy.config import Settings
from lucy.llm import Model, Request
from lucy.pipeline.answers import json_object
from lucy.pipeline.fresh_lines import pool_request, read_pools
from lucy.store import pools
from lucy.store.table import Table
from lucy.telemetry import logger


def refresh_pools(settings: Settings, table: Table, model: Model, deadline: float) -> None:
    completion = model.complete(Request("utility", pool_request(), max_tokens=8_000), deadline)
    fresh = read_pools(json_object(completion.text), settings.secrets)
    logger.info("Pools refreshed", categories=len(fresh))
    if fresh:
        pools.save(table, {**pools.load(table), **fresh})
