"""What has reached the inbox since the last step: more to do, a click, a stop or a ready reply."""

from functools import partial
from itertools import takewhile

from lucy import parallel
from lucy.agent import approvals, detour
from lucy.agent.choose_tone import follow_up_tone
from lucy.agent.open_task import admit, of_message
from lucy.agent.scheduled_runs import note_run
from lucy.conversation import (
    Click,
    JobResult,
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
from lucy.store import inbox, rosters, under_way
from lucy.telemetry import log_failure
from lucy.tools.files import read_attachments

NOW_SHARED = (
    "A guest or someone from outside has joined this channel since you asked, so I've stopped. "
    "Ask me in a DM, and I'll answer there."
)
HELD = "You wrote while this was running, so I've held back the rest of this run."
TRIAGE_POST_SECONDS = 8
"""How long a post that triage stopped waiting for is given to show up."""


def hear_follow_ups(services: Services, log: TaskLog, chores: parallel.Chores) -> None:
    """Move the asker's waiting messages into the log, ending the task if they call for that."""
    task = log.task
    narrowing = parallel.start(_narrowed, services, task)
    said, is_held = _waiting(services, log, chores)
    stop = next((message for message in said if isinstance(message, Stop)), None)
    # What follows a stop is a new request, and may have a stop of its own.
    if stop:
        said = list(takewhile(lambda each: not needs_a_task(each) or each.ts < stop.ts, said))

    narrowed = narrowing.result()
    if task.card and (decided := approvals.decide(task, task.card, said, services.clock.now())):
        log.append(decided)
        narrowed = narrowed or _narrowed(services, task, is_due=True)
    held = Ended("stopped", HELD) if is_held else None
    ended = (
        _stopped(services, task, stop) if stop else _declined(services, task) or narrowed or held
    )
    if ended and not stop:
        said = [message for message in said if isinstance(message, Click)]
    for added in filter(needs_a_task, said):
        # A stop does not wait for downloads.
        files = added.files if isinstance(added, Words) and not ended else ()
        attached = read_attachments(files, services.settings)
        tone = follow_up_tone(services, added)
        log.append(Joined(added, attached, tone, of_message(added, attached)))
    if ended:
        _stop_its_jobs(services, task, ended)
        log.append(ended)
    for message in said:
        inbox.finish(services.table, message)


def _waiting(
    services: Services, log: TaskLog, chores: parallel.Chores
) -> tuple[list[Message], bool]:
    """The messages for this task, and whether one holds it up without joining it.

    Ready replies, twins and the results of stopped jobs are dealt with on the way.
    """
    said: list[Message] = []
    task, waiting = log.task, log.session.waiting()
    for message in waiting:
        if has_ready_reply(message):  # A status answer is no use once the task is over.
            post_ready_reply(services, log.session.lease, message)
        elif log.session.tasks.has_heard(message.ts):
            chores.start(partial(inbox.finish, services.table, message))
        elif isinstance(message, JobResult) and under_way.is_stopped(services.table, message):
            inbox.finish(services.table, message)
        elif task.is_for_it(message):
            said.append(message)
    is_about_to_write = any(call.change for call in task.unanswered) or task.card is not None
    return said, is_about_to_write and any(map(task.is_held_by, waiting))


def _stopped(services: Services, task: Task, stop: Stop) -> Ended:
    if stop.deletes:
        return Ended("deleted", "")
    has_acted = any(map(task.has_started, task.calls.values()))
    opening = services.line("task_cancelled") + ("" if has_acted else " I hadn't changed anything.")
    found = findings(task)
    paragraphs = (opening, found and f"What I had found:\n{found}", "What I had done:" * has_acted)
    return Ended("stopped", "\n\n".join(filter(None, paragraphs)))


def _stop_its_jobs(services: Services, task: Task, ended: Ended) -> None:
    """Triage has stopped those that it could see. A job may have begun since."""
    if ended.outcome in ("stopped", "deleted"):
        for work in under_way.of(services.table, task.request):
            if work.is_job and work.account == (task.request.account or task.id):
                under_way.stop(services.table, work, task.id)


def _declined(services: Services, task: Task) -> Ended | None:
    """The task's end, if its last card was decided in a way that calls for that."""
    match task.last(Decided):
        case Decided(verdict="cancelled"):
            return Ended("stopped", services.line("hitl_cancelled", user=f"<@{task.request.user}>"))
        case Decided(verdict="expired"):
            return Ended("expired", services.line("hitl_expired"))
    return None


def _narrowed(services: Services, task: Task, *, is_due: bool = False) -> Ended | None:
    """The task's end, if who can read the place has changed so that it may draw on less.

    That is worked out afresh once anyone has joined or left, and after the wait for a card.
    """
    request = task.request
    if request.is_dm or len(task.entries) == 1:
        return None
    if not is_due and rosters.get(services.table, request.thread).changed_at < request.received:
        return None
    access = services.presence.access(request, task.opened.asker, is_fresh=False)
    if access is None:
        return Ended("failed", f"I've stopped, since <@{request.user}> is no longer here.")
    return None if access.includes(task.opened.access.scope) else Ended("failed", NOW_SHARED)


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
