"""What sets a scheduled run apart: its context, a monitor's silence, and the count of failures."""

from dataclasses import replace

from lucy.conversation import Request, ScheduledRun, Thread
from lucy.pipeline.mrkdwn import inert
from lucy.services import Services
from lucy.session.records import Ended
from lucy.session.tasks import Task
from lucy.slack.client import Refused
from lucy.slack.delivery import Post
from lucy.slack.text import plain
from lucy.store import schedules
from lucy.telemetry import log_failure
from lucy.text.data import as_data
from lucy.tools.schedules import Check, report_check

MOST_FAILURES = 3
_PAUSED = (
    "I've paused your schedule in {channel}, because its last three runs failed: {text}. Check "
    "that I'm still in the channel and can reach what it needs, then ask me to resume `{id}`."
)


def last_check(services: Services, run: ScheduledRun) -> str:
    """For a monitor's run, what it saw the time before."""
    if not run.is_quiet:
        return ""
    schedule = schedules.get(services.table, run.user, run.schedule)
    # What it saw with a member's rights is not for a channel that outsiders have since joined.
    is_as_it_was = schedule and schedule.origin.is_shared == run.is_shared
    last_seen = (schedule and is_as_it_was and schedule.last_seen) or "(this is the first check)"
    return as_data("what the last check saw", last_seen)


def check_of(task: Task) -> Check | None:
    """What a monitor's run found. None if it could not tell."""
    calls, results = task.calls.values(), task.results
    made = [c for c in calls if c.name == report_check.name and c.id in results]
    checks = [Check(**c.parsed() or {}) for c in made if results[c.id].outcome == "done"]
    return checks[-1] if checks and checks[-1].state != "unknown" else None


def as_an_alert(services: Services, run: ScheduledRun, check: Check | None, ended: Ended) -> Ended:
    """The reply as an alert, or a quiet end. Code decides which: one alert for each breach."""
    schedule = schedules.get(services.table, run.user, run.schedule)
    if schedule is None or check is None:
        return Ended("quiet", "")
    is_news = check.state == "changed" and schedule.last_seen not in ("", check.observed)
    if is_news or (check.state == "breached" and not schedule.is_breached):
        return replace(ended, reply=f"<@{run.user}> {ended.reply}")
    return Ended("quiet", "")


def note_run(
    services: Services,
    run: Request,
    *,
    has_failed: bool = False,
    refusal: str = "",
    check: Check | None = None,
) -> None:
    """Record how a run went, and pause a failing schedule. `refusal` is Slack's error, if any."""
    if not isinstance(run, ScheduledRun):
        return
    table, schedule = services.table, schedules.get(services.table, run.user, run.schedule)
    if schedule is None:  # That was its last run, so nothing else would ever tell them.
        if refusal:
            _tell_owner(services, run, "I couldn't post this for you in {channel}: {text}.")
    elif schedule.last_run >= run.ts:
        return
    elif not (has_failed or refusal):
        seen = (
            {"last_seen": check.observed, "is_breached": check.state == "breached"} if check else {}
        )
        schedules.change(table, schedule, last_run=run.ts, failures=0, **seen)
    elif schedule.failures + 1 < MOST_FAILURES or schedule.is_paused:
        schedules.change(table, schedule, last_run=run.ts, failures=schedule.failures + 1)
    else:
        _tell_owner(services, run, _PAUSED)
        schedules.change(table, schedule, last_run=run.ts, is_paused=True)


def _tell_owner(services: Services, run: ScheduledRun, template: str) -> None:
    """Post in the owner's DM, since the channel may be the very thing that fails."""
    quoted = f"“{inert(plain(run.text)[:500])}”"
    text = template.format(channel=f"<#{run.channel}>", text=quoted, id=run.schedule)
    try:
        dm = Thread(run.team, services.people.dm(run.user), "")
        services.delivery.post_once(Post(dm, f"{run.ts}/owner", text, run.ts), lambda _: True)
    except Refused as refusal:
        log_failure("Could not tell a schedule's owner", refusal)
