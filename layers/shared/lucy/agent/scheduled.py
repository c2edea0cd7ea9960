"""What sets a scheduled run apart: its briefing, a monitor's silence, and the count of failures."""

from dataclasses import replace

from lucy.agent.services import Services
from lucy.conversation import Message, Thread
from lucy.pipeline.mrkdwn import inert
from lucy.pipeline.prompt import as_data, prompt_file
from lucy.slack.client import Refused
from lucy.slack.delivery import Post
from lucy.slack.text import plain
from lucy.store import schedules
from lucy.store.records import Ended
from lucy.store.schedules import Schedule
from lucy.store.tasks import Task
from lucy.telemetry import log_failure
from lucy.tools.schedules import Check, report_check

MOST_FAILURES = 3


def briefing(services: Services, run: Message) -> str:
    if not run.is_quiet:
        return prompt_file("nudges/routine")
    schedule = schedules.get(services.table, run.user, run.schedule)
    last_seen = (schedule and schedule.last_seen) or "(this is the first check)"
    return f"{prompt_file('nudges/monitor')}\n{as_data('what the last check saw', last_seen)}"


def check_of(task: Task) -> Check | None:
    """What a monitor's run found. None if it could not tell."""
    calls, results = task.calls.values(), task.results
    made = [c for c in calls if c.name == report_check.name and c.id in results]
    checks = [Check(**c.parsed() or {}) for c in made if results[c.id].outcome == "done"]
    return checks[-1] if checks and checks[-1].state != "unknown" else None


def as_an_alert(services: Services, task: Task, ended: Ended) -> Ended:
    """Code, not the model, decides whether a monitor speaks: once for each breach."""
    check, run = check_of(task), task.request
    schedule = schedules.get(services.table, run.user, run.schedule)
    if schedule is None or check is None:
        return Ended("quiet", "")
    is_news = check.state == "changed" and schedule.last_seen not in ("", check.observed)
    if is_news or (check.state == "breached" and not schedule.is_breached):
        return replace(ended, reply=f"<@{run.user}> {ended.reply}")
    return Ended("quiet", "")


def note_run(
    services: Services, run: Message, *, has_failed: bool, check: Check | None = None
) -> None:
    schedule = run.schedule and schedules.get(services.table, run.user, run.schedule)
    if not schedule or schedule.last_run >= run.ts:
        return
    if not has_failed:
        seen = (
            {"last_seen": check.observed, "is_breached": check.state == "breached"} if check else {}
        )
        schedules.change(services.table, schedule, last_run=run.ts, failures=0, **seen)
    elif schedule.failures + 1 < MOST_FAILURES or schedule.is_paused:
        schedules.change(services.table, schedule, last_run=run.ts, failures=schedule.failures + 1)
    else:
        _tell_owner(services, schedule, run)
        schedules.change(services.table, schedule, last_run=run.ts, is_paused=True)


def _tell_owner(services: Services, schedule: Schedule, run: Message) -> None:
    """In their DM, since the channel may be the very thing that fails."""
    text = (
        f"I've paused your {schedule.kind} in <#{run.channel}>, because its last {MOST_FAILURES} "
        f"runs failed: “{inert(plain(run.text)[:200])}”. Check that I'm still in the channel and "
        f"can reach what it needs, then ask me to resume `{schedule.id}`."
    )
    try:
        dm = Thread(run.team, services.people.dm(run.user), "")
        services.delivery.post_once(Post(dm, f"{run.ts}/paused", text, run.ts), lambda _: True)
    except Refused as refusal:
        log_failure("Could not tell a schedule's owner", refusal)
