"""A schedule is due: put its run in its thread's inbox, and arm the next."""

from dataclasses import replace

from lucy.conversation import ScheduledRun
from lucy.flows import triggers
from lucy.pipeline.output import convert
from lucy.pipeline.timing import in_words
from lucy.services import Services
from lucy.slack.text import unescaped
from lucy.store import controls, inbox, schedules
from lucy.store.queue import Queue, Wake
from lucy.store.schedules import Alarm, Schedule
from lucy.store.table import Table


def fire(services: Services, alarm: Alarm) -> None:
    """Queue a run and arm the next. It is safe to repeat, since the schedule moves on last."""
    schedule = schedules.get(services.table, alarm.owner, alarm.schedule)
    if schedule is None or schedule.is_paused:
        return
    if schedule.cue:
        triggers.look(services, schedule, schedule.cue, alarm)
    elif schedule.due == alarm.due:
        _run_now(services, schedule, alarm)


def _run_now(services: Services, schedule: Schedule, alarm: Alarm) -> None:
    if controls.is_paused(services.table):  # It stays due, and so is revived.
        return
    run = _run_of(schedule, services)
    inbox.put(services.table, run)
    services.queue.send(Wake.of(run))
    due = schedule.rhythm.after(schedule.due, services.clock.now())
    if due and 0 < schedule.until < due:
        # A monitor has one more run, to say that it has ended.
        due = (
            schedule.until if schedule.kind == "monitor" and schedule.due < schedule.until else None
        )
    if due:
        services.scheduler.arm(replace(alarm, due=int(due)))
        schedules.change(services.table, schedule, due=int(due))
    else:
        schedules.delete(services.table, schedule)


def revive(table: Table, queue: Queue, before: float, attempt: str = "") -> int:
    """Send each alarm that is overdue, and count them. One that is sent twice runs once."""
    overdue = list(schedules.overdue(table, before))
    for alarm in overdue:
        queue.fire(alarm, attempt)
    return len(overdue)


def _run_of(schedule: Schedule, services: Services) -> ScheduledRun:
    saved = schedule.run
    run = replace(
        saved,
        # Just before its time, so that every post of the run comes after it.
        ts=f"{schedule.due - 1}.{int(schedule.id, 16) % 1_000_000:06d}",
        received=schedule.due,
        schedule=schedule.id,
        allowed=tuple(schedule.allowed),
        is_quiet=schedule.kind == "monitor",
    )
    text = convert(unescaped(saved.text))
    if schedule.kind == "reminder":
        is_late = services.clock.now() > schedule.due + schedules.LATE_SECONDS
        late = f", due {in_words(schedule.due, schedule.rhythm.timezone)}" if is_late else ""
        return replace(run, reply=f"<@{saved.user}> Reminder{late}: {text}")
    if schedule.kind == "monitor" and schedule.due == schedule.until:
        reply = f"<@{saved.user}> This monitor's time is up, so I've stopped watching: {text}"
        return replace(run, reply=reply, is_broadcast=False)
    return run
