"""Asking before a risky call. A card is a record in the log, so waiting for it holds no Lambda."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate

from lucy.agent import posts
from lucy.conversation import Click, Message, Stop
from lucy.pipeline.actions import render
from lucy.services import Services
from lucy.session.records import Asked, Decided, Posted, Verdict
from lucy.session.session import TaskLog
from lucy.slack import cards
from lucy.slack.delivery import Delivery, Post

_NOT_RUN = {
    "cancelled": "Cancelled. Nothing here was run.",
    "expired": "Expired. Nothing here was run.",
    "withdrawn": "Withdrawn. Nothing here was run.",
}


def ask(log: TaskLog, wanted: Mapping[str, cards.Proposal], deadline: float) -> None:
    """Open a card for as many of the calls, given by id, as fit on one."""
    sizes = accumulate(len(proposal.exact) for proposal in wanted.values())
    fitting = sum(size <= cards.MOST_CHARACTERS for size in sizes)
    calls = tuple(wanted)[: min(cards.MOST_CALLS, fitting)]
    card = posts.named(log, f"card/{len(log.task.all(Asked))}").key
    wordings = tuple(wanted[call].wording for call in calls)
    shown = tuple(wanted[call].arguments for call in calls)
    log.append(Asked(card, calls, wordings, shown, deadline))


def show(delivery: Delivery, log: TaskLog, asked: Asked) -> Posted:
    first = asked.wordings[0]
    text = render("I need your OK to {do}.", first, asked.wordings.count(first))
    blocks = cards.asking(log.task.request, asked.card, _proposals(asked), asked.deadline)
    post = Post(log.session.thread, asked.card, text, log.task.id, kind="card", blocks=blocks)
    return Posted(post.key, delivery.post_once(post, log.fence))


def verdict(asked: Asked, said: Sequence[Message], now: float) -> Verdict | None:
    """How the asker's waiting messages or the time decide a card. None if it stays open."""
    if any(isinstance(message, Stop) for message in said):
        return "withdrawn"
    relevant = [each for each in said if not isinstance(each, Click) or each.card == asked.card]
    first = min(relevant, key=lambda each: (each.received, isinstance(each, Click)), default=None)
    if (first.received if first else now) > asked.deadline:
        return "expired"
    if isinstance(first, Click):
        return "approved" if first.kind == "approve" else "cancelled"
    return "withdrawn" if first else None


def settle(services: Services, log: TaskLog) -> None:
    """Take the buttons off each card that is no longer open."""
    verdicts = {decided.card: decided.verdict for decided in log.task.all(Decided)}
    asked = {each.card: each for each in log.task.all(Asked) if each != log.task.card}
    for post in posts.unsettled(log, "card"):
        if post.key in asked:
            note = _NOT_RUN.get(verdicts.get(post.key, "withdrawn"))
            note = note or services.line("hitl_approved", user=f"<@{log.task.request.user}>")
            blocks = cards.settled(_proposals(asked[post.key]), note)
            post = replace(post, kind="card", text=note, blocks=blocks)
            posts.settle(services.delivery, log, post, partial(services.delivery.edit, post))


def _proposals(asked: Asked) -> list[cards.Proposal]:
    return list(map(cards.Proposal, asked.wordings, asked.shown))
