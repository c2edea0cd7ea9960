"""The model has answered. Decide whether that ends the task, and settle the reply."""

import re

from lucy.agent.scheduled_runs import as_an_alert, check_of
from lucy.agent.shift import Run
from lucy.agent.supervisor import can_leave_the_fast_tier
from lucy.conversation import ScheduledRun
from lucy.pipeline.answers import prose
from lucy.pipeline.checklist import numbered, shortfall, without_marks
from lucy.pipeline.output import polish
from lucy.pipeline.output.rewrite import is_faithful
from lucy.session.answer import answer_of
from lucy.session.records import Ended, Reminded, Steered

CUT_SHORT = "_I hit my length limit here, so this is incomplete._"

_DECLINES = re.compile(
    r"\bI(?: can(?:no|['’])t|['’]m (?:not |un)able| (?:don['’]t|do not) (?:have access|know))\b"
)


def conclude(run: Run, *, is_cut_short: bool) -> Ended | Reminded | Steered:
    answer = answer_of(run.task)
    # Triage guessed that a cheap model would do. That guess must not cost her an ability.
    if can_leave_the_fast_tier(run) and _DECLINES.search(answer[:300]):
        return Steered("default")
    parts = run.task.checklist
    still_open = [part for part in parts if part.state == "open"]
    if still_open and not (run.task.last(Reminded) or is_cut_short):
        return Reminded(numbered(still_open))
    reply = _polished(run, without_marks(answer) if parts else answer)
    notes = (CUT_SHORT * is_cut_short, shortfall(parts))
    ended = Ended("answered", "\n\n".join(filter(None, (reply, *notes))))
    if isinstance(run.task.request, ScheduledRun) and run.task.request.is_quiet:
        return as_an_alert(run.services, run.task.request, check_of(run.task), ended)
    return ended


def _polished(run: Run, markdown: str) -> str:
    polished, threshold = polish(markdown, run.settings.secrets), run.settings.rewrite_score
    if threshold is None or polished.score < threshold:
        return polished.mrkdwn
    written = prose(run.ask_utility("rewrite", markdown, seconds=20))
    rewritten = polish(written, run.settings.secrets).mrkdwn
    return rewritten if written and is_faithful(polished.mrkdwn, rewritten) else polished.mrkdwn
