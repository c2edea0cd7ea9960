"""A wake that failed every time: apologise once, keep the message, and free the thread."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from lucy import parallel
from lucy.access import is_admitted
from lucy.agent.audience import Watch
from lucy.agent.outage import is_outage
from lucy.agent.posts import remove_progress
from lucy.agent.ready_replies import post_ready_reply
from lucy.agent.reply import close, post_outcome, reply_post
from lucy.agent.shift import Shift
from lucy.conversation import Person, Request, Words, has_ready_reply
from lucy.flows.resting import clear_status
from lucy.services import Services
from lucy.session.lease import LeaseLost
from lucy.session.records import Closed, Ended, Opened
from lucy.session.session import Session, TaskLog
from lucy.slack.client import Refused, SlackFailed
from lucy.slack.delivery import Delivery
from lucy.store import dead_letters, inbox
from lucy.store.queue import Wake
from lucy.telemetry import count, log_failure


def give_up(services: Services, session: Session, wake: Wake, shift: Shift) -> None:
    message = inbox.find(services.table, wake.thread, wake.ts)
    if message and has_ready_reply(message):
        with _unless_it_is_the_fault():
            post_ready_reply(services, session.lease, message)
            message = None
    is_for_a_task = isinstance(message, Words) and (message.is_aside or bool(message.edits))
    if isinstance(message, Request) and not is_for_a_task and not session.tasks.has_heard(wake.ts):
        sender = Person(message.user, "Someone")  # Asking Slack may be what kept failing.
        is_welcome = is_admitted(message, sender, services.settings)
        if is_welcome and services.presence.is_in_the_pilot(message):
            session.open(Opened(replace(message, joins=""), sender))
    # Left open, a task that cannot be finished would take every later message down with it.
    for task in session.tasks.open:
        is_concerned = task.id == wake.ts or (message and task.is_for_it(message))
        if (is_concerned or task.card is None) and task.id <= wake.ts:
            _abandon(services, TaskLog(session, task), shift.chores)
    if message:
        inbox.finish(services.table, message)


def _abandon(services: Services, log: TaskLog, chores: parallel.Chores) -> None:
    closed, watch = None, Watch(services, log.task)
    if log.task.last(Ended):  # A finished answer is never traded for an apology.
        with _unless_it_is_the_fault():
            closed = post_outcome(services, log, watch, chores)
    if not (closed or _was_answered(services.delivery, log)):
        dead_letters.keep(services.table, log.task.request, services.settings.session_days)
        log.append(Ended("abandoned", services.line("error_task_failed")))
        closed = post_outcome(services, log, watch, chores)
        count("DeadLetters")
    clear_status(services, log.session, log.task.id)
    with suppress(SlackFailed):  # This may be the very call that kept failing.
        remove_progress(services.delivery, log)
    chores.finish()
    close(services, log, closed if isinstance(closed, Closed) else Closed())
    log.session.flush()


@contextmanager
def _unless_it_is_the_fault() -> Iterator[None]:
    """Post what is ready, though that may be the very thing that kept failing."""
    try:
        yield
    except Exception as error:
        if is_outage(error) or isinstance(error, LeaseLost):
            raise
        log_failure("A finished reply cannot be posted", error)


def _was_answered(delivery: Delivery, log: TaskLog) -> bool:
    with suppress(Refused):
        return bool(log.task.last(Ended)) and delivery.has_replied(reply_post(log))
    return False
