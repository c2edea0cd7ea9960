"""Status and stop. They skip the queue, where they would wait behind the task they ask about."""

from dataclasses import dataclass, replace
from functools import partial

from lucy import parallel
from lucy.conversation import Message, Request, Stop, Thread, Words, has_files, needs_a_task
from lucy.pipeline.humanize import Pools, pick
from lucy.session import log
from lucy.session.reports import queued_status, reading_status, running_status
from lucy.session.tasks import Task, Tasks
from lucy.store import dms, inbox, under_way
from lucy.store.table import Table

JOB_STOPPED = "I've called off what was running in the background."


@dataclass(frozen=True)
class Interrupt:
    message: Words | Stop
    """The words with their ready reply, or a stop for the worker."""
    withdrawn: tuple[Request, ...] = ()


@dataclass(frozen=True)
class _Standing:
    """How a thread stands, for someone who interrupts."""

    thread: Thread
    running: list[Task]
    own_task: Task | None
    own_queued: tuple[Request, ...]


def status(table: Table, message: Words, *, is_addressed: bool) -> list[Interrupt]:
    """The answer to a status question. Nothing if there is no task that it could mean."""
    thread, now = message.thread, table.clock.now()
    if message.is_top_level:
        thread = replace(thread, ts=dms.latest(table, thread) or thread.ts)
    here = _standing(table, message, inbox.waiting(table, thread, taker=message.ts), thread)
    if here.own_task:
        reply = running_status(here.own_task, now)
    elif here.own_queued:
        is_reading = _is_reading(table, request := here.own_queued[0])
        reply = (reading_status if is_reading else queued_status)(request, now)
    elif is_addressed and here.running:
        reply = running_status(here.running[-1], now)
    else:
        return []
    return [Interrupt(replace(message, reply=reply))]


def _is_reading(table: Table, request: Request) -> bool:
    """A task enters the log only once its files are read."""
    return has_files(request) and any(
        work.account == request.paid_by for work in under_way.of(table, request)
    )


def stop(table: Table, message: Words, pools: Pools, *, is_addressed: bool) -> list[Interrupt]:
    """Stop the sender's work in the thread, or from the top of a channel in all of its threads."""
    jobs = _stop_jobs(table, message)  # First, since a job that ends moves on to the inbox.
    found = _in_reach(table, message)
    unstarted = [each for here in found for each in _unstarted(message, here)]
    refusals = parallel.each(lambda each: table.write(inbox.taking(each, message.ts)), unstarted)
    withdrawn = tuple(
        each for each, refused in zip(unstarted, refusals, strict=True) if not refused
    )
    if any(refusals):  # A worker was quicker, and may have begun it in another thread.
        found = _own(_in_reach(table, message)) or found
    if own := _own(found):
        return _stop_in(message, own, withdrawn, pools)
    if jobs:
        return [Interrupt(replace(message, reply=f"{pick('task_cancelled', pools)} {JOB_STOPPED}"))]
    if is_addressed and (running := [task for each in found for task in each.running]):
        reply = f"That task is <@{running[-1].request.user}>'s, so only they can stop it."
        return [Interrupt(replace(message, reply=reply))]
    return []


def _own(found: list[_Standing]) -> list[_Standing]:
    return [each for each in found if each.own_task or each.own_queued]


def _stop_jobs(table: Table, message: Words) -> bool:
    """Return whether there were any. A twin of the message finds the same ones."""
    work = under_way.of(table, message, in_whole_channel=message.is_top_level)
    jobs = [each for each in work if each.is_job and each.stopped_by in ("", message.ts)]
    parallel.each(lambda job: under_way.stop(table, job, message.ts), jobs)
    return bool(jobs)


