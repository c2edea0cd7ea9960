"""Reminders, routines and monitors."""

import hashlib
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from lucy.completion import Completion
from lucy.conversation import Json, ScheduledRun, is_quiet
from lucy.pipeline.mrkdwn import escape
from lucy.pipeline.timing import END_OF_DAY, BadTime, Rhythm, in_words, zone
from lucy.pipeline.when import FORMS, When, read_time, read_when
from lucy.provenance import OURS, Provenance, hashes_in, mixed
from lucy.slack.text import plain
from lucy.store import schedules
from lucy.store.schedules import Schedule, Sort
from lucy.store.table import DAY
from lucy.tools import permits
from lucy.tools.tool import (
    Arguments,
    Family,
    Result,
    ToolContext,
    ToolFailed,
    always,
    failing_on,
    tool,
)

MOST_SCHEDULES = 25
MONITOR_DAYS = 7
LONGEST_MONITOR_DAYS = 90


class NewSchedule(Arguments):
    model_config = ConfigDict(json_schema_extra={"required": ["when", "text"]})

    # With no example, since small models would copy its time.
    when: str | None = Field(
        None,
        max_length=200,
        description="The user's whole time phrase, in English: a delay, a day and time, "
        "or a repeat",
    )
    text: str = Field(min_length=1, max_length=2_000, description="What to be reminded of")
    # Skills may name these. They are not shown, since small models fill in every one.
    in_minutes: SkipJsonSchema[int | None] = Field(None, gt=0, le=2_000_000)
    at: SkipJsonSchema[str | None] = Field(None, max_length=200)
    cron: SkipJsonSchema[str | None] = Field(None, max_length=100)
    every_minutes: SkipJsonSchema[int | None] = Field(None, gt=0, le=2_000_000)
    until: SkipJsonSchema[str | None] = Field(None, max_length=200)
    timezone: SkipJsonSchema[str | None] = None


MayUse = Annotated[
    list[permits.Wanted],
    Field(
        max_length=10,
        description="Each tool that its runs will write with, other than to reply here. The asker "
        "approves these once. Any other write waits for them on every run.",
    ),
]


class NewJob(NewSchedule):
    when: str | None = Field(None, max_length=200, description=FORMS)
    text: str = Field(min_length=1, max_length=2_000)
    may_use: MayUse = Field([])


def _preview(kind: Sort, job: NewJob, context: ToolContext) -> Json:
    rhythm, due, _ = _timing(kind, job, context)
    given = job.model_dump(exclude_defaults=True, exclude={"may_use"})
    given |= {} if rhythm.repeats else {"runs on": in_words(due, rhythm.timezone)}
    return given | permits.previewed(job.may_use, context)


def _of_a_job(kind: Sort) -> dict[str, Any]:
    asking = {"preview": partial(_preview, kind), "gives_a_permit": lambda job: bool(job.may_use)}
    return {"is_resumable": True, "origin": OURS, **asking}


@tool(
    "write", "set a reminder", is_resumable=True, is_everyday=True, origin=OURS, stays_here=always
)
def set_reminder(arguments: NewSchedule, context: ToolContext) -> Result:
    """Set a reminder, once or repeating."""
    return _create("reminder", arguments, context)


@tool("write", "set up a routine", **_of_a_job("routine"))
def set_routine(arguments: NewJob, context: ToolContext) -> Result:
    """Do a job later or repeatedly and post the result here. `text` must say all that it needs."""
    return _create("routine", arguments, context)


@tool("write", "set up a monitor", **_of_a_job("monitor"))
def set_monitor(arguments: NewJob, context: ToolContext) -> Result:
    """Check something repeatedly and speak only on a breach. `text`: what, where, and the limit."""
    return _create("monitor", arguments, context)


@tool("read", "list schedules", is_personal=True)
def list_schedules(arguments: Arguments, context: ToolContext) -> Result:
    """List the asker's reminders, routines, monitors and triggers."""
    lines, origins = [], []
    for each in schedules.of(context.table, context.asker.id):
        # What members arranged before outsiders joined was not said to the outsiders.
        is_here = each.run.channel == context.request.channel
        is_open = context.access.includes(each.run.scope)
        if (is_here and is_open) or (not each.run.is_dm and context.is_public(each.run.channel)):
            lines.append(f"{each.id}: {each.kind}, {each.standing}: {plain(each.run.text)}")
            origins.append(each.run.provenance.origin)
        elif is_here or context.request.is_dm:
            lines.append(f"{each.id}: {each.kind} in <#{each.run.channel}>, {each.standing}")
    text = "\n".join(lines) or "They have none that can be shown here."
    return Result(text, provenance=Provenance(mixed(origins)))


class ScheduleId(Arguments):
    id: str = Field(min_length=1, max_length=20)


def _runs_here(arguments: ScheduleId, context: ToolContext) -> bool:
    schedule = schedules.get(context.table, context.asker.id, arguments.id)
    return schedule is not None and schedule.run.channel == context.request.channel


@tool("write", "pause a schedule", origin=OURS, stays_here=always)
def pause_schedule(arguments: ScheduleId, context: ToolContext) -> str:
    """Pause one of the asker's schedules or triggers."""
    schedule = _own(arguments.id, context)
    schedules.change(context.table, schedule, is_paused=True)
    return "Paused."


