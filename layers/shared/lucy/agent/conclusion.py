"""The model has answered: settling the text of the reply."""

import re

from lucy.agent.citations import unsourced_links
from lucy.agent.offer_facts import RECALLING
from lucy.agent.scheduled_runs import as_an_alert, check_of
from lucy.agent.supervisor import can_leave_the_fast_tier
from lucy.budget import side_call
from lucy.conversation import Request, ScheduledRun, is_triggered
from lucy.pipeline.answers import prose
from lucy.pipeline.checklist import numbered, shortfall, without_marks
from lucy.pipeline.mrkdwn import inert
from lucy.pipeline.output import polish
from lucy.pipeline.output.hers import BUILT_IN_TOOLS
from lucy.pipeline.output.rewrite import is_faithful
from lucy.pipeline.pacing import MOST_SHOWN
from lucy.services import Services
from lucy.session.answer import answer_of
from lucy.session.records import Ended, Reminded, Started, Steered
from lucy.session.session import TaskLog
from lucy.session.tasks import Task
from lucy.telemetry import count

CUT_SHORT = "_I hit a length limit or my spending limit here, so this is incomplete._"
UNSOURCED = "_None of my sources gave me this, so don't rely on it:_ {}"
OUTSIDERS_READ = (
    "_A guest or someone from outside can read this channel, so I can't use the workspace's notes "
    "or apps here. Ask me in a DM for those._"
)

_DECLINES = re.compile(
    r"\bI(?: can(?:no|['’])t|['’]m (?:not |un)able| (?:don['’]t|do not) (?:have access|know))\b"
)


def conclude(services: Services, log: TaskLog, *, is_cut_short: bool) -> Ended | Reminded | Steered:
    """The model has answered. Return the task's end, or the reason why it has to go on."""
    task = log.task
    answer, request, reminders = answer_of(task), task.request, task.all(Reminded)
    # Triage guessed that a cheap model would do. That guess must not cost her an ability.
    if can_leave_the_fast_tier(task, services.settings) and _DECLINES.search(answer[:300]):
        return Steered("default")
    parts = task.checklist
    still_open = [part for part in parts if part.state == "open"]
    if still_open and not (is_cut_short or any(each.parts for each in reminders)):
        return Reminded(numbered(still_open))
    unsourced = unsourced_links(answer, log.session.tasks)
    if unsourced and not (is_cut_short or any(each.links for each in reminders)):
        return Reminded("", tuple(unsourced))
    reply = as_reply(services, task, answer)
    notes = (
        CUT_SHORT if is_cut_short else "",
        shortfall(parts),
        UNSOURCED.format(inert(", ".join(unsourced))) if unsourced else "",
        OUTSIDERS_READ * _needed_more(task),
        _grouped(request),
    )
    ended = Ended("answered", "\n\n".join(filter(None, (reply, *notes))))
    if isinstance(request, ScheduledRun) and request.is_quiet:
        return as_an_alert(services, request, check_of(task), ended)
    return ended


def _grouped(request: Request) -> str:
    count = request.event_count if is_triggered(request) else 1
    part = f", and read the first and last {MOST_SHOWN // 2}" if count > MOST_SHOWN else ""
    return f"_I took {count:,} events together here{part}._" if count > 1 else ""


def _needed_more(task: Task) -> bool:
    """Whether it reached for what the place's guests keep from it: notes, or a closed tool."""
    if not task.opened.has_outsiders:
        return False
    started, results = {each.call for each in task.all(Started)}, task.results
    return any(
        call.id not in started
        or (call.name in RECALLING and not results[call.id].provenance.sources)
        for call in task.calls.values()
    )


def as_reply(services: Services, task: Task, answer: str) -> str:
    """What the model wrote, as polished mrkdwn."""
    markdown = without_marks(answer) if task.opened.may_have_parts else answer
    settings, tools = services.settings, _tools_of(services, task)
    polished = polish(markdown, settings.secrets, tools)
    if polished.has_fallen_back:
        count("UnpolishedReplies")
    if settings.rewrite_score is None or polished.score < settings.rewrite_score:
        return polished.mrkdwn
    written = prose(side_call(services.budget, task.request, "rewrite", markdown, 20))
    rewritten = polish(written, settings.secrets, tools).mrkdwn
    return rewritten if written and is_faithful(polished.mrkdwn, rewritten) else polished.mrkdwn


def _tools_of(services: Services, task: Task) -> set[str]:
    """The names that are hers in a task: her own tools, those listed and those that she ran."""
    listed = services.prompts.load_tools(task.opened.tools) if task.opened.tools else ()
    ran = (task.calls[started.call] for started in task.all(Started))
    return {*BUILT_IN_TOOLS, *(each.name for each in listed), *(each.name for each in ran)}
