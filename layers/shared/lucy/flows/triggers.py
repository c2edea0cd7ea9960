"""A look at a trigger: make runs of its waiting events, or set the alarm for the next look.

The looks at one trigger share a FIFO group, so they take turns unless one outlasts its lease.
"""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace

from lucy.agent import detour
from lucy.cue import Cue, Event
from lucy.flows import first_minutes
from lucy.flows.trigger_runs import run_of
from lucy.pipeline import pacing
from lucy.provenance import source_of
from lucy.services import Services
from lucy.slack.text import plain, quoted
from lucy.store import controls, deletions, events, inbox, schedules
from lucy.store.events import Progress
from lucy.store.queue import Wake
from lucy.store.schedules import FAR_OFF, Alarm, Schedule

HELD = (
    "Your trigger {text} in <#{channel}> kept running, and each time that I paused, its events "
    "stopped too. I seem to be setting it off myself, through another app. So I'm holding "
    "what came last ({count}) until an event comes by itself. Its id is `{id}`."
)


def look(services: Services, trigger: Schedule, cue: Cue, alarm: Alarm) -> None:
    table, now = services.table, max(services.clock.now(), alarm.due)
    is_waiting = now < trigger.due < FAR_OFF and not trigger.new_since
    if is_waiting and not events.has_a_person_waiting(table, trigger.id):
        return  # Its alarm is set, and a storm's events need not be read at every look.
    if controls.is_paused(table):  # It stays due, and so is revived.
        schedules.change(table, trigger, due=int(services.clock.now()))
        return
    if 0 < trigger.capped_until <= now:
        schedules.change(table, trigger, capped_until=0)
    again = first_minutes.catch_up(services, trigger, cue) if trigger.new_since else None
    times = _run_what_may(services, trigger, cue, now), again or FAR_OFF
    for each in times:
        services.scheduler.arm(replace(alarm, due=each))
    if (due := min(times)) != trigger.due:
        schedules.change(table, trigger, due=due)


def _run_what_may(services: Services, trigger: Schedule, cue: Cue, now: float) -> int:
    """Return when the events that have to wait may run."""
    table, owner = services.table, trigger.run.user
    progress = events.progress_of(table, trigger.id)
    if progress.begun:
        names = (name for group in progress.begun.values() for name in group)
        progress = _queue_runs(services, trigger, progress, events.named(table, trigger.id, names))
    while waiting := _still_there(services, trigger):
        planned = pacing.plan(waiting, progress.pace, cue.runs_an_hour, now)
        match pacing.Wait(trigger.capped_until) if now < trigger.capped_until else planned:
            case pacing.Run(groups, pace):
                begun = {_ts_of(trigger, g, now): [each.name for each in g] for g in groups}
                # Noted first, so that after a crash the same events make the same runs.
                noted = events.note(table, trigger.id, owner, progress, Progress(pace, begun))
                progress = _queue_runs(services, trigger, noted, waiting)
            case pacing.Wait(until):
                return math.ceil(until)
            case pacing.Hold():
                _tell_of_the_hold(services, trigger, progress.pace, len(waiting))
                break
    return FAR_OFF


def _still_there(services: Services, trigger: Schedule) -> list[Event]:
    """The waiting events, less those whose message has been deleted."""
    table, channel = services.table, trigger.run.channel
    waiting = events.waiting(table, trigger.id)
    deleted = deletions.among(table, {source_of(channel, each.ts) for each in waiting if each.ts})
    gone = {each.name for each in waiting if source_of(channel, each.ts) in deleted}
    events.finish(table, trigger.id, gone)
    return _still_there(services, trigger) if gone else waiting


def _ts_of(trigger: Schedule, group: Sequence[Event], now: float) -> str:
    """Just before now, so that every post of the run comes after it."""
    digest = hashlib.sha256(f"{trigger.id}/{group[0].name}".encode()).hexdigest()
    return f"{int(now) - 2}.{int(digest, 16) % 10**9:09d}"


def _queue_runs(
    services: Services, trigger: Schedule, progress: Progress, waiting: Sequence[Event]
) -> Progress:
    """It is safe to repeat: a run is stored once, and its events leave only after that."""
    table, by_name = services.table, {each.name: each for each in waiting}
    for ts, names in progress.begun.items():
        group = [by_name[name] for name in names if name in by_name]
        if run := group and run_of(services, trigger, ts, group):
            inbox.put(table, run)
            services.queue.send(Wake.of(run))
        events.finish(table, trigger.id, (each.name for each in group))
    return events.note(table, trigger.id, trigger.run.user, progress, Progress(progress.pace))


def _tell_of_the_hold(services: Services, trigger: Schedule, pace: pacing.Pace, count: int) -> None:
    run = replace(trigger.run, ts=f"{pace.last:.6f}")  # So it is said once for each chain.
    about = {"text": quoted(plain(run.text), 200), "channel": run.channel, "id": trigger.id}
    detour.notify(services, run, HELD.format(count=count, **about))