@tool("write", "resume a schedule", origin=OURS)
def resume_schedule(arguments: ScheduleId, context: ToolContext) -> Result:
    """Resume a paused schedule or trigger."""
    with failing_on(BadTime):
        return _start(_own(arguments.id, context).resumed(context.now()), context)


@tool("write", "delete a schedule", is_destructive=True, stays_here=_runs_here, origin=OURS)
def delete_schedule(arguments: ScheduleId, context: ToolContext) -> str:
    """Cancel one of the asker's reminders, routines, monitors or triggers."""
    schedules.end(context.table, context.services.scheduler, _own(arguments.id, context))
    return "Deleted."


class Check(Arguments):
    state: Literal["clear", "breached", "changed", "unknown"]
    observed: str = Field(max_length=1_000, description="The values seen, for the next check")
    matches: list[Annotated[str, Field(max_length=200)]] = Field(
        [], max_length=200, description="The id of each thing that meets the condition, if any"
    )
    depends_on_time: bool = Field(
        False,
        description="Whether the same calls, with the same results, could mean otherwise later",
    )


@tool("read", "note what the monitor saw", origin=OURS, is_repeatable=True)
def report_check(arguments: Check, context: ToolContext) -> str:
    """Record the outcome of this monitor check."""
    return "Noted. Now reply with what you saw, in a sentence or two."


def _create(kind: Sort, arguments: NewSchedule, context: ToolContext) -> Result:
    name = new_id(kind, arguments, context)
    rhythm, due, until = _timing(kind, arguments, context)
    run = new_run(
        arguments.text, arguments.may_use if isinstance(arguments, NewJob) else [], context
    )
    schedule = Schedule(name, kind, run, rhythm, int(until), int(due))
    with failing_on(BadTime):
        return _start(schedule.caught_up(context.now()), context)


def new_id(kind: Sort, arguments: Arguments, context: ToolContext) -> str:
    """The same for a call that is repeated. It raises if the asker has no room for another."""
    request = context.request
    name = hashlib.sha256(
        f"{request.thread.key}{request.ts}{kind}{arguments}".encode()
    ).hexdigest()[:10]
    if sum(each.id != name for each in schedules.of(context.table, request.user)) >= MOST_SCHEDULES:
        raise ToolFailed(
            f"They already have {MOST_SCHEDULES} schedules, the most. Delete one first."
        )
    return name


def new_run(text: str, may_use: list[permits.Wanted], context: ToolContext) -> ScheduledRun:
    return context.request.recast(
        ScheduledRun,
        text=escape(text),
        joins="",
        scope=context.scope,
        provenance=Provenance(context.origin, tuple(context.supplied(hashes_in(text)))),
        is_broadcast=context.request.is_top_level,
        permits=tuple(permits.permit_for(each, context) for each in may_use),
    )


def _when(given: NewSchedule, timezone: str, now: float) -> When:
    ways = (given.when, given.in_minutes, given.at, given.cron, given.every_minutes)
    if sum(map(bool, ways)) != 1:
        raise BadTime(f"Give exactly one time, in `when`. {FORMS}")
    if given.when:
        return read_when(given.when, timezone, now)
    at = f"in {given.in_minutes} minutes" if given.in_minutes else given.at
    due = read_time(at, timezone, now) if at else 0
    return When(zone(timezone).key, due, given.cron or "", given.every_minutes or 0)


@failing_on(BadTime)
def _timing(kind: Sort, given: NewSchedule, context: ToolContext) -> tuple[Rhythm, float, float]:
    """A job's time is read as of the step that named it, since its card may wait past midnight."""
    now = context.task.latest(Completion).at if isinstance(given, NewJob) else context.now()
    when = _when(given, given.timezone or context.asker.timezone, now)
    timezone, end = when.timezone, when.until or given.until
    rhythm = Rhythm(timezone, when.cron, when.every_minutes)
    if not when.at:
        rhythm.check(now)
    elif kind == "monitor":
        raise BadTime("A monitor repeats, so give a time like 'every 15 minutes'.")
    due = when.at or rhythm.after(now, now) or 0
    until = read_time(end, timezone, now, END_OF_DAY) if end else 0
    if kind == "monitor":
        until = min(until or now + MONITOR_DAYS * DAY, now + LONGEST_MONITOR_DAYS * DAY)
    if 0 < until < due:
        raise BadTime(f"It would end before its first run, on {in_words(due, timezone)}.")
    return rhythm, due, until


def _start(schedule: Schedule, context: ToolContext) -> Result:
    schedules.start(context.table, context.services.scheduler, schedule)
    return Result(f"Set, with id {schedule.id}: {schedule.standing}.", note=schedule.standing)


def _own(name: str, context: ToolContext) -> Schedule:
    if (schedule := schedules.get(context.table, context.asker.id, name)) is None:
        raise ToolFailed("They have no schedule with that id. Only its owner can change one.")
    return schedule


FAMILY = Family(
    [
        set_reminder,
        set_routine,
        set_monitor,
        list_schedules,
        pause_schedule,
        resume_schedule,
        delete_schedule,
    ],
    scope="channel",
    # A run cannot create schedules, or they could multiply without end.
    suits=lambda request: not isinstance(request, ScheduledRun),
    topic="routines, monitors, schedules",
    ability="set reminders and monitors",
)
CHECKING = Family([report_check], suits=is_quiet, topic="reporting a check")
