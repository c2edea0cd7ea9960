"""Checking each call that the model asked for: may it run, and at what risk?"""

from dataclasses import dataclass
from itertools import dropwhile
from typing import Any

from lucy.completion import WRAPPER, Call, Completion
from lucy.conversation import Json, Risk, Words
from lucy.session.records import UNKNOWN, Decided, Finished, Joined, Started
from lucy.session.tasks import Task
from lucy.slack import cards
from lucy.tools.tool import Tool, ToolContext, ToolFailed
from lucy.tools.toolbox import Toolbox

MOST_CALLS_IN_A_STEP = 40
REPEAT = "Not run: this repeats an identical call that was just made. Use that one's result."
OVERTAKEN = "Not run: the asker wrote again first. Read that, and repeat the call if it still fits."


@dataclass(frozen=True)
class Ready:
    call: Call
    tool: Tool
    arguments: Any
    risk: Risk
    shown: Json


def check_call(call: Call, toolbox: Toolbox, context: ToolContext) -> Ready | Finished:
    """The call ready to run, or else the result that it gets without running."""
    task, step = context.task, context.task.all(Completion)[-1]
    if any(started.call == call.id and started.risk != "read" for started in task.all(Started)):
        return Finished(call.id, "unknown", UNKNOWN)
    try:
        tool, arguments = _understood(call, step, toolbox)
        risk = _risk(call, tool, arguments, context)
        shown = (
            tool.preview(arguments, context)
            if tool.preview and risk == "approve"
            else call.parsed()
        )
    except ToolFailed as error:
        return Finished(call.id, "failed", str(error))
    ready = Ready(call, tool, arguments, risk, shown or {})
    if risk == "read":
        return ready
    if _is_overtaken(task, is_approved=call.id in task.approved):
        return Finished(call.id, "skipped", OVERTAKEN)
    if any(other.fingerprint == call.fingerprint for other in step.calls[: step.calls.index(call)]):
        return Finished(call.id, "skipped", REPEAT)
    if risk == "approve" and len(cards.Proposal("", ready.shown).exact) > cards.MOST_CHARACTERS:
        why = f"more than {cards.MOST_CHARACTERS:,} characters of arguments cannot be shown"
        return Finished(call.id, "failed", f"Not run: it needs approval, and {why}.")
    return ready


def _risk(call: Call, tool: Tool, arguments: Any, context: ToolContext) -> Risk:
    task = context.task
    if call.id in task.approved or (
        tool.needs_approval and tool.needs_approval(arguments, context)
    ):
        return "approve"
    # A page or an email may be what put the idea in the model's head.
    is_tainted = any(s.reads_outsiders for t in context.tasks.values() for s in t.all(Started))
    if tool.risk == "write" and (is_tainted or _may_have_run(call, task)):
        return "approve"
    return tool.risk


def _understood(call: Call, step: Completion, toolbox: Toolbox) -> tuple[Tool, Any]:
    if call.held_a_secret:
        raise ToolFailed("Not run: the arguments hold one of Lucy's own credentials.")
    if step.is_cut_short and call == step.calls[-1]:
        raise ToolFailed("Not run: your output hit its length limit inside this call.")
    if step.calls.index(call) >= MOST_CALLS_IN_A_STEP:
        raise ToolFailed(f"Not run: a step may hold {MOST_CALLS_IN_A_STEP} calls at most.")
    if call.name == WRAPPER:  # A sound one has been unwrapped.
        raise ToolFailed('Invalid arguments. Give one JSON object with "name" and "arguments".')
    if (tool := toolbox.get(call.name)) is None:
        raise ToolFailed(
            f"There is no tool named {call.name[:80]!r} that this person may use here, or its "
            "app is down."
        )
    if (arguments := call.parsed()) is None:
        raise ToolFailed("Invalid arguments. They must be one complete JSON object.")
    try:
        return tool, tool.check(arguments)
    except ToolFailed as error:  # The model may have seen only a plainer schema, or none.
        raise ToolFailed(f"{error}\nThe tool: {tool.described}") from None


def _is_overtaken(task: Task, *, is_approved: bool) -> bool:
    """Whether the asker has spoken since the step. A correction is useless after the write."""
    step = task.latest(Completion).seq
    since = [entry.record for entry in task.entries if entry.seq > step]
    if is_approved:  # The click came first, so only what is said once the batch runs holds it up.
        since = list(
            dropwhile(lambda r: not (isinstance(r, Started) and r.risk == "approve"), since)
        )
    return any(
        (isinstance(record, Joined) and isinstance(record.message, Words))
        or (isinstance(record, Decided) and record.verdict != "approved")
        for record in since
    )


def _may_have_run(call: Call, task: Task) -> bool:
    """Whether the same call has an unknown outcome. Only a person may decide to repeat that."""
    calls = task.calls
    unknown = (calls[each.call] for each in task.all(Finished) if each.outcome == "unknown")
    return any(other.fingerprint == call.fingerprint for other in unknown)
