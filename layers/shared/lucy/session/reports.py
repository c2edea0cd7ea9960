"""What she says about her own work. It is read from the log, so no model can misreport it."""

import re
from collections import defaultdict
from collections.abc import Mapping

from lucy.completion import Call, Completion
from lucy.conversation import Request
from lucy.pipeline.actions import render
from lucy.pipeline.addressing import own_words
from lucy.pipeline.mrkdwn import inert
from lucy.session.records import Ended, Finished, Started
from lucy.session.tasks import Task
from lucy.slack.text import plain
from lucy.text.english import listed

_RECEIPT = {
    "done": "{Did}",
    "failed": "Failed to {do}",
    "unknown": "Outcome unknown, so please check: I tried to {do}",
}
MOST_DETAILS = 5


def receipt(task: Task) -> str:
    """A line for each kind of change that was attempted. Empty if there was none."""
    calls, results, approved = task.calls, task.results, task.approved
    groups: dict[tuple[str, str, bool], list[Call]] = defaultdict(list)
    for started in task.all(Started):
        if started.risk != "read":
            outcome = results[started.call].outcome if started.call in results else "unknown"
            groups[outcome, started.wording, started.call in approved].append(calls[started.call])
    lines = []
    for (ending, wording, was_approved), group in groups.items():
        line = render(_RECEIPT[ending], wording, len(group)) + _details(group, results)
        lines.append(
            f"> {line}, approved by <@{task.request.user}>" if was_approved else f"> {line}"
        )
    return "\n".join(lines)


def current_step(task: Task) -> str:
    if task.last(Ended):
        return "posting the reply"
    if task.card:
        return render("waiting for approval to {do}", task.card.wordings[0])
    results = task.results
    running = [started.wording for started in task.all(Started) if started.call not in results]
    return (
        listed([render("{doing}", each) for each in list(dict.fromkeys(running))[:3]]) or "thinking"
    )


def running_status(task: Task, now: float) -> str:
    step = len(task.all(Completion)) + (not task.unanswered and not task.last(Ended))
    elapsed = _duration(now - task.request.received)
    return f"I'm {elapsed} into {_title(task.request)}, at step {step}: {current_step(task)}."


def queued_status(request: Request, now: float) -> str:
    return f"{_title(request)} is queued, and has been for {_duration(now - request.received)}."


def _details(calls: list[Call], results: Mapping[str, Finished]) -> str:
    """The tool's own note, or else each call's first plain argument, which is often its object."""
    if notes := [results[c.id].note for c in calls if c.id in results and results[c.id].note]:
        return f" ({inert('; '.join(notes))})"
    firsts = (
        next((v for v in (call.parsed() or {}).values() if isinstance(v, str | int) and v), "")
        for call in calls[:MOST_DETAILS]
    )
    shown = ", ".join(_quoted(str(first), 50) for first in firsts if first)
    more = ", …" if len(calls) > MOST_DETAILS else ""
    return f" ({shown}{more})" if shown else ""


def _title(request: Request) -> str:
    return _quoted(plain(own_words(request)) or "your message", 100)


def _quoted(text: str, most: int) -> str:
    line = " ".join(text[: 4 * most].split())
    shown = inert(line if len(line) <= most else line[: most - 1] + "…")
    # mrkdwn has no way to escape its markers but a code span.
    return f"`{shown.replace('`', 'ˋ')}`" if re.search(r"[*_~`]", shown) else f"“{shown}”"


def _duration(seconds: float) -> str:
    minutes, rest = divmod(max(0, round(seconds)), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"
