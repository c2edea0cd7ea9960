"""A card in Slack: showing it in the thread and to its approvers, and taking its buttons off."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from lucy.agent import card_expiry, posts, question_posts
from lucy.agent.approvals import REASONS
from lucy.conversation import Json, NewFile
from lucy.pipeline.actions import render
from lucy.pipeline.mrkdwn import inert
from lucy.provenance import OURS
from lucy.question import Question
from lucy.services import Services
from lucy.session.records import Asked, Decided, Ended, Posted
from lucy.session.session import TaskLog
from lucy.session.tasks import Task
from lucy.slack.cards import ALLOW, REFER, Card
from lucy.slack.client import Refused
from lucy.slack.delivery import Post
from lucy.slack.proposals import Proposal
from lucy.store import under_way
from lucy.telemetry import log_failure
from lucy.text.english import listed

ALLOWED = " They've allowed this for the rest of the thread."
MAY_BE_DOUBLE = "An earlier try may have gone through."
TO_BE_REFERRED = (
    "It also needs the approval of {approvers}. I'd send them what is below, and nothing else "
    "of this conversation."
)


def show(services: Services, log: TaskLog, asked: Asked) -> Posted:
    """Raise `Refused` if the card cannot be shown whole."""
    ts = log.task.posted.get(asked.card) or _first_show(services, log, asked)
    if not asked.is_live:
        card_expiry.arm(services.scheduler, log, asked)
    under_way.begin(services.table, log.task.request)  # It must outlast any number of cards.
    return Posted(asked.card, ts)


def _first_show(services: Services, log: TaskLog, asked: Asked) -> str:
    card, post = _card(log.task, asked), replace(posts.named(log, ""), key=asked.card)
    if asked.question:
        return _ask(services, log, asked, asked.question, post)
    if asked.is_referred:
        reached = [each for each in asked.approvers if _refer(services, log, asked, each)]
        if not reached:
            raise Refused("no_approver_reached")
        text = "I've asked for approval to {do}."
        blocks = card.while_referred(_named(services, reached))
    else:
        _attach(services, log, card, post)
        text, blocks = "I need your OK to {do}.", _for_the_asker(services, card, asked)
    post = replace(post, text=_about(text, asked), kind="card", blocks=blocks, is_exact=True)
    return services.delivery.post_once(post, log.fence)


def _ask(services: Services, log: TaskLog, asked: Asked, question: Question, post: Post) -> str:
    request = log.task.request
    shown, key = (
        question_posts.prepare(services, request, asked, question),
        f"{asked.card}/{request.user}",
    )
    if shown.privately and key not in log.task.posted:
        link = replace(_in_their_dm(services, log, key), text=shown.text, blocks=shown.privately)
        # A link of hers alone must not count as others' words in the DM's next thread.
        link = link if question.prompts else replace(link, origin=OURS)
        log.append(Posted(key, services.delivery.post_once(link, log.fence)))
    post = replace(post, text=shown.text, kind="card", blocks=shown.here, is_exact=True)
    return services.delivery.post_once(post, log.fence)


def _for_the_asker(services: Services, card: Card, asked: Asked) -> list[Json]:
    if not asked.approvers:
        yes = ("Approve", ALLOW) if asked.offers else ("Approve",)
        return card.for_the_asker(" ".join(asked.reasons), *yes)
    whose = ("one of " if asked.approvers[1:] else "") + _named(services, asked.approvers)
    why = " ".join((*asked.reasons, TO_BE_REFERRED.format(approvers=whose)))
    return card.for_the_asker(why, REFER)


def _named(services: Services, users: Sequence[str]) -> str:
    """By name, since a mention would invite them to the conversation."""
    names = services.people.names(users)
    return listed([inert(names[each]) for each in users])


def _refer(services: Services, log: TaskLog, asked: Asked, approver: str) -> bool:
    """Put the card in an approver's DM, and return whether it is there."""
    card, key = _card(log.task, asked), f"{asked.card}/{approver}"
    if key in log.task.posted:
        return True
    is_in_doubt = REASONS["in doubt"] in asked.reasons
    blocks = card.for_an_approver(approver, MAY_BE_DOUBLE if is_in_doubt else "")
    text = _about("I need your approval to {do}.", asked)
    try:
        post = replace(_in_their_dm(services, log, key), text=text, blocks=blocks)
        _attach(services, log, card, post)
        log.append(Posted(key, services.delivery.post_once(post, log.fence)))
    except Refused as refusal:
        log_failure("An approver could not be asked", refusal)
        return False
    return True


