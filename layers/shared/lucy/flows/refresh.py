"""Every six hours: write the pools afresh."""

from lucy.agent.budget import Budget
from lucy.llm import Request
from lucy.pipeline.answers import json_object
from lucy.pipeline.fresh_lines import pool_request, read_pools
from lucy.store import pools
from lucy.telemetry import logger


def refresh_pools(budget: Budget, deadline: float) -> None:
    completion = budget.complete(Request("utility", pool_request(), max_tokens=8_000), deadline)
    fresh = read_pools(json_object(completion.text), budget.settings.secrets)
    logger.info("Pools refreshed", categories=len(fresh))
    if fresh:
        pools.save(budget.table, {**pools.load(budget.table), **fresh})
