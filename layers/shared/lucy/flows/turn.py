"""The agent: take a thread, finish what was left unfinished, then drain its inbox."""

from collections.abc import Callable
from dataclasses import replace

from lucy import parallel
from lucy.agent.open_task import brief
from lucy.agent.ready_reply import admit, post_for_triage
from lucy.agent.reply import carry_out
from lucy.agent.shift import Run, Shift
from lucy.conversation import Click, Message, Stop, has_ready_reply, needs_a_task
from lucy.services import Services
from lucy.session.lease import Lease
from lucy.session.records import Decided, Ended, Posted
from lucy.session.session import Session
from lucy.session.tasks import Task
from lucy.store import dms, inbox, pace
from lucy.store.queue import Wake
from lucy.telemetry import correlate

STALE_CARD = "That request expired or was withdrawn before your click, so nothing was run."
TOO_LATE = "That had already finished, so there was nothing left to stop."


Flow = Callable[[Services, Session, Wake, Shift], None]


def hold_thread(
    services: Services, wake: Wake, hide_wake: Callable[[int], None], shift: Shift, flow: Flow
) -> None:
    """Run a flow with the thread's lease and one of its asker's places."""
    table, settings = services.table, services.settings
    correlate(wake.thread.channel, wake.ts)
    # A dead letter waits for no place, though it gives back the one that its wake held.
    entered = parallel.start(
        pace.enter, table, wake if flow is take_turn else replace(wake, user="")
    )
    lease = Lease(table, wake.thread, settings.lease_seconds)
    try:
        with lease.held(hide_wake):
            if not entered.result():
                return
            flow(services, Session(table, lease, settings.session_days), wake, shift)
    finally:
        entered.exception()
    pace.leave(table, services.queue, wake)


def take_turn(services: Services, session: Session, wake: Wake, shift: Shift) -> None:
    while True:
        waiting = session.waiting()
        task = _next_task(session, waiting, services.clock.now())
        # A visitor with no task to join is left for its own wake to send home.
        own = [each for each in waiting if not needs_a_task(each) or each.inbox == each.thread]
        if not (task or own):
            break
        if services.clock.now() >= shift.hand_over_at:
            services.queue.send(replace(wake, hop=wake.hop + 1))
            return
        if task := task or _take(services, session, own[0]):
            carry_out(Run(services, session, task, shift))
    if wake.is_visiting:
        send_home(services, wake)


def _next_task(session: Session, waiting: list[Message], now: float) -> Task | None:
    """One that a worker left unfinished, or else one whose card has its answer."""

    def is_due(task: Task) -> bool:
        card = task.card
        if card is None or card.card not in (posted.key for posted in task.all(Posted)):
            return True
        return now > card.deadline or any(task.is_for_it(message) for message in waiting)

    due = [task for task in session.tasks.open if is_due(task)]
    return min(due, key=lambda task: task.card is not None, default=None)


def _take(services: Services, session: Session, message: Message) -> Task | None:
    """Open a task for a request. Anything else came too late for the task that it was meant for."""
    correlate(message.channel, message.ts)
    if has_ready_reply(message):
        post_for_triage(services, session, message)
        return None
    if isinstance(message, Stop):
        _answer_late_stop(services, session, message)
    elif isinstance(message, Click):
        _answer_late_click(services, session, message)
    elif not session.tasks.has_heard(message.ts) and (asker := admit(services, message)):
        is_taken = parallel.start(inbox.take, services.table, message)
        opened = brief(services, session.tasks, message, asker)
        return session.open(opened) if is_taken.result() else None
    inbox.finish(services.table, message)
    return None


def _answer_late_stop(services: Services, session: Session, stop: Stop) -> None:
    services.delivery.show_working(session.thread, False)
    endings = [
        task.last(Ended) for task in session.tasks.values() if task.request.user == stop.user
    ]
    if endings and endings[-1] and endings[-1].outcome != "stopped":
        services.delivery.whisper(stop, TOO_LATE)


def _answer_late_click(services: Services, session: Session, click: Click) -> None:
    decided = [each for task in session.tasks.values() for each in task.all(Decided)]
    if not {Decided(click.card, "approved"), Decided(click.card, "cancelled")} & set(decided):
        services.delivery.whisper(click, STALE_CARD)


def send_home(services: Services, wake: Wake) -> None:
    """Pass on a line from the top of a DM that came for a task and found it over."""
    message = inbox.find(services.table, wake.thread, wake.ts)
    if message is None:
        return
    if message.inbox == wake.thread:
        dms.release(services.table, wake.thread)
        message = replace(message, joins=dms.place(services.table, message))
        inbox.move(services.table, message)
    services.queue.send(Wake.of(message, wake.hop + 1))
