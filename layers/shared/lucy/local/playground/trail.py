"""The way that a message took to its reply: from the log, or from the pure stages run again.

An affect trend is never in the log, and the guidance on tone that is there is not read.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from lucy.completion import Completion
from lucy.conversation import Scope, Words, is_triggered
from lucy.pipeline.addressing import own_words
from lucy.pipeline.checklist import without_marks
from lucy.pipeline.edge_cases import is_status_query, is_task_cancellation
from lucy.pipeline.fast_path import evaluate_fast_path
from lucy.pipeline.output import polish
from lucy.pipeline.router import classify_and_route
from lucy.question import Question
from lucy.session.answer import answer_of
from lucy.session.records import (
    Asked,
    Closed,
    Decided,
    Ended,
    Finished,
    Opened,
    Outcome,
    Started,
    Steered,
)
from lucy.session.tasks import Task

# The time up to a record was spent on the stage that wrote it.
_STAGES: dict[type, str] = {
    Opened: "intake",
    Completion: "model",
    Steered: "model",
    Started: "tools",
    Finished: "tools",
    Asked: "tools",
    Decided: "approval",
    Ended: "output",
    Closed: "delivery",
}
_KNOWN: dict[Scope, str] = {
    "workspace": "The workspace's notes, knowledge and apps",
    "channel": "This conversation alone: a guest or outsider can read it",
    "thread": "This thread alone: a guest asked",
}

Mark = Literal["", "halted", "failed"]
"""What sets apart a turn, or a row of its trail, that did not go well."""


@dataclass(frozen=True)
class Ending:
    label: str
    why: str = ""
    mark: Mark = ""


READY = Ending("Ready reply")
ENDINGS: dict[Outcome, Ending] = {
    "answered": Ending("Answered"),
    "quiet": Ending("Nothing to report"),
    "stopped": Ending("Stopped", "The asker called it off before it was done", "halted"),
    "deleted": Ending("Stopped", "The request was deleted", "halted"),
    "expired": Ending("Expired", "Nobody answered the card in time", "halted"),
    "failed": Ending("Failed", "She could not finish, and her reply says why", "failed"),
    "refused": Ending("Failed", "The request itself could not be taken", "failed"),
    "abandoned": Ending("Failed", "Every try broke off, so it is a dead letter", "failed"),
}


@dataclass(frozen=True)
class Step:
    name: str
    summary: str
    details: tuple[str, ...] = ()
    mark: Mark = ""


@dataclass(frozen=True)
class Trail:
    steps: tuple[Step, ...]
    seconds: dict[str, float]
    is_complete: bool = True


def of_a_ready_reply(words: str | None, is_top_level: bool, seconds: float) -> Trail:
    """The trail of a reply that has no log. `words` is None if nobody wrote, as for a reminder."""
    if words is None:
        gate, times = "A scheduled message", {}
    else:
        gate, times = _why_it_was_ready(words, is_top_level), {"triage": seconds}
    return Trail((Step("Gate", gate), Step("Cost", "$0, no model call")), times)


def _why_it_was_ready(words: str, is_top_level: bool) -> str:
    if is_task_cancellation(words):
        return "A stop, which triage answered itself"
    if is_status_query(words):
        return "A status question, which triage answered itself"
    found = evaluate_fast_path(words, has_thread_context=not is_top_level)
    return f"Fast path: {found.reason}" if found.is_fast else "A ready reply from triage"


def of_a_task(task: Task) -> Trail:
    style = task.opened.style + (", spoken" if task.opened.is_spoken else "")
    knows = Step("Knows", _KNOWN[task.opened.access.scope])
    before = (_outcome(task), _gate(task), *_joined(task), _route(task), knows)
    after = (
        Step("Style", style),
        _prompt(task),
        _tools(task),
        *_asked(task),
        _output(task),
        _cost(task),
    )
    return Trail((*before, *after), _seconds(task), not task.is_open)


def _outcome(task: Task) -> Step:
    ended = task.last(Ended)
    ending = ENDINGS[ended.outcome] if ended else Ending("Unfinished")
    return Step("Outcome", ending.label, (ending.why,) if ending.why else (), ending.mark)


def _joined(task: Task) -> list[Step]:
    edits = [bool(each.edits) for each in task.words if each != task.request]
    counts = {"later message": edits.count(False), "edit": edits.count(True)}
    summary = " and ".join(_counted(number, noun) for noun, number in counts.items() if number)
    return [Step("Joined", summary)] if summary else []


def _gate(task: Task) -> Step:
    if is_triggered(run := task.request):
        summary = f"A trigger's filter let {_counted(run.event_count, 'event')} through"
        return Step("Gate", summary, (f"trigger {run.schedule}",))
    if not isinstance(task.request, Words):
        return Step("Gate", "None: she began this herself")
    return Step("Gate", "No instant reply, so queued for the agent")


def _route(task: Task) -> Step:
    opened = task.opened
    again = classify_and_route(own_words(task.request), opened.depth, opened.at_work)
    # The log has the last word: more than the rules can go into a route.
    details = [again.reason] if again.intent == opened.intent else []
    details += dict.fromkeys(step.model for step in task.all(Completion))
    tiers = dict.fromkeys([opened.tier, *(each.tier for each in task.all(Steered))])
    return Step("Route", f"{opened.intent}, {' → '.join(tiers)} tier", (" · ".join(details),))


def _prompt(task: Task) -> Step:
    usages = [step.usage for step in task.all(Completion)]
    brought = (*task.opened.modules, *task.opened.known)
    details = (f"adds {', '.join(brought)}",) if brought else ()
    if not (usages and usages[0].input_tokens):
        return Step("Prompt", "Size not reported" if usages else "No answer came", details)
    first = usages[0]
    return Step("Prompt", f"{first.input_tokens:,} tokens, {first.cached_tokens:,} cached", details)


def _tools(task: Task) -> Step:
    approved = task.approved
    outcomes: dict[str, str] = {each.call: "unknown" for each in task.all(Started)}
    outcomes |= {call: each.outcome for call, each in task.results.items()}
    lines = tuple(
        f"{call.name}: {'approved, ' * (call.id in approved)}{outcomes.get(call.id, 'not run')}"
        for call in task.calls.values()
    )
    has_failed = not {"erred", "unfinished", "unknown", "failed"}.isdisjoint(outcomes.values())
    return Step("Tools", _counted(len(lines), "call"), lines, "failed" if has_failed else "")


def _asked(task: Task) -> list[Step]:
    """What servers needed of the asker. What was entered in a form is left out."""
    decisions = {each.card: each for each in task.all(Decided)}
    lines = tuple(
        f"{each.question.server}, {_wanted(each.question)}: "
        + _verdict(each.question, decisions.get(each.card))
        for each in task.all(Asked)
        if each.question
    )
    return [Step("Asked", _counted(len(lines), "question"), lines)] if lines else []


def _wanted(question: Question) -> str:
    if question.way == "connect":
        return "an account"
    return "a page to visit" if all(each.url for each in question.prompts) else "a form"


def _verdict(question: Question, decided: Decided | None) -> str:
    if decided is None or decided.answer is None:
        return decided.verdict if decided else "open"
    if decided.answer.action != "accept":
        return "declined"
    return "connected" if question.way == "connect" else "answered"


def _output(task: Task) -> Step:
    answer, ended = answer_of(task), task.last(Ended)
    if not answer or ended is None or ended.outcome != "answered":
        return Step("Output", "Her own wording, with no answer to polish")
    polished = polish(without_marks(answer) if task.opened.may_have_parts else answer)
    lines = [
        f"{each.rule}: “{each.before.strip()}” → "
        + (f"“{each.after.strip()}”" if each.after.strip() else "removed")
        for each in polished.changes
    ]
    if polished.mrkdwn not in ended.reply:
        lines.append("The posted reply was changed further after these layers.")
    return Step("Output", _counted(len(polished.changes), "change"), tuple(lines))


def _cost(task: Task) -> Step:
    usages = [step.usage for step in task.all(Completion)]
    if not usages:  # One that was broken off is billed all the same.
        return Step("Cost", "Not known: no model call finished")
    calls = _counted(len(usages), "model call")
    prices = [each.dollars for each in usages if each.dollars is not None]
    if len(prices) < len(usages):
        return Step("Cost", f"Price unknown, {calls}")
    return Step("Cost", f"${sum(prices):.4f}, {calls}")


def _seconds(task: Task) -> dict[str, float]:
    seconds: defaultdict[str, float] = defaultdict(float)
    before = task.request.received
    questions = {each.card for each in task.all(Asked) if each.question}
    for entry in task.entries:
        is_cut_off = isinstance(entry.record, Ended) and ENDINGS[entry.record.outcome].mark
        is_an_answer = isinstance(entry.record, Decided) and entry.record.card in questions
        usual = "asker" if is_an_answer else _STAGES.get(type(entry.record))
        if stage := "unfinished" if is_cut_off else usual:
            seconds[stage] += max(entry.at - before, 0)
            before = entry.at
    return dict(seconds)


def _counted(number: int, noun: str) -> str:
    return f"{number or 'No'} {noun}{'s' * (number != 1)}"
