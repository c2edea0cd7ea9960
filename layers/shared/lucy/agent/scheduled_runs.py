"""What sets a scheduled run apart: its context, a monitor's silence, and the count of failures."""

from contextlib import suppress
from dataclasses import replace

from lucy.access import Access
from lucy.agent import detour
from lucy.agent.monitors import reads_to_keep
from lucy.conversation import Json, Person, Request, ScheduledRun, is_triggered
from lucy.pipeline.timing import Rhythm
from lucy.provenance import OTHERS, OURS, Provenance
from lucy.services import Services
from lucy.session.records import Asked, Ended
from lucy.session.tasks import Task
from lucy.slack.client import Refused
from lucy.slack.delivery import Post
from lucy.slack.text import plain, quoted
from lucy.store import deletions, schedules
from lucy.store.schedules import Schedule, Sort
from lucy.text.data import as_data
from lucy.tools.schedules import Check, report_check

MOST_FAILURES = 3
MOST_SOURCES = 2_000


def last_check(services: Services, run: Request, access: Access) -> tuple[str, Provenance]:
    """For a monitor's run, what it saw the time before."""
    if not (isinstance(run, ScheduledRun) and run.is_quiet):
        return "", Provenance(OURS)
    about, schedule = (
        "what the last check saw",
        schedules.get(services.table, run.user, run.schedule),
    )
    # What it saw with a member's rights is not for a channel that outsiders have since joined.
    is_shown = schedule and schedule.last_seen and access.includes(schedule.last_scope)
    if not (schedule and is_shown) or deletions.among(services.table, schedule.last_sources):
        return as_data(about, "(this is the first check)"), Provenance(OURS)
    matches = f"\nmatches: {', '.join(schedule.last_matches)}" if schedule.last_matches else ""
    return as_data(about, schedule.last_seen + matches), Provenance(
        OTHERS, (), tuple(schedule.last_sources)
    )


def check_of(task: Task) -> Check | None:
    """What a monitor's run found. None if it could not tell."""
    calls, results = task.calls.values(), task.results
    made = [c for c in calls if c.name == report_check.name and c.id in results]
    checks = [Check(**c.parsed() or {}) for c in made if results[c.id].outcome == "done"]
    return checks[-1] if checks and checks[-1].state != "unknown" else None


def as_an_alert(services: Services, run: ScheduledRun, check: Check | None, ended: Ended) -> Ended:
    """The reply as an alert, or a quiet end. Code decides which, by what the last check saw."""
    schedule = schedules.get(services.table, run.user, run.schedule)
    if schedule is None or check is None or not _is_news(check, schedule):
        return Ended("quiet", "")
    return replace(ended, reply=f"<@{run.user}> {ended.reply}")


def _is_news(check: Check, last: Schedule) -> bool:
    """One alert for each breach, each thing that newly meets the condition, and each change."""
    if check.state == "changed":
        return last.last_seen not in ("", check.observed)
    is_more = not set(check.matches) <= set(last.last_matches)
    return check.state == "breached" and (is_more or not last.is_breached)


def trouble_of(task: Task) -> str:
    """Why a run counts as failed, in words for its owner. Empty if it does not."""
    ended, asked = task.all(Ended)[-1], task.last(Asked)
    # Otherwise colleagues could switch a trigger off, just by keeping it busy.
    is_unapproved = ended.outcome == "expired" and not (asked and asked.question)
    if is_triggered(task.request) and (ended.resets_at or is_unapproved):
        return ""
    if ended.outcome not in ("answered", "quiet", "stopped"):
        return ended.reply
    is_blind = ended.outcome == "quiet" and check_of(task) is None
    return "I couldn't find out what I'm to check." if is_blind else ""


