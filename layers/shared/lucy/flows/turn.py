"""A worker's turn: take a thread, finish what was left unfinished, then drain its inbox."""

from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import replace
from functools import partial

from lucy import parallel
from lucy.agent import loop
from lucy.agent.audience import Watch
from lucy.agent.reply import close, note_ending, post_outcome
from lucy.agent.shift import Shift
from lucy.conversation import Message, is_quiet, needs_a_task
from lucy.flows.resting import clear_status
from lucy.flows.taking import take
from lucy.flows.visiting import first_in_line, pass_on
from lucy.services import Services
from lucy.session.lease import Lease
from lucy.session.log import unbegun
from lucy.session.records import Asked, Closed, Posted
from lucy.session.reports import title_of
from lucy.session.session import Session, TaskLog
from lucy.session.tasks import Task
from lucy.store import pace
from lucy.store.queue import Wake
from lucy.telemetry import correlate, logger
from lucy.tools.toolbox import Toolbox, when_needed

YOUNG_SECONDS = 3600

Flow = Callable[[Services, Session, Wake, Shift], None]


def hold_thread(
    services: Services, wake: Wake, hide_wake: Callable[[int], None], shift: Shift, flow: Flow
) -> None:
    """Run a flow under the thread's lease, and within its asker's share of the workers."""
    table, settings = services.table, services.settings
    correlate(wake.thread.channel, wake.ts)
    lease = Lease(table, wake.thread, settings.lease_seconds)
    # A dead letter waits for no place, though it gives back the one that its wake held.
    entering = pace.entering(table, wake) if flow is take_turn else []
    is_young = table.clock.now() < float(wake.thread.ts or 0) + YOUNG_SECONDS
    is_new = bool(entering) and is_young and wake.ts == wake.thread.ts and not wake.hop
    with lease.held(hide_wake, *entering, *[unbegun(wake.thread)] * is_new) as is_as_hoped:
        if not (is_as_hoped or pace.enter(table, wake)):
            return
        session = Session(table, lease, settings.session_days, is_new=is_new and is_as_hoped)
        flow(services, session, wake, shift)
        has_left = session.leave(*pace.leaving(wake))
    if not has_left:
        pace.leave(table, services.queue, wake)


def take_turn(services: Services, session: Session, wake: Wake, shift: Shift) -> None:
    while True:
        waiting = session.waiting()
        task = _next_task(session, waiting, services.clock.now())
        # A line that came from another thread to join a task is left for its own wake.
        own = [each for each in waiting if not needs_a_task(each) or each.inbox == each.thread]
        if not (task or own):
            break
        if services.clock.now() >= shift.hand_over_at:
            services.queue.send(replace(wake, hop=wake.hop + 1))
            return
        if not task:
            if not (message := first_in_line(services, session, wake, own[0])):
                break
            task = take(services, session, message, shift.deadline)
        if task:
            _carry_out(services, TaskLog(session, task), shift)
            if session.is_done:
                break  # Whatever has come since has a wake of its own.
    if wake.is_visiting:
        pass_on(services, wake)


def _next_task(session: Session, waiting: list[Message], now: float) -> Task | None:
    """A task that a worker left unfinished, or else one whose card has its answer."""

    def is_due(task: Task) -> bool:
        card = task.card
        if card is None or not task.is_waiting:
            return True
        is_answered = any(task.is_for_it(each) or task.is_interrupted_by(each) for each in waiting)
        return now > card.deadline or is_answered

    due = [task for task in session.tasks.open if is_due(task)]
    return min(due, key=lambda task: task.card is not None, default=None)


def _carry_out(services: Services, log: TaskLog, shift: Shift) -> None:
    """Work on a task as far as this shift allows, then post its reply or its card."""
    task = log.task
    correlate(task.request.channel, task.id)
    logger.info("Working", intent=task.opened.intent, tier=task.tier)
    is_shown = not is_quiet(task.request)
    is_new_dm = task.request.is_dm and task.request.is_top_level and len(task.entries) == 1
    title = title_of(task.request) if is_new_dm else ""
    show = partial(services.hasty.set_status, log.session.thread, "processing", title)
    shown = parallel.start(show if is_shown else lambda: None)
    if services.phrases.is_stale:
        shift.chores.start(services.phrases.get)
    toolbox = when_needed(services, task)
    watch, last = Watch(services, task), None
    try:
        last = _work_and_post(services, log, shift, watch, toolbox)
    finally:
        wait([shown])  # So that the clearing cannot overtake it.
        if is_shown or task.all(Asked):
            clear_status(services, log.session, task.id, is_last_chance=last is not None)
        shift.chores.finish()
    # Last, so that after a crash the next worker still clears the status.
    if isinstance(last, Closed):
        close(services, log, last)
        if task.calls or not log.session.is_done:  # Or else letting the thread go is next.
            log.session.flush()
        note_ending(services, task, toolbox)
    elif last:
        log.append(last)


def _work_and_post(
    services: Services, log: TaskLog, shift: Shift, watch: Watch, toolbox: Callable[[], Toolbox]
) -> Posted | Closed | None:
    try:
        is_settled = loop.work(services, log, shift, watch, toolbox)
        return post_outcome(services, log, watch, shift.chores) if is_settled else None
    finally:
        log.session.flush()  # An answer that was paid for is kept, whatever came between.
