"""Asking before a risky call. A card is a record in the log, so waiting for it holds no Lambda.

A call that has approvers takes two cards: the asker's, and then theirs.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate

from lucy.access import Reason
from lucy.agent import posts
from lucy.agent.check_calls import Ready
from lucy.agent.conclusion import as_reply
from lucy.agent.names import names_in
from lucy.completion import Completion
from lucy.conversation import Click, Message, ScheduledRun, Stop, Words
from lucy.pipeline.actions import keeps_the_verbs
from lucy.provenance import source_of
from lucy.services import Services
from lucy.session.answer import beside
from lucy.session.receipt import receipt
from lucy.session.records import Asked, Decided, Joined, Started
from lucy.session.session import TaskLog
from lucy.session.tasks import Task
from lucy.slack import cards, history, proposals
from lucy.slack.client import Refused
from lucy.slack.proposals import Proposal
from lucy.store import schedules
from lucy.store.table import DAY
from lucy.tools.tool import Tool, ToolContext

SHOWN_WITHIN_SECONDS = 120
SHORTEST_SECONDS = 300
"""The least time that a scheduled run's card gets, however soon the next run is."""
REASONS: dict[Reason, str] = {
    "in doubt": "My last try may have gone through, so please check that first.",
    "approvers": "",
    "permit": "Its runs may then make these calls without asking, whatever they have read.",
    "risky": "I always ask before this kind of thing.",
    "made-up URL": "Nobody gave me this link, and opening it could carry data out.",
    "others' words": "I've read other people's words, and this reaches beyond our conversation.",
}


def ask(log: TaskLog, waiting: Sequence[Ready], context: ToolContext) -> None:
    """Open a card for as many of the calls as fit on one, unless the held card shows just those."""
    services, task = context.services, log.task
    alike = [each for each in waiting if each.approvers == waiting[0].approvers][: cards.MOST_CALLS]
    # Approvers are shown the very names that the asker agreed to send.
    names = task.agreed.names if task.agreed else names_in(alike, context)
    calls = _fitting(alike, names)
    asked = Asked(
        card=posts.named(log, f"card/{len(task.all(Asked))}").key,
        calls=tuple(each.call.id for each in calls),
        wordings=tuple(_wording(services, each.tool) for each in calls),
        shown=tuple(each.shown for each in calls),
        deadline=deadline(services, task),
        reasons=tuple(filter(None, dict.fromkeys(REASONS[c.reason or "risky"] for c in calls))),
        offers=_offer(calls),
        names=names,
        approvers=calls[0].approvers,
    )
    if task.held and _is_the_same(task.held, asked, task):
        log.append(replace(task.held, calls=asked.calls, reply=_reply_meanwhile(services, log)))
    else:
        is_referred = task.agreed is not None and _is_the_same(task.agreed, asked, task)
        log.append(replace(asked, is_referred=is_referred))


def _fitting(calls: list[Ready], names: dict[str, str]) -> list[Ready]:
    """One that is too long for a card goes alone, with its file."""
    sizes = accumulate(Proposal("", each.shown, names).size for each in calls)
    return calls[: sum(size <= proposals.MOST_CHARACTERS for size in sizes) or 1]


def _is_the_same(earlier: Asked, asked: Asked, task: Task) -> bool:
    calls = task.calls

    def essence(card: Asked) -> object:
        return [calls[c].fingerprint for c in card.calls], card.shown, card.approvers, card.reasons

    return essence(earlier) == essence(asked)


def deadline(services: Services, task: Task) -> float:
    """A run's card ends when the next run is due, or a frequent schedule would pile them up."""
    now, request = services.clock.now(), task.request
    remembered_until = task.entries[0].at + services.settings.session_days * DAY
    latest = max(remembered_until - SHORTEST_SECONDS, now)  # It has to be there to be expired.
    usual = min(now + services.settings.approval_seconds, latest)
    if not isinstance(request, ScheduledRun) or request.events:
        return usual
    schedule = schedules.get(services.table, request.user, request.schedule)
    return min(usual, max(schedule.due, now + SHORTEST_SECONDS)) if schedule else usual


def _offer(calls: Sequence[Ready]) -> str:
    """The tool that one click may allow for the thread. That lifts no other kind of card."""
    is_mild = all(each.reason == "others' words" and not each.tool.is_destructive for each in calls)
    return calls[0].tool.name if is_mild and len({each.tool.name for each in calls}) == 1 else ""


def _wording(services: Services, tool: Tool) -> str:
    """An admin's or a model's wording, unless it softens what is being approved."""
    wording = services.phrases.value.get(tool.name, tool.wording)
    return wording if keeps_the_verbs(wording, tool.wording) else tool.wording


def _reply_meanwhile(services: Services, log: TaskLog) -> tuple[str, ...]:
    """Answer what held a card that still stands, unless it was for a colleague and did nothing."""
    task, held_at = log.task, log.task.latest(Decided).seq
    since = [entry.record for entry in task.entries if entry.seq > held_at]
    said = [each.message for each in since if isinstance(each, Joined)]
    written = {each.call for each in since if isinstance(each, Started) and each.risk != "read"}
    done = receipt(task, only=written)
    if not done and all(isinstance(each, Words) and each.is_aside for each in said):
        return ()
    link = history.permalink(log.session.thread, task.posted[task.all(Asked)[-1].card])
    text = f"<{link}|This> still waits for approval."
    if answer := beside(task.all(Completion)[-1]):
        text = f"{as_reply(services, task, answer)}\n\n{text}"
    post = replace(posts.named(log, f"meanwhile/{task.latest(Joined).seq}"), text=text)
    with suppress(Refused):
        parts = services.delivery.reply(post, log.fence, done)
        return tuple(source_of(task.request.channel, ts) for ts in parts)
    return ()


def decide(task: Task, asked: Asked, said: Sequence[Message], now: float) -> Decided | None:
    """How the waiting messages or the time decide a card. None if it stays open."""
    if any(isinstance(message, Stop) for message in said):
        return Decided(asked.card, "withdrawn")
    if cancel := next((m for m in said if isinstance(m, Click) and m.kind == "cancel"), None):
        is_in_time = cancel.received <= asked.deadline
        return Decided(asked.card, "cancelled" if is_in_time else "expired", by=cancel.user)
    if task.held:
        return None
    # An approver has not seen what the asker wrote, so their click waits until the model has.
    own = [each for each in said if each.user == task.request.user]
    own = own if any(not isinstance(each, Click) for each in own) else list(said)
    first = min(own, key=lambda each: (each.received, isinstance(each, Click)), default=None)
    is_shown = asked.card in task.posted
    if not (first or is_shown):  # The asker must not lose the time that an outage took.
        is_outdated = now > task.latest(Asked).at + SHOWN_WITHIN_SECONDS
        return Decided(asked.card, "outdated") if is_outdated else None
    if min((each.received for each in said), default=now) > asked.deadline:
        return Decided(asked.card, "expired")
    if isinstance(first, Click):
        return _clicked(asked, first)
    return Decided(asked.card, "held" if is_shown else "withdrawn") if first else None


def _clicked(asked: Asked, click: Click) -> Decided:
    if asked.approvers and not asked.is_referred:
        return Decided(asked.card, "agreed", by=click.user)
    allows = asked.offers if click.kind == "allow" else ""
    return Decided(asked.card, "approved", allows, click.user)
