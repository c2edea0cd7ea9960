"""Slack keeps no order among events, so a follow-up can reach triage before its mention.

Where the stored floor may not tell who had it, the thread itself is read.
"""

from itertools import takewhile

from lucy.conversation import Words, asked_at
from lucy.pipeline.addressing import Floor, continues, mentions_lucy, own_words
from lucy.pipeline.edge_cases import is_task_cancellation
from lucy.slack import events, history
from lucy.slack.client import Slack

LATE_SECONDS = 2
"""Who looks in the thread: a reply this soon after its root, or a mention later than this."""


def may_be_ahead(message: Words, floor: Floor | None) -> bool:
    """Whether its mention may be still on the way, or already replaced by a later one."""
    if floor:
        return message.ts < floor.since
    if is_task_cancellation(own_words(message)):  # There is nothing to stop yet.
        return False
    return float(message.ts) <= float(message.thread_ts) + LATE_SECONDS


def is_late(mention: Words, now: float) -> bool:
    """Whether a top-level mention came late. For one in a thread, a worker does the looking."""
    return mention.is_top_level and now > float(asked_at(mention)) + LATE_SECONDS


def had_the_floor(slack: Slack, message: Words) -> bool:
    floor = None
    for said in takewhile(lambda each: each.ts < message.ts, _thread(slack, message)):
        if mentions_lucy(said):
            floor = Floor(said.user, said.ts)
        elif floor and not continues(floor, said):
            floor = None
    return floor is not None and continues(floor, message)


def follow_ups(slack: Slack, mention: Words) -> list[Words]:
    floor = Floor(mention.user, asked_at(mention))
    later = (each for each in _thread(slack, mention) if each.ts > floor.since)
    return list(takewhile(lambda each: continues(floor, each) and not mentions_lucy(each), later))


def _thread(slack: Slack, message: Words) -> list[Words]:
    found = history.replies(slack, message.thread, "")
    said = (each for each in found if events.is_said_by_a_person(each, message.user))
    return [events.follow_up(message, each) for each in said]
