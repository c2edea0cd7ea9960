"""The agent: take a thread, finish what was left unfinished, then drain its inbox."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from lucy import parallel
from lucy.agent import loop
from lucy.agent.briefing import brief
from lucy.agent.lease import Lease
from lucy.agent.services import Services
from lucy.agent.session import Session
from lucy.conversation import Message, Person, Thread
from lucy.pipeline.addressing import is_admitted
from lucy.slack.client import Refused
from lucy.slack.delivery import Post, canned_post
from lucy.store import floors, inbox
from lucy.store.queue import Wake
from lucy.store.records import Closed, Ended
from lucy.store.tasks import Task
from lucy.telemetry import count, log_failure

LEAST_SECONDS = 300
"""No work starts with less time left than this; the next invocation gets it."""
DELIVERY_SECONDS = 30
TRIAGE_POST_SECONDS = 8
"""How long a post that triage stopped waiting for is given to show up."""
NOT_ADMITTED = "I can only work with full members of this workspace here. An admin can change that."


@contextmanager
def holding(
    services: Services, thread: Thread, hide_wake: Callable[[int], None]
) -> Iterator[Session]:
    lease = Lease(services.table, thread, services.settings.lease_seconds)
    with lease.held(hide_wake):
        yield Session(services.table, lease, services.settings.session_days)


def take_turn(services: Services, session: Session, wake: Wake, deadline: float) -> None:
    for task in session.tasks.open:
        _carry_out(services, session, task, deadline)
    while waiting := inbox.waiting(services.table, session.thread):
        if deadline - services.clock.now() < LEAST_SECONDS:
            services.queue.send(replace(wake, hop=wake.hop + 1))
            return
        _take(services, session, waiting[0], deadline)


def _take(services: Services, session: Session, message: Message, deadline: float) -> None:
    if message.ts not in session.tasks and (asker := _admit(services, message)):
        if message.kind == "request":
            task = session.open(brief(services, session.tasks, message, asker))
            _carry_out(services, session, task, deadline)
        else:
            _post_for_triage(services, session, message)
    inbox.finish(services.table, message)


def _admit(services: Services, message: Message) -> Person | None:
    person = services.people.person(message.user)
    if is_admitted(message, person, services.settings):
        return person
    # Without the floor, what they go on to say in the thread draws no further notice.
    floors.end(services.table, message)
    thread = replace(message.thread, ts="") if message.is_top_level else message.thread
    services.delivery.whisper(thread, message.user, NOT_ADMITTED)
    return None


def _post_for_triage(services: Services, session: Session, message: Message) -> None:
    def fence(_key: str) -> bool:
        session.lease.check()
        return True

    post = canned_post(message)
    try:
        while services.clock.now() < message.received + TRIAGE_POST_SECONDS:
            if services.delivery.find(post):
                return
            services.clock.sleep(1)
        services.delivery.post_once(post, fence)
    except Refused as refusal:
        log_failure("Slack refused an instant reply", refusal)


def _carry_out(services: Services, session: Session, task: Task, deadline: float) -> None:
    shown = parallel.start(services.delivery.show_working, session.thread, True)
    try:
        if task.last(Ended) is None:
            session.append(task, loop.run(services, session, task, deadline - DELIVERY_SECONDS))
        closed = deliver(services, session, task)
    finally:
        shown.exception()  # Waits, so that the clearing cannot overtake it.
        services.delivery.show_working(session.thread, False)
    # Last, so that after a crash the next worker still clears the status.
    session.append(task, closed)


def reply_post(task: Task) -> Post:
    ended = task.all(Ended)[-1]
    return Post(task.request.thread, f"{task.id}/{ended.outcome}", ended.reply, after=task.id)


def deliver(services: Services, session: Session, task: Task) -> Closed:
    try:
        services.delivery.reply(reply_post(task), partial(session.fence, task))
    except Refused as refusal:  # She was removed from the channel, say. No retry would help.
        log_failure("Slack refused a reply", refusal)
        count("RefusedReplies")
        return Closed(refusal.code)
    return Closed()
