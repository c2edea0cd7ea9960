"""A wake that failed every time: apologise once, keep the message, and free the thread."""

from contextlib import suppress

from lucy.agent.services import Services
from lucy.agent.session import Session
from lucy.conversation import Person
from lucy.flows.turn import deliver, reply_post
from lucy.slack.client import Refused, SlackFailed
from lucy.store import dead_letters, inbox
from lucy.store.queue import Wake
from lucy.store.records import Closed, Ended, Opened
from lucy.store.tasks import Task
from lucy.telemetry import count


def give_up(services: Services, session: Session, wake: Wake) -> None:
    count("DeadLetters")
    waiting = inbox.waiting(services.table, session.thread)
    message = next((each for each in waiting if each.ts == wake.ts), None)
    if message and message.ts not in session.tasks:
        session.open(Opened(message, Person(message.user, "Someone")))
    # Left open, a task that cannot be finished would take every later message down with it.
    for task in session.tasks.open:
        _abandon(services, session, task)
    if message:
        inbox.finish(services.table, message)


def _abandon(services: Services, session: Session, task: Task) -> None:
    closed = Closed()
    if not _was_answered(services, task):
        dead_letters.keep(services.table, task.request, services.settings.session_days)
        session.append(task, Ended("abandoned", services.line("error_task_failed")))
        closed = deliver(services, session, task)
    with suppress(SlackFailed):  # This may be the very call that kept failing.
        services.delivery.show_working(session.thread, False)
    session.append(task, closed)


def _was_answered(services: Services, task: Task) -> bool:
    with suppress(Refused):
        return task.last(Ended) is not None and services.delivery.has_replied(reply_post(task))
    return False