def note_run(
    services: Services, run: Request, *, trouble: str = "", seen: tuple[Check, Task] | None = None
) -> None:
    """Record how a run went, and pause a schedule that keeps failing."""
    if not isinstance(run, ScheduledRun):
        return
    table, schedule = services.table, schedules.get(services.table, run.user, run.schedule)
    if schedule is None or schedule.last_run >= run.ts:
        return
    changes: Json = {"last_run": run.ts, "failures": schedule.failures + 1 if trouble else 0}
    changes["reads"] = []
    if seen:
        check, task = seen
        sources = task.provenance.sources[-MOST_SOURCES:]
        changes |= {"last_scope": task.opened.access.scope, "last_sources": list(sources)}
        changes |= {"last_seen": check.observed, "last_matches": check.matches}
        changes |= {"is_breached": check.state == "breached"} | reads_to_keep(task, check)
    if changes["failures"] >= MOST_FAILURES and not schedule.is_paused:
        _tell_of_the_pause(services, run, trouble)
        changes["is_paused"] = True
    schedules.change(table, schedule, **changes)


def wait_out_the_cap(services: Services, task: Task) -> None:
    """Keep a trigger's further events until its daily cap has room, or each would only say so."""
    run, until = task.request, task.all(Ended)[-1].resets_at
    if (
        is_triggered(run)
        and until
        and (trigger := schedules.get(services.table, run.user, run.schedule))
    ):
        schedules.change(services.table, trigger, capped_until=until)


def allow(services: Services, run: ScheduledRun, tool: str) -> None:
    """Keep an allowance with the schedule, which outlasts its thread's log.

    Not for a trigger, whose runs are in many threads, where the button spoke of one.
    """
    if schedule := schedules.get(services.table, run.user, run.schedule):
        schedules.change(services.table, schedule, allowed=sorted({*schedule.allowed, tool}))


def note_absence(services: Services, run: ScheduledRun) -> None:
    """A run may not be served in its channel. No later run would fare better."""
    text = (
        f"I can't run your schedule {quoted(plain(run.text), 500)} in <#{run.channel}>: a guest "
        "has joined since you set it, or I can't see that we're both still there."
    )
    if schedule := schedules.get(services.table, run.user, run.schedule):
        schedules.change(services.table, schedule, is_paused=True)
        text += f" I've paused it. Once that's sorted, ask me to resume `{run.schedule}`."
    detour.notify(services, run, text)


def put_back(services: Services, run: ScheduledRun, owner: Person) -> None:
    """Make a run that could not begin due again. If it was its schedule's last, that is gone."""
    if run.events:  # A trigger has no time at which to be due.
        return
    kind: Sort = "reminder" if run.reply else "monitor" if run.is_quiet else "routine"
    last = Schedule(run.schedule, kind, replace(run, reply=""), Rhythm(owner.timezone))
    schedule = schedules.get(services.table, run.user, run.schedule) or last
    due = max(int(services.clock.now()), int(run.received)) + 1
    schedules.start(services.table, services.scheduler, replace(schedule, due=due))


def note_departure(services: Services, owner: str) -> None:
    """Someone has left: remove their accounts, and pause each schedule and tell its channel."""
    services.accounts.disconnect_all(owner)
    for schedule in (each for each in schedules.of(services.table, owner) if not each.is_paused):
        run = schedule.run
        text = (
            f"I've paused the {schedule.kind} that was set here, because its owner has left. An "
            f"admin can give it to somebody else: `/lucy admin hand {schedule.id} @someone`."
        )
        post = Post(run.thread, f"{schedule.id}/left/{owner}", text, run.ts, origin=OURS)
        if not run.is_dm:
            with suppress(Refused):
                post = replace(post, is_broadcast=run.is_broadcast)
                services.delivery.post_once(post, lambda _: True)
        schedules.change(services.table, schedule, is_paused=True)


def _tell_of_the_pause(services: Services, run: ScheduledRun, trouble: str) -> None:
    text = (
        f"I've paused your schedule {quoted(plain(run.text), 500)} in <#{run.channel}>, because "
        f"its last three runs failed. The last one ended like this:\n> {trouble}\n"
        f"Once that's sorted, ask me to resume `{run.schedule}`."
    )
    detour.notify(services, run, text)
