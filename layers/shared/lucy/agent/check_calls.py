"""Checking each call that the model asked for: may it run, and at what risk?"""

import json
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any
from urllib.parse import unquote

from lucy.access import Act, Reason, is_others, may_approve, why_ask
from lucy.completion import WRAPPER, Call, Completion
from lucy.conversation import Json, Risk, ScheduledRun, Words
from lucy.pipeline.secrets import MASK
from lucy.provenance import OURS, Provenance, url_hash
from lucy.session.records import UNKNOWN, Decided, Erased, Finished, Joined
from lucy.session.tasks import Task, Tasks
from lucy.session.writes import is_in_doubt
from lucy.tools import permits
from lucy.tools.tool import Tool, ToolContext, ToolFailed
from lucy.tools.toolbox import Toolbox

MOST_CALLS_IN_A_STEP = 40
MOST_APPROVERS = 25
REPEAT = "Not run: this repeats an identical call that was just made. Use that one's result."
OVERTAKEN = "Not run: the asker wrote again first. Read that, and repeat the call if it still fits."
HELD = (
    "Not run yet: the asker wrote while this call's approval card was open. Deal with what they "
    "wrote. Unless that changes or calls off this call, make exactly the same call again, with "
    "your reply as text beside it, and the card stands. If you don't, it is withdrawn."
)
LEFT_AT_A_QUESTION = " It stopped at a question of the app's, which the asker has not answered."
NO_APPROVER = "Not run: it needs an approver other than the asker, and there is none. Ask an admin."
MASKED = (
    f"Not run: the arguments hold {MASK}, which stands for a credential that you were not shown. "
    "Leave that part out, and tell the asker."
)


@dataclass(frozen=True)
class Ready:
    call: Call
    tool: Tool
    arguments: Any
    risk: Risk
    shown: Json
    """What a card shows of it."""
    reason: Reason | None
    """Why it needs a card, if it does."""
    is_approved: bool
    approvers: tuple[str, ...] = ()
    """The people of whom one must approve it, if the asker may not."""

    @property
    def needs_a_card(self) -> bool:
        return self.reason is not None and not self.is_approved


def check_call(call: Call, toolbox: Toolbox, context: ToolContext) -> Ready | Finished:
    """The call ready to run, or else the result that it gets without running."""
    origin = OURS
    try:
        checked = _checked(call, toolbox, context)
    except ToolFailed as error:
        checked, origin = Finished(call.id, "failed", str(error)), error.origin or OURS
    can_resume = isinstance(checked, Ready) and (
        (checked.tool.is_resumable and not checked.needs_a_card) or context.task.answered(call)
    )
    if context.task.has_started(call) and not can_resume:
        asked = context.task.question_on(call)
        why = LEFT_AT_A_QUESTION if asked and not asked.is_live else ""
        return Finished(call.id, "unknown", UNKNOWN + why, provenance=Provenance(OURS))
    if isinstance(checked, Ready):
        return checked
    return replace(checked, provenance=Provenance(origin))


def _checked(call: Call, toolbox: Toolbox, context: ToolContext) -> Ready | Finished:
    task, step = context.task, context.task.all(Completion)[-1]
    tool, arguments = _understood(call, step, toolbox)
    approval = task.approved.get(call.id)
    if tool.is_a_stand_in and call.change and (approval or task.has_started(call)):
        tool = replace(tool, risk="write", wording=call.change)  # As the receipt must tell of it.
    reason = why_ask(_act(call, tool, arguments, context))
    risk = "approve" if reason or approval else tool.risk
    # A read would only ask its question again, and the model would never hear the asker.
    if (risk != "read" or task.question_on(call)) and _is_overtaken(task, context.tasks):
        return Finished(call.id, "skipped", HELD if task.held else OVERTAKEN)
    if risk == "read":
        return Ready(call, tool, arguments, risk, {}, None, False)
    if any(b == call and a.fingerprint == b.fingerprint for a, b in pairwise(step.calls)):
        return Finished(call.id, "repeated", REPEAT)
    shown = tool.preview(arguments, context) if tool.preview else call.parsed() or {}
    shown, approvers = {} if tool.is_private else shown, _approvers(tool, context)
    if approval is None:
        return Ready(call, tool, arguments, risk, shown, reason, False, approvers)
    # An approval is for what the card showed, by whoever may give it. Otherwise it is asked anew.
    is_approved = approval.shown == shown and (not approvers or approval.by in approvers)
    return Ready(call, tool, arguments, risk, shown, reason or "risky", is_approved, approvers)


def _approvers(tool: Tool, context: ToolContext) -> tuple[str, ...]:
    """Those who may approve the tool's calls as things stand. It is never the asker."""
    if not tool.approvers:
        return ()
    people = context.services.people
    named = people.each_of(sorted(people.groups.people_in(tool.approvers)))
    able = [each.id for each in named if may_approve(each, context.request, context.settings)]
    if not able:
        raise ToolFailed(NO_APPROVER)
    return tuple(able[:MOST_APPROVERS])


def _act(call: Call, tool: Tool, arguments: Any, context: ToolContext) -> Act:
    tasks, request = context.tasks, context.request
    follows_others_words = is_others(context.origin, request.user)
    urls = set(map(url_hash, tool.opens(arguments))) if tool.risk == "read" else set()
    trusted = {
        *context.settings.trusted_tools,
        *(t for by, t in tasks.allowed if by == request.user),
    }
    trusted.update(request.allowed if isinstance(request, ScheduledRun) else ())
    granted = request.permits if isinstance(request, ScheduledRun) else ()
    return Act(
        risk=tool.risk,
        is_in_doubt=is_in_doubt(call, tasks),
        opens_a_made_up_url=context.supplied(urls) != urls,
        follows_others_words=follows_others_words,
        stays_here=follows_others_words
        and tool.stays_here(arguments, context),  # It may ask Slack.
        is_trusted=tool.name in trusted,
        has_approvers=bool(tool.approvers),
        gives_a_permit=tool.gives_a_permit(arguments),
        has_a_permit=any(permits.covers(p, tool, call.parsed() or {}, context) for p in granted),
    )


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


def _is_overtaken(task: Task, tasks: Tasks) -> bool:
    """Whether the asker has written, or taken a message back, since the step.

    A correction is useless after the write. It may have joined another of their tasks.
    """
    step, said = task.latest(Completion).seq, {s for m in task.words for s in m.provenance.sources}
    theirs = (each for each in tasks.values() if each.request.user == task.request.user)
    for entry in (entry for each in theirs for entry in each.entries if entry.seq > step):
        match entry.record:
            case Joined(Words()):
                return True
            case Erased(sources) if said.intersection(sources):
                return True
            case Decided(verdict="held" | "withdrawn") if entry.task == task.id:
                return True
    return False
