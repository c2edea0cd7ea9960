"""Tagging the recent DMs of those who have opted in."""

from lucy import parallel
from lucy.budget import Budget, side_call
from lucy.pipeline.answers import json_object
from lucy.slack.client import SlackFailed
from lucy.slack.people import Directory
from lucy.store import feedback, trends
from lucy.tone.trends import read_affect

MATERIAL_CHARACTERS = 12_000
CALL_SECONDS = 20


def tag_conversations(budget: Budget, people: Directory, deadline: float) -> None:
    table = budget.table

    def tag(user: str, read_to: str) -> None:
        if table.clock.now() + CALL_SECONDS > deadline:
            return
        try:
            exchanges = feedback.exchanges_after(table, people.dm(user), read_to)
        except SlackFailed:
            return
        said = "\n".join(
            exchange.text
            for exchange in exchanges
            if exchange.user == user and not exchange.is_scheduled
        )
        if not said:
            return
        # The workspace pays, so that no report of one person's spending shows who has opted in.
        answer = side_call(budget, None, "affect", said[-MATERIAL_CHARACTERS:], CALL_SECONDS)
        if affect := read_affect(json_object(answer), table.clock.now()):
            trends.add(table, user, affect, (read_to, exchanges[-1].request_ts))

    if budget.settings.has_trends:
        # Those who have waited longest go first, in case the time runs out.
        waiting = sorted(trends.everyone(table).items(), key=lambda each: each[1])
        parallel.each(lambda each: tag(*each), waiting)
