"""Every six hours: phrase unread tool names, tag recent DMs, and write the pools afresh."""

from lucy.budget import Budget, side_call
from lucy.dialogue import Said
from lucy.flows.affect import tag_conversations
from lucy.llm import ModelRequest
from lucy.pipeline.actions import is_a_wording
from lucy.pipeline.answers import json_object
from lucy.pipeline.fresh_lines import pool_request, read_pools
from lucy.slack.people import Directory
from lucy.store import phrases, pools
from lucy.telemetry import logger

MOST_PHRASES = 50
POOLS_SECONDS = 120


def refresh(budget: Budget, people: Directory, deadline: float) -> None:
    phrase_unread_tools(budget)
    tag_conversations(budget, people, deadline - POOLS_SECONDS)
    refresh_pools(budget, deadline)


def refresh_pools(budget: Budget, deadline: float) -> None:
    system, wanted = pool_request()
    completion = budget.complete(ModelRequest("utility", system, [Said(wanted)], 8_000), deadline)
    fresh = read_pools(json_object(completion.text), budget.settings.secrets)
    logger.info("Pools refreshed", categories=len(fresh))
    if fresh:
        pools.save(budget.table, {**pools.load(budget.table), **fresh})


def phrase_unread_tools(budget: Budget) -> None:
    unread = [each.tool for each in phrases.every(budget.table) if each.source == "unread"]
    if unread:
        asked = unread[:MOST_PHRASES]
        answer = json_object(side_call(budget, None, "phrases", "\n".join(asked), seconds=60))
        for tool in asked:
            if isinstance(wording := answer.get(tool), str) and is_a_wording(wording):
                phrases.reword(budget.table, tool, wording, "model")
