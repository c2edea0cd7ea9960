"""Asking before a risky call. A card is a record in the log, so waiting for it holds no Lambda."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate

from lucy.access import Reason
from lucy.agent import card_expiry, posts
from lucy.agent.check_calls import Ready
from lucy.conversation import Click, Message, Stop
from lucy.pipeline.actions import keeps_the_verbs, render
from lucy.services import Services
from lucy.session.records import Asked, Decided, Posted, Verdict
from lucy.session.session import TaskLog
from lucy.session.tasks import Task
from lucy.slack import cards
from lucy.tools.tool import Tool

SHOWN_WITHIN_SECONDS = 120
ALLOWED = " They've allowed this for the rest of the thread."
REASONS: dict[Reason, str] = {
    "in doubt": "My last try may have gone through, so please check that first.",
    "risky": "I always ask before this kind of thing.",
    "made-up URL": "Nobody gave me this link, and opening it could carry data out.",
    "others' words": "I've read other people's words, and this reaches beyond our conversation.",
}
_NOT_RUN = {
    "cancelled": "Cancelled. Nothing here was run.",
    "expired": "Expired. Nothing here was run.",
    "withdrawn": "Withdrawn. Nothing here was run.",
    "outdated": "Outdated. Nothing here was run.",
}


def ask(services: Services, log: TaskLog, waiting: Sequence[Ready]) -> None:
    """Open a card for as many of the calls as fit on one."""
    sizes = accumulate(len(cards.Proposal("", each.shown).exact) for each in waiting)
    fitting = waiting[: min(cards.MOST_CALLS, sum(size <= cards.MOST_CHARACTERS for size in sizes))]
    log.append(
        Asked(
            card=posts.named(log, f"card/{len(log.task.all(Asked))}").key,
            calls=tuple(each.call.id for each in fitting),
            wordings=tuple(_wording(services, each.tool) for each in fitting),
            shown=tuple(each.shown for each in fitting),
            deadline=services.clock.now() + services.settings.approval_seconds,
            reasons=tuple(dict.fromkeys(REASONS[each.reason or "risky"] for each in fitting)),
            offers=_offer(fitting),
        )
    )


def _offer(calls: Sequence[Ready]) -> str:
    """The tool that one click may allow for the thread. That lifts no other kind of card."""
    is_mild = all(each.reason == "others' words" and not each.tool.is_destructive for each in calls)
    return calls[0].tool.name if is_mild and len({each.tool.name for each in calls}) == 1 else ""


def _wording(services: Services, tool: Tool) -> str:
    """An admin's or a model's wording, unless it softens what is being approved."""
    wording = services.phrases.value.get(tool.name, tool.wording)
    return wording if keeps_the_verbs(wording, tool.wording) else tool.wording


def show(services: Services, log: TaskLog, asked: Asked) -> Posted:
    first = asked.wordings[0]
    text = render("I need your OK to {do}.", first, asked.wordings.count(first))
    blocks = cards.asking(
        log.task.request,
        asked.card,
        _proposals(asked),
        " ".join(asked.reasons),
        asked.deadline,
        may_allow=bool(asked.offers),
    )
    post = replace(posts.named(log, ""), key=asked.card, text=text, kind="card")
    post = replace(post, blocks=blocks, is_exact=True)
    posted = Posted(post.key, services.delivery.post_once(post, log.fence))
    card_expiry.arm(services.scheduler, log, asked)
    return posted


def decide(task: Task, asked: Asked, said: Sequence[Message], now: float) -> Decided | None:
    """How the asker's waiting messages or the time decide a card. None if it stays open."""
    if any(isinstance(message, Stop) for message in said):
        return Decided(asked.card, "withdrawn")
    relevant = [each for each in said if not isinstance(each, Click) or each.card == asked.card]
    first = min(relevant, key=lambda each: (each.received, isinstance(each, Click)), default=None)
    is_shown = any(posted.key == asked.card for posted in task.all(Posted))
    if not (first or is_shown):  # The asker must not lose the time that an outage took.
        is_outdated = now > task.latest(Asked).at + SHOWN_WITHIN_SECONDS
        return Decided(asked.card, "outdated") if is_outdated else None
    if (first.received if first else now) > asked.deadline:
        return Decided(asked.card, "expired")
    if isinstance(first, Click):
        verdict: Verdict = "cancelled" if first.kind == "cancel" else "approved"
        return Decided(asked.card, verdict, asked.offers if first.kind == "allow" else "")
    return Decided(asked.card, "withdrawn") if first else None


def settle(services: Services, log: TaskLog) -> None:
    """Take the buttons off each card that is no longer open."""
    verdicts = {decided.card: decided.verdict for decided in log.task.all(Decided)}
    allowing = {decided.card for decided in log.task.all(Decided) if decided.allows}
    asked = {each.card: each for each in log.task.all(Asked) if each != log.task.card}
    for post in posts.unsettled(log, "card"):
        if post.key in asked:
            note = _NOT_RUN.get(verdicts.get(post.key, "withdrawn"))
            note = note or services.line("hitl_approved", user=f"<@{log.task.request.user}>")
            note += ALLOWED if post.key in allowing else ""
            blocks = cards.settled(_proposals(asked[post.key]), note)
            post = replace(post, kind="card", text=note, blocks=blocks, is_exact=True)
            posts.settle(services.delivery, log, post, partial(services.delivery.edit, post))
            card_expiry.disarm(services.scheduler, log, post.key)


def _proposals(asked: Asked) -> list[cards.Proposal]:
    return list(map(cards.Proposal, asked.wordings, asked.shown))
