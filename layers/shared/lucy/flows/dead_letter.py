"""A wake that failed every time: apologise once, keep the message, and free the thread."""

from contextlib import suppress
from dataclasses import replace

from lucy.access import is_admitted
from lucy.agent.reply import clear_status, post_outcome, reply_post
from lucy.agent.shift import Run, Shift
from lucy.conversation import Person, Request
from lucy.services import Services
from lucy.session.records import Closed, Ended, Opened
from lucy.session.session import Session
from lucy.slack.client import Refused, SlackFailed
from lucy.store import dead_letters, inbox
from lucy.store.queue import Wake
from lucy.telemetry import count


def give_up(services: Services, session: Session, wake: Wake, shift: Shift) -> None:
    message = inbox.find(services.table, wake.thread, wake.ts)
    if isinstance(message, Request) and not session.tasks.has_heard(wake.ts):
        sender = Person(message.user, "Someone")  # Asking Slack may be what kept failing.
        if is_admitted(message, sender, services.settings):
            session.open(Opened(replace(message, joins=""), sender))
    # Left open, a task that cannot be finished would take every later message down with it.
    for task in session.tasks.open:
        is_at_fault = (
            task.card is None or task.id == wake.ts or (message and task.is_for_it(message))
        )
        if is_at_fault and task.id <= wake.ts:
            _abandon(Run(services, session, task, shift))
    if message:
        inbox.finish(services.table, message)


def _abandon(run: Run) -> None:
    services, closed = run.services, None
    if not _was_answered(run):
        dead_letters.keep(services.table, run.task.request, run.settings.session_days)
        run.record(Ended("abandoned", services.line("error_task_failed")))
        closed = post_outcome(run)
        count("DeadLetters")
    clear_status(run)
    with suppress(SlackFailed):  # This may be the very call that kept failing.
        run.progress.remove()
    run.finish_chores()
    run.record(closed or Closed())


def _was_answered(run: Run) -> bool:
    with suppress(Refused):
        return bool(run.task.last(Ended)) and run.services.delivery.has_replied(reply_post(run))
    return False
