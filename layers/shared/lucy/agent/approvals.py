"""Asking before a risky call. A card is a row in the log, so waiting for it holds no Lambda."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate

from lucy.agent.shift import Run
from lucy.conversation import Click, Message, Stop
from lucy.pipeline.actions import render
from lucy.session.records import Asked, Decided, Posted, Verdict
from lucy.slack import cards

_NOT_RUN = {
    "cancelled": "Cancelled. Nothing here was run.",
    "expired": "Expired. Nothing here was run.",
    "withdrawn": "Withdrawn. Nothing here was run.",
}


def ask(run: Run, wanted: Mapping[str, cards.Proposal]) -> None:
    """Open a card for as many of the calls, given by id, as fit on one."""
    sizes = accumulate(len(proposal.exact) for proposal in wanted.values())
    calls = tuple(wanted)[
        : min(cards.MOST_CALLS, sum(size <= cards.MOST_CHARACTERS for size in sizes))
    ]
    card = run.posts.named(f"card/{len(run.task.all(Asked))}").key
    deadline = run.services.clock.now() + run.settings.approval_seconds
    wordings = tuple(wanted[call].wording for call in calls)
    run.record(
        Asked(card, calls, wordings, tuple(wanted[call].arguments for call in calls), deadline)
    )


def show(run: Run, asked: Asked) -> Posted:
    post = replace(
        run.posts.named(""),
        key=asked.card,
        kind="card",
        text=render(
            "I need your OK to {do}.", asked.wordings[0], asked.wordings.count(asked.wordings[0])
        ),
        blocks=cards.asking(run.task.request, asked.card, _proposals(asked), asked.deadline),
    )
    return run.posts.make(post, run.services.delivery)


def verdict(asked: Asked, said: Sequence[Message], now: float) -> Verdict | None:
    """What the asker's waiting messages, and the time, make of an open card."""
    if any(isinstance(message, Stop) for message in said):
        return "withdrawn"
    relevant = [each for each in said if not isinstance(each, Click) or each.card == asked.card]
    first = min(relevant, key=lambda each: (each.received, isinstance(each, Click)), default=None)
    if (first.received if first else now) > asked.deadline:
        return "expired"
    if isinstance(first, Click):
        return "approved" if first.kind == "approve" else "cancelled"
    return "withdrawn" if first else None


def settle(run: Run) -> None:
    """Take the buttons off each card that is no longer open."""
    verdicts = {decided.card: decided.verdict for decided in run.task.all(Decided)}
    asked = {each.card: each for each in run.task.all(Asked) if each != run.task.card}
    for post in run.posts.unsettled("card"):
        if post.key in asked:
            note = _NOT_RUN.get(verdicts.get(post.key, "withdrawn"))
            note = note or run.services.line("hitl_approved", user=f"<@{run.asker}>")
            blocks = cards.settled(_proposals(asked[post.key]), note)
            post = replace(post, kind="card", text=note, blocks=blocks)
            run.posts.settle(post, partial(run.services.delivery.edit, post))


def _proposals(asked: Asked) -> list[cards.Proposal]:
    return list(map(cards.Proposal, asked.wordings, asked.shown))