def _attach(services: Services, log: TaskLog, card: Card, post: Post) -> None:
    """A call that is too long for a card is alone on it."""
    if (proposal := card.proposals[0]).is_attached:
        task, _, number = card.name.split("/")
        file = NewFile(f"call-{task.replace('.', '')}-{number}.txt", proposal.whole.encode())
        key = post.key.replace("/card/", "/file/card/")
        upload = services.delivery.upload(replace(post, key=key), file, log.fence)
        if not upload.id:
            raise Refused(upload.error)


def unsettled(log: TaskLog) -> list[tuple[Asked, Post]]:
    """The posts that still have buttons, of cards whose fate is known."""
    cards = {each.card: each for each in log.task.all(Asked)}
    over = [each for each in cards.values() if not _is_live(log.task, each)]
    found = ((asked, post) for post in posts.unsettled(log, "card") for asked in over)
    return [(asked, post) for asked, post in found if f"{post.key}/".startswith(f"{asked.card}/")]


def _is_live(task: Task, asked: Asked) -> bool:
    """Approvers do not see the receipt, so their card waits to tell them whether its calls ran."""
    if asked in (task.card, task.held):
        return True
    if not (asked.is_referred and asked.calls[0] in task.approved):
        return False
    is_pending = asked.calls[0] not in task.results and not task.last(Ended)
    return is_pending and asked == [each for each in task.all(Asked) if each.calls][-1]


def settle(services: Services, log: TaskLog) -> None:
    for asked, post in unsettled(log):
        note = _verdict(services, log.task, asked)
        try:
            there = post if post.key == asked.card else _in_their_dm(services, log, post.key)
        except Refused:  # The approver has left, say.
            log.append(Posted(post.key, "", is_settled=True))
            continue
        blocks = _card(log.task, asked).settled(note)
        settled = replace(there, kind="card", text=note, blocks=blocks, is_exact=True)
        settled = replace(settled, origin=OURS) if asked.question else settled
        posts.settle(services.delivery, log, settled, partial(services.delivery.edit, settled))
        if post.key == asked.card:
            card_expiry.disarm(services.scheduler, log, asked.card)


def _verdict(services: Services, task: Task, asked: Asked) -> str:
    decided = next((d for d in reversed(task.all(Decided)) if d.card == asked.card), None)
    if asked.question:
        return question_posts.close(services, task.request, asked, asked.question, decided)
    by = f"<@{(decided and decided.by) or task.request.user}>"
    has_started = task.has_started(task.calls[asked.calls[0]])
    match decided:
        case Decided(verdict="approved") if asked.is_referred and not has_started:
            return f"{by} pressed Approve, but things had changed, so this did not start."
        case Decided(verdict="approved", allows=allows):
            return services.line("hitl_approved", user=by) + (ALLOWED if allows else "")
        case Decided(verdict="agreed"):
            return f"Sent for approval by {by}."
        case Decided(verdict="cancelled") if decided.by not in ("", task.request.user):
            return f"Declined by {by}. Nothing here was run."
        case Decided(verdict="cancelled" | "expired" | "outdated" as verdict):
            return f"{verdict.capitalize()}. Nothing here was run."
    return "Withdrawn. Nothing here was run."


def _in_their_dm(services: Services, log: TaskLog, key: str) -> Post:
    """A post for one person, whose key ends in their id. It carries none of the thread's tags."""
    dm = services.people.top_of_dm(log.session.thread.team, key.rpartition("/")[2])
    return Post(dm, key, "", after=log.task.id, kind="card", is_exact=True)


def _about(template: str, asked: Asked) -> str:
    return render(template, asked.wordings[0], asked.wordings.count(asked.wordings[0]))


def _card(task: Task, asked: Asked) -> Card:
    calls = zip(asked.wordings, asked.shown, strict=True)
    proposals = [Proposal(wording, shown, asked.names) for wording, shown in calls]
    return Card(task.request, asked.card, proposals, asked.deadline)
