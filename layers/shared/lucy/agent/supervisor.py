"""Catching a task that goes nowhere: in code after every step, by a model on long tasks."""

from collections import Counter
from itertools import pairwise

from lucy.budget import side_call
from lucy.completion import Completion
from lucy.config import Settings
from lucy.pipeline.answers import json_object
from lucy.pipeline.output import process_output_sync
from lucy.services import Services
from lucy.session.answer import is_slip, steps_since
from lucy.session.records import Decided, Ended, Finished, Joined, Steered
from lucy.session.tasks import Task, Tasks
from lucy.session.transcript import Transcript, as_text

MOST_STEPS = 50
MOST_HOURS = 2
LONGEST_GAP_SECONDS = 3_600
FAST_TIER_STEPS = 3
FIRST_REVIEW = 10
REVIEW_EVERY = 5


def supervise(services: Services, tasks: Tasks, task: Task) -> Steered | Ended | None:
    """A change of course or the task's end, or None if it should simply go on."""
    steps = len(task.all(Completion))
    if steps >= MOST_STEPS:
        return _over_the_limit(f"{MOST_STEPS} steps")
    if _seconds_at_work(task, services.clock.now()) >= MOST_HOURS * 3600:
        return _over_the_limit(f"{MOST_HOURS} hours")
    if can_leave_the_fast_tier(task, services.settings) and _struggles(task):
        return Steered("default")
    if trouble := circling(task):
        if any(steered.is_circling for steered in task.all(Steered)):
            return Ended("failed", f"I couldn't finish this, so I've stopped: {trouble}.")
        return Steered(_one_tier_up(task.tier), trouble, is_circling=True)
    if steps >= FIRST_REVIEW and len(steps_since(task, task.latest(Steered).seq)) >= REVIEW_EVERY:
        return _review(services, tasks, task)
    return None


def _seconds_at_work(task: Task, now: float) -> float:
    """The time since the last card. A long gap was an outage, and does not count in full."""
    since = task.latest(Decided)
    steps = [
        e.at
        for e in task.entries
        if e.seq > since.seq and isinstance(e.record, Completion | Finished)
    ]
    times = [since.at, *steps, now]
    return sum(min(later - earlier, LONGEST_GAP_SECONDS) for earlier, later in pairwise(times))


def can_leave_the_fast_tier(task: Task, settings: Settings) -> bool:
    models = settings.provider.models
    return task.tier == "fast" and models["fast"] != models["default"]


def _one_tier_up(tier: str) -> str:
    return "default" if tier in ("fast", "document") else "frontier"


def _struggles(task: Task) -> bool:
    steps, results = task.all(Completion), task.results.values()
    has_slipped = any(map(is_slip, steps)) or any(
        each.outcome in ("failed", "erred") for each in results
    )
    return has_slipped or len(steps) >= FAST_TIER_STEPS


def circling(task: Task) -> str:
    """What is wrong with the steps since the last change of course, if anything."""
    changes = [e.seq for e in task.entries if isinstance(e.record, Steered) and e.record.trouble]
    steps, results = steps_since(task, max([task.latest(Joined).seq, *changes])), task.results
    last_three = [step.calls for step in steps[-3:]] if len(steps) >= 3 else [()]
    # Running the tests again after each fix is no circle, since the results differ.
    seen = Counter(
        pair for step in steps for pair in {(c.fingerprint, results[c.id].text) for c in step.calls}
    )
    in_a_row = set.intersection(*({call.fingerprint for call in calls} for calls in last_three))
    if in_a_row or max(seen.values(), default=0) >= 3:
        return "I kept making the same call without getting further"
    if all(calls and all(results[c.id].outcome != "done" for c in calls) for calls in last_three):
        return "one attempt after another failed"
    if len(steps) >= 2 and all(map(is_slip, steps[-2:])):
        return "I kept coming up with no answer"
    return ""


def _over_the_limit(limit: str) -> Ended:
    reply = f"I've stopped without finishing, at my limit of {limit} for one task."
    return Ended("failed", f"{reply} Ask me to carry on if you want more.")


def _review(services: Services, tasks: Tasks, task: Task) -> Steered | Ended:
    tier = task.tier
    recent = as_text(Transcript.of(tasks, task).parts()[-30:], 600)
    material = f"The request: {task.request.text[:2000]}\n\nThe latest steps:\n{recent}"
    answer = json_object(side_call(services.budget, task.request, "supervisor", material, 20))
    why = answer["why"].strip()[:500] if isinstance(answer.get("why"), str) else ""
    said = process_output_sync(why, services.settings.secrets)
    match answer.get("verdict"):
        case "replan" if why:
            return Steered(tier, why)
        case "move_up":
            return Steered(_one_tier_up(tier))
        case "ask" if why:
            return Ended("failed", f"{services.line('supervisor_ask_user')} {said}")
        case "give_up" if why:
            return Ended("failed", f"I couldn't finish this, so I've stopped. {said}")
    return Steered(tier)
