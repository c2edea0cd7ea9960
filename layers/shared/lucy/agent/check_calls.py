"""Checking each call that the model asked for: may it run, and at what risk?"""

import json
from dataclasses import dataclass
from itertools import dropwhile, pairwise
from typing import Any
from urllib.parse import unquote

from lucy.completion import WRAPPER, Call, Completion
from lucy.conversation import Json, Risk, Words
from lucy.pipeline.secrets import MASK
from lucy.session.records import UNKNOWN, Decided, Finished, Joined, Started
from lucy.session.tasks import Task
from lucy.session.writes import is_in_doubt
from lucy.slack import cards
from lucy.tools.tool import Tool, ToolContext, ToolFailed
from lucy.tools.toolbox import Toolbox

MOST_CALLS_IN_A_STEP = 40
REPEAT = "Not run: this repeats an identical call that was just made. Use that one's result."
OVERTAKEN = "Not run: the asker wrote again first. Read that, and repeat the call if it still fits."
MASKED = (
    f"Not run: the arguments hold {MASK}, which stands for a credential that you were not shown. "
    "Leave that part out, and tell the asker."
)
IN_DOUBT = "My last attempt at this may have gone through, so please check before I try again."


@dataclass(frozen=True)
class Ready:
    call: Call
    tool: Tool
    arguments: Any
    risk: Risk
    shown: Json
    """What a card shows of it."""
    reason: str
    """Why it needs a card, if it does."""
    is_approved: bool


def check_call(call: Call, toolbox: Toolbox, context: ToolContext) -> Ready | Finished:
    """The call ready to run, or else the result that it gets without running."""
    try:
        checked = _checked(call, toolbox, context)
    except ToolFailed as error:
        checked = Finished(call.id, "failed", str(error))
    can_resume = isinstance(checked, Ready) and checked.tool.is_resumable and checked.is_approved
    if context.task.has_started(call) and not can_resume:
        return Finished(call.id, "unknown", UNKNOWN)
    return checked


def _checked(call: Call, toolbox: Toolbox, context: ToolContext) -> Ready | Finished:
    task, step = context.task, context.task.all(Completion)[-1]
    tool, arguments = _understood(call, step, toolbox)
    reason = _why_ask(call, tool, arguments, context)
    risk = "approve" if reason is not None or call.id in task.approved else tool.risk
    if risk == "read":
        return Ready(call, tool, arguments, risk, {}, "", False)
    if _is_overtaken(task, is_approved=call.id in task.approved):
        return Finished(call.id, "skipped", OVERTAKEN)
    if any(
        after == call and before.fingerprint == call.fingerprint
        for before, after in pairwise(step.calls)
    ):
        return Finished(call.id, "repeated", REPEAT)
    shown = tool.preview(arguments, context) if tool.preview else call.parsed() or {}
    if risk == "approve" and len(cards.Proposal("", shown).exact) > cards.MOST_CHARACTERS:
        why = f"more than {cards.MOST_CHARACTERS:,} characters of arguments cannot be shown"
        raise ToolFailed(f"Not run: it needs approval, and {why}.")
    # An approval is for what the card showed. If that has changed since, it is asked for again.
    return Ready(
        call, tool, arguments, risk, shown, reason or "", task.approved.get(call.id) == shown
    )


def _why_ask(call: Call, tool: Tool, arguments: Any, context: ToolContext) -> str | None:
    if tool.risk != "read" and is_in_doubt(call, context.tasks):
        return IN_DOUBT
    # A page or an email may be what put the idea in the model's head.
    is_tainted = any(s.reads_outsiders for t in context.tasks.values() for s in t.all(Started))
    if tool.risk == "approve" or (tool.risk == "write" and is_tainted):
        return ""
    return "" if tool.needs_approval and tool.needs_approval(arguments, context) else None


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
    if MASK in unquote(json.dumps(arguments)):
        raise ToolFailed(MASKED)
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
        or (isinstance(record, Decided) and record.verdict not in ("approved", "outdated"))
        for record in since
    )