def _in_reach(table: Table, message: Words) -> list[_Standing]:
    """The threads that a stop is for. Under a DM's line with no task, also where that has gone."""
    if not (message.is_top_level or message.is_dm):
        waiting = inbox.waiting(table, message.thread, taker=message.ts)
        return [_standing(table, message, waiting, message.thread)]
    # One read of all inboxes, since a line can move on between two.
    waiting = inbox.waiting_in_channel(table, message.thread, taker=message.ts)
    read, at_work = partial(_standing, table, message, waiting), _at_work(table, message, waiting)
    if message.is_top_level:
        return parallel.each(read, at_work)
    threads = [message.thread, *(each for each in at_work if each != message.thread)]
    here, *others = parallel.each(read, threads)
    visited = filter(None, (_visited_by(message.thread_ts, each) for each in others))
    return [here] if here.own_task else [here, *visited]


def _visited_by(line: str, there: _Standing) -> _Standing | None:
    """None unless the line is there. A task that it will not join is another matter."""
    task = there.own_task
    if task and any(each.ts == line for each in task.messages):
        return there
    if not (visitor := next((each for each in there.own_queued if each.ts == line), None)):
        return None
    is_apart = task and not task.is_for_it(visitor)
    return replace(there, own_task=None, own_queued=(visitor,)) if is_apart else there


def _at_work(table: Table, message: Words, waiting: list[Message]) -> list[Thread]:
    work = under_way.of(table, message, in_whole_channel=True)
    roots = {each.inbox.ts for each in waiting if each.user == message.user}
    roots |= {each.thread_ts for each in work}
    return [replace(message.thread, ts=ts) for ts in sorted(roots, reverse=True)]


def _standing(table: Table, message: Words, waiting: list[Message], thread: Thread) -> _Standing:
    """What waits is read before the log, since a request leaves the inbox only once it is there."""
    waiting = [each for each in waiting if each.inbox.ts == thread.ts]
    tasks, now = Tasks(log.read(table, thread)[0]), table.clock.now()
    running = [
        task
        for task in tasks.open
        if not task.card or now <= task.card.deadline or any(map(task.is_for_it, waiting))
    ]
    queued = tuple(
        each
        for each in waiting
        if needs_a_task(each) and each.ts < message.ts and not tasks.has_heard(each.ts)
        if each.user == message.user
    )
    own_task = next((task for task in running if task.request.user == message.user), None)
    return _Standing(thread, running, own_task, queued)


def _stop_in(
    message: Words, own: list[_Standing], withdrawn: tuple[Request, ...], pools: Pools
) -> list[Interrupt]:
    """Send a stop to each thread where something has begun, and answer for the others."""
    begun = [here.thread for here in own if _has_begun(message, here, withdrawn)]
    if len(begun) < len(own):
        reply = f"{pick('task_cancelled', pools)} I hadn't started on it yet."
        first = Interrupt(replace(message, reply=reply), withdrawn)
    else:
        first = Interrupt(message.recast(Stop, joins=begun.pop(0).ts), withdrawn)
    # It goes last: once it has withdrawn anything, a retry finds other threads to be the first.
    return [*(Interrupt(_further_stop(message, thread)) for thread in begun), first]


def _has_begun(stop: Words, here: _Standing, withdrawn: tuple[Request, ...]) -> bool:
    queued = {each.ts for each in here.own_queued}
    is_all_withdrawn = queued and queued <= {each.ts for each in withdrawn}
    return bool(_hearer(stop, here) or not is_all_withdrawn)


def _hearer(stop: Words, here: _Standing) -> Task | None:
    return here.own_task if here.own_task and here.own_task.id < stop.ts else None


def _unstarted(stop: Words, here: _Standing) -> list[Request]:
    """The queued requests to take from the worker. Words that hold a task back must stay for it."""
    if not (task := _hearer(stop, here)):
        return list(here.own_queued)
    return [
        each
        for each in here.own_queued
        if stop.is_top_level and isinstance(each, Words)
        if not (task.is_for_it(each) or task.is_interrupted_by(each))
    ]


def _further_stop(message: Words, thread: Thread) -> Stop:
    """A message is stored once, under its `ts`. The thread's own digits make that another name."""
    return message.recast(Stop, ts=message.ts + thread.ts.replace(".", "")[-8:], joins=thread.ts)
