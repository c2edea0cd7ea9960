"""What becomes of each call that the model asked for. These are decisions only."""

from dataclasses import dataclass
from typing import Any

from lucy.agent.approvals import size_on_card
from lucy.completion import Call, Completion
from lucy.conversation import Risk
from lucy.slack import cards
from lucy.store.records import Decided, Finished, Joined, Started
from lucy.store.tasks import Task
from lucy.tools.tool import Tool, ToolFailed
from lucy.tools.toolbox import Toolbox

MOST_CALLS_IN_A_STEP = 40
UNKNOWN = "Outcome unknown: the call started and no result came. It may have taken effect."
REPEAT = "Not run: this repeats an identical call that was just made. Use that one's result."
OVERTAKEN = "Not run: the asker wrote again first. Read that, and repeat the call if it still fits."


@dataclass(frozen=True)
class Ready:
    call: Call
    tool: Tool
    arguments: Any
    risk: Risk


def vet(call: Call, task: Task, toolbox: Toolbox) -> Ready | Finished:
    if any(started.call == call.id and started.risk != "read" for started in task.all(Started)):
        return Finished(call.id, "unknown", UNKNOWN)
    step = task.all(Completion)[-1].calls
    earlier = step[: step.index(call)]
    try:
        tool, arguments = _understood(call, len(earlier), toolbox)
    except ToolFailed as error:
        return Finished(call.id, "failed", str(error))
    if tool.risk == "read" or call.id in task.approved:
        return Ready(call, tool, arguments, tool.risk)
    if _is_overtaken(task):
        return Finished(call.id, "skipped", OVERTAKEN)
    if any(other.fingerprint == call.fingerprint for other in earlier):
        return Finished(call.id, "skipped", REPEAT)
    risk: Risk = "approve" if _may_have_run(call, task) else tool.risk
    if risk == "approve" and size_on_card(call) > cards.MOST_CHARACTERS:
        why = f"more than {cards.MOST_CHARACTERS:,} characters of arguments cannot be shown"
        return Finished(call.id, "failed", f"Not run: it needs approval, and {why}.")
    return Ready(call, tool, arguments, risk)


def _understood(call: Call, position: int, toolbox: Toolbox) -> tuple[Tool, Any]:
    if position >= MOST_CALLS_IN_A_STEP:
        raise ToolFailed(f"Not run: a step may hold {MOST_CALLS_IN_A_STEP} calls at most.")
    if (tool := toolbox.get(call.name)) is None:
        raise ToolFailed(f"There is no tool named {call.name[:80]!r} available here.")
    if (arguments := call.parsed()) is None:
        raise ToolFailed("Invalid arguments. They must be one complete JSON object.")
    return tool, tool.check(arguments)


def _is_overtaken(task: Task) -> bool:
    """A correction is useless once the write that it corrects has run."""
    step = task.latest(Completion).seq
    return any(
        isinstance(entry.record, Joined)
        or (isinstance(entry.record, Decided) and entry.record.verdict != "approved")
        for entry in task.entries
        if entry.seq > step
    )


def _may_have_run(call: Call, task: Task) -> bool:
    """Only a person may decide to repeat a write whose outcome is unknown."""
    calls = task.calls
    unknown = (calls[each.call] for each in task.all(Finished) if each.outcome == "unknown")
    return any(other.fingerprint == call.fingerprint for other in unknown)
