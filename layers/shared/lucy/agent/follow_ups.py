"""What has reached the inbox since the last step: more to do, a click, a stop or a ready reply."""

from functools import partial
from itertools import takewhile

from lucy import parallel
from lucy.agent import approvals, detour
from lucy.agent.choose_tone import follow_up_tone
from lucy.agent.open_task import admit
from lucy.agent.scheduled_runs import note_run
from lucy.conversation import (
    Click,
    Message,
    Request,
    ScheduledRun,
    Stop,
    Words,
    has_ready_reply,
    needs_a_task,
)
from lucy.services import Services
from lucy.session.lease import Lease
from lucy.session.records import Decided, Ended, Joined
from lucy.session.reports import findings
from lucy.session.session import TaskLog
from lucy.session.tasks import Task
from lucy.slack.client import Refused
from lucy.slack.delivery import Fence, ready_post
from lucy.store import inbox
from lucy.telemetry import log_failure
from lucy.tools.files import read_attachments

NOW_SHARED = "People from outside have joined this channel since you asked, so I haven't run that."
TRIAGE_POST_SECONDS = 8
"""How long a post that triage stopped waiting for is given to show up."""


def hear_follow_ups(services: Services, log: TaskLog, chores: parallel.Chores) -> None:
    """Move the asker's waiting messages into the log, ending the task if they call for that."""
    task, said = log.task, _waiting(services, log, chores)
    stop = next((message for message in said if isinstance(message, Stop)), None)
    # What follows a stop is a new request, and may have a stop of its own.
    if stop:
        said = list(takewhile(lambda each: not needs_a_task(each) or each.ts < stop.ts, said))

    if (card := task.card) and (
        verdict := approvals.verdict(task, card, said, services.clock.now())
    ):
        log.append(Decided(card.card, verdict))
    ended = _stopped(services, task) if stop else _declined(services, task)
    if ended and not stop:
        said = [message for message in said if isinstance(message, Click)]
    for added in filter(needs_a_task, said):
        # A stop does not wait for downloads.
        files = added.files if isinstance(added, Words) and not ended else ()
        attachments = read_attachments(files, services.settings)
        log.append(Joined(added, attachments, follow_up_tone(services, added)))
    if ended:
        log.append(ended)
    for message in said:
        inbox.finish(services.table, message)


def _waiting(services: Services, log: TaskLog, chores: parallel.Chores) -> list[Message]:
    """The messages for this task. Ready replies and twins are dealt with on the way."""
    said: list[Message] = []
    for message in log.session.waiting():
        if has_ready_reply(message):  # A status answer is no use once the task is over.
            post_ready_reply(services, log.session.lease, message)
        elif log.session.tasks.has_heard(message.ts):
            chores.start(partial(inbox.finish, services.table, message))
        elif log.task.is_for_it(message):
            said.append(message)
    return said


def _stopped(services: Services, task: Task) -> Ended:
    has_acted = any(map(task.has_started, task.calls.values()))
    opening = services.line("task_cancelled") + ("" if has_acted else " I hadn't changed anything.")
    found = findings(task)
    paragraphs = (opening, found and f"What I had found:\n{found}", "What I had done:" * has_acted)
    return Ended("stopped", "\n\n".join(filter(None, paragraphs)))


def _declined(services: Services, task: Task) -> Ended | None:
    """The task's end, if its last card was decided in a way that calls for that."""
    has_just_been_answered = isinstance(task.entries[-1].record, Decided)
    match task.last(Decided):
        case Decided(verdict="cancelled"):
            return Ended("stopped", services.line("hitl_cancelled", user=f"<@{task.request.user}>"))
        case Decided(verdict="expired"):
            return Ended("expired", services.line("hitl_expired"))
        case Decided() if has_just_been_answered and _outsiders_have_joined(services, task):
            return Ended("failed", NOW_SHARED)
    return None


def _outsiders_have_joined(services: Services, task: Task) -> bool:
    """Whether the channel was shared while a card waited. Access was fixed before that."""
    was_inside = not task.request.is_dm and task.opened.access.includes("workspace")
    return was_inside and services.people.place(task.request.channel) == "shared"


def post_ready_reply(services: Services, lease: Lease, message: Request) -> None:
    try:
        if admit(services, message):
            _post_unless_there(services, lease, message)
            note_run(services, message)
    except Refused as refusal:
        log_failure("Slack refused an instant reply", refusal)
        if isinstance(message, ScheduledRun):
            detour.tell_asker(services, ready_post(message), message, refusal, _fence(lease))
            note_run(services, message, trouble=detour.trouble(refusal.code))
    inbox.finish(services.table, message)


def _fence(lease: Lease) -> Fence:
    """A ready reply has no record in the log, so it is always looked for first."""

    def fence(_key: str) -> bool:
        lease.check()
        return True

    return fence


def _post_unless_there(services: Services, lease: Lease, message: Request) -> None:
    post = ready_post(message)
    is_from_triage = isinstance(message, Words)
    while is_from_triage and services.clock.now() < message.received + TRIAGE_POST_SECONDS:
        if services.delivery.find(post):
            return
        services.clock.sleep(1)
    services.delivery.post_once(post, _fence(lease))
