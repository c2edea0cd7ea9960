"""Reminders, routines, monitors and triggers, and the alarm that Scheduler holds for each.

Scheduler only ever holds the next run, as a one-off in UTC. The one after is worked out here when
that fires, so there is no second reading of a cron line to disagree over a clock change.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Literal, cast, get_args

from lucy.conversation import Json, ScheduledRun, Scope, fields_of
from lucy.cue import Cue
from lucy.pipeline.timing import BadTime, Rhythm, in_words
from lucy.pipeline.webhooks import secret_of
from lucy.store import listeners, migrations
from lucy.store.kinds import Kind, named_in_partition, within_of
from lucy.store.listeners import Listener
from lucy.store.refusals import ignoring
from lucy.store.table import DUE_INDEX, Table

if TYPE_CHECKING:
    from types_boto3_scheduler import EventBridgeSchedulerClient

LATE_SECONDS = 600
"""Scheduler is at most a minute late, so by now an alarm was lost or held up."""
SOON_SECONDS = 30
FAR_OFF = 2**40
"""A time by which every schedule is due. A trigger has it while no event is kept waiting."""
Sort = Literal["reminder", "routine", "monitor", "trigger"]
SCHEDULES = Kind(
    "schedules",
    "[Schedules](schedules.md) and triggers, and what a monitor last read and saw",
    named_in_partition,
    "Until deleted or ended",
    "Their owner, and the place where they run",
)


@dataclass(frozen=True)
class Schedule:
    id: str
    kind: Sort
    run: ScheduledRun
    """What each run is a copy of: who asked, where, and what to say or do."""
    rhythm: Rhythm
    until: int = 0
    due: int = 0
    """The next run. An alarm for any other time is stale."""
    is_paused: bool = False
    failures: int = 0
    last_run: str = ""
    last_seen: str = ""
    is_breached: bool = False
    last_matches: list[str] = field(default_factory=list)
    last_sources: list[str] = field(default_factory=list)
    """The messages and notes behind `last_seen`."""
    allowed: list[str] = field(default_factory=list)
    """The tools that its owner has allowed it."""
    last_scope: Scope = "workspace"
    """What its last check could draw on."""
    reads: list[list[str]] = field(default_factory=list)
    """Each read of a monitor's last check: its tool, its arguments and the hash of its result."""
    reads_until: int = 0
    cue: Cue | None = None
    """What sets it off, if it is a trigger."""
    capped_until: int = 0
    new_since: str = ""
    """The `ts` at which a trigger was set, for as long as triage may not know of it."""
    new_until: int = 0
    unmarked: list[str] = field(default_factory=list)
    """The messages that then lacked its emoji."""

    @property
    def occasion(self) -> str:
        return str(self.cue or self.rhythm)

    @property
    def is_a_webhook(self) -> bool:
        return self.cue is not None and self.cue.source == "webhook"

    def secret(self, signing_secret: str) -> str:
        name = self.cue.secret_name if self.cue else ""
        return secret_of(signing_secret, self.run.user, self.id, name)

    @property
    def standing(self) -> str:
        if self.cue:
            state = "paused" if self.is_paused else f"at most {self.cue.limits}"
            until = in_words(self.capped_until, self.rhythm.timezone)
            return f"{self.cue}, {state}" + f", held by a cap until {until}" * bool(
                self.capped_until
            )
        timezone = self.rhythm.timezone
        state = "paused" if self.is_paused else f"next on {in_words(self.due, timezone)}"
        until = f", until {in_words(self.until, timezone)}" if self.until else ""
        return f"{self.rhythm}, {state}{until}"

    def caught_up(self, now: float) -> "Schedule":
        """As `resumed`, but one that runs once and is overdue runs in a moment."""
        is_overdue = self.due <= now and not self.rhythm.repeats
        return (replace(self, due=int(now) + SOON_SECONDS) if is_overdue else self).resumed(now)

    def resumed(self, now: float) -> "Schedule":
        if self.cue:  # Events may be waiting. What happened during the pause is none.
            fresh = replace(self, new_since=self.new_since and f"{now:.6f}", unmarked=[])
            return replace(fresh, due=int(now) + 1, is_paused=False, failures=0, capped_until=0)
        due = self.due if self.due > now else self.rhythm.after(self.due, now)
        if not due or 0 < self.until < due:
            raise BadTime("Its time has passed. Delete it and set a new one.")
        return replace(self, due=int(due), is_paused=False, failures=0)


@dataclass(frozen=True)
class Alarm:
    """What Scheduler sends when a run is due. Its time names the run on every delivery."""

    owner: str
    schedule: str
    due: int

    @classmethod
    def of(cls, schedule: Schedule) -> "Alarm":
        return cls(schedule.run.user, schedule.id, schedule.due)

    @property
    def group(self) -> str:
        """A FIFO group of its own, so that it does not wait behind its thread's work."""
        return f"schedule/{self.schedule}"

    @property
    def name(self) -> str:
        return f"{self.schedule}-{self.due}"


