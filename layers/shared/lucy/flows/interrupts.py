"""Status and stop. They skip the queue, where they would wait behind the task they ask about."""

from dataclasses import dataclass, replace

from lucy import parallel
from lucy.conversation import Request, Stop, Words, needs_a_task
from lucy.pipeline.humanize import Pools, pick
from lucy.session import log
from lucy.session.reports import queued_status, running_status
from lucy.session.tasks import Task, Tasks
from lucy.store import dms, inbox
from lucy.store.table import Table


@dataclass(frozen=True)
class Interrupt:
    message: Words | Stop
    """The words with their ready reply, or a stop for the worker."""
    withdrawn: tuple[Request, ...] = ()


def interrupt(
    table: Table, message: Words, pools: Pools, *, is_stop: bool, is_addressed: bool
) -> Interrupt | None:
    """What a stop or a status question leads to. None if there is no task that it could mean."""
    thread = message.thread
    if message.is_dm and message.is_top_level:
        thread = replace(thread, ts=dms.latest(table, thread) or thread.ts)
    # The inbox is read first, because a request leaves it only after it has entered the log.
    waiting = inbox.waiting(table, thread, taker=message.ts)
    tasks, now = Tasks(log.read(table, thread)[0]), table.clock.now()
    running = [
        task
        for task in tasks.open
        if not task.card or now <= task.card.deadline or any(map(task.is_for_it, waiting))
    ]
    queued = [
        each
        for each in waiting
        if needs_a_task(each) and each.ts < message.ts and not tasks.has_heard(each.ts)
    ]
    own_task = next((task for task in running if task.request.user == message.user), None)
    own_queued = tuple(each for each in queued if each.user == message.user)

    if is_stop and (own_task or own_queued):
        taken = parallel.each(
            lambda each: inbox.take(table, each, message.ts), () if own_task else own_queued
        )
        if taken and all(taken):
            reply = f"{pick('task_cancelled', pools)} I hadn't started on it yet."
            return Interrupt(replace(message, reply=reply), own_queued)
        return Interrupt(message.recast(Stop, joins=thread.ts))
    if own_task or own_queued:
        status = running_status(own_task, now) if own_task else queued_status(own_queued[0], now)
        return Interrupt(replace(message, reply=status))
    if is_addressed and running:
        return Interrupt(replace(message, reply=_about_anothers(running[-1], now, is_stop=is_stop)))
    return None


def _about_anothers(task: Task, now: float, *, is_stop: bool) -> str:
    if is_stop:
        return f"That task is <@{task.request.user}>'s, so only they can stop it."
    return running_status(task, now)