@dataclass(frozen=True)
class Scheduler:
    client: Callable[[], "EventBridgeSchedulerClient"]
    """Makes the client on first use, since most tasks schedule nothing."""
    group: str
    queue_arn: str
    role_arn: str

    def arm(self, alarm: Alarm) -> None:
        if alarm.due < FAR_OFF:
            self.send_at(alarm.due, alarm.name, asdict(alarm), alarm.group)

    def disarm(self, alarm: Alarm) -> None:
        self.call_off(alarm.name)

    def send_at(self, due: int, name: str, body: Json, fifo_group: str) -> None:
        """Have a message put on the queue at that time, once however often its name is given."""
        client, at = self.client(), datetime.fromtimestamp(due, UTC)
        with ignoring("ConflictException"):
            client.create_schedule(
                Name=name,
                GroupName=self.group,
                ScheduleExpression=f"at({at:%Y-%m-%dT%H:%M:%S})",
                FlexibleTimeWindow={"Mode": "OFF"},
                ActionAfterCompletion="DELETE",
                Target={
                    "Arn": self.queue_arn,
                    "RoleArn": self.role_arn,
                    "Input": json.dumps(body),
                    "SqsParameters": {"MessageGroupId": fifo_group},
                },
            )

    def call_off(self, name: str) -> None:
        client = self.client()
        with ignoring("ResourceNotFoundException"):
            client.delete_schedule(Name=name, GroupName=self.group)


def start(table: Table, scheduler: Scheduler, schedule: Schedule) -> None:
    # An alarm with no schedule does nothing, while a schedule with no alarm would never run.
    scheduler.arm(Alarm.of(schedule))
    item = asdict(schedule)
    item |= {"origin": json.dumps(item.pop("run")), "rhythm": json.dumps(item["rhythm"])}
    item["cue"] = item["cue"] and json.dumps(item["cue"])
    table.put(SCHEDULES.key(schedule.run.user, schedule.id), item)
    if schedule.cue:
        run = schedule.run
        listeners.add(table, Listener(schedule.id, run.user, schedule.cue.source, run.channel))


def with_new_secret(table: Table, trigger: Schedule, name: str) -> Schedule:
    cue = replace(cast("Cue", trigger.cue), secret_name=name)
    change(table, trigger, cue=json.dumps(asdict(cue)))
    return replace(trigger, cue=cue)


def change(table: Table, schedule: Schedule, **values: Any) -> None:
    """Set only these fields, so that a pause or a deletion meanwhile is not undone."""
    sets = ", ".join(f"#{name} = :{name}" for name in values)
    key = SCHEDULES.key(schedule.run.user, schedule.id)
    table.update(key, f"SET {sets}", "attribute_exists(#pk)", **values)


def get(table: Table, owner: str, name: str) -> Schedule | None:
    item = table.get(SCHEDULES.key(owner, name))
    return schedule_in(item) if item else None


def of(table: Table, owner: str) -> list[Schedule]:
    return list(map(schedule_in, SCHEDULES.items(table, owner)))


def overdue(table: Table, before: float) -> Iterator[Alarm]:
    """An alarm for each of anyone's schedules that should have run by then, and has not."""
    return _indexed(table, before, are_paused=False)


def paused(table: Table) -> Iterator[Alarm]:
    return _indexed(table, FAR_OFF, are_paused=True)


def _indexed(table: Table, before: float, *, are_paused: bool) -> Iterator[Alarm]:
    for kind in get_args(Sort):
        where = "#kind = :kind AND #due <= :before"
        for item in table.query(where, index=DUE_INDEX, kind=kind, before=int(before)):
            if item["is_paused"] == are_paused:
                yield Alarm(within_of(item), item["sk"], int(item["due"]))


def delete(table: Table, schedule: Schedule) -> None:
    if schedule.cue:
        listeners.remove(table, schedule.id, schedule.run.user)
    table.delete(SCHEDULES.key(schedule.run.user, schedule.id))


def end(table: Table, scheduler: Scheduler, schedule: Schedule) -> None:
    delete(table, schedule)
    scheduler.disarm(Alarm.of(schedule))


def schedule_in(item: Json) -> Schedule:
    fields = {k: v for k, v in fields_of(Schedule, item).items() if k != "rhythm"}
    numbers = "until", "due", "failures", "reads_until", "capped_until", "new_until"
    fields |= {name: int(item.get(name, 0)) for name in numbers}
    fields["cue"] = Cue.parse(item["cue"]) if item.get("cue") else None
    return Schedule(
        run=cast("ScheduledRun", migrations.message_in(item, "origin")),
        rhythm=Rhythm(**json.loads(item["rhythm"])),
        **fields,
    )
