"""The agent loop. Each pass reads where the log stands, does one thing and appends it.

Nothing is kept between passes, so any worker can carry on from any point.
"""

from contextlib import suppress
from typing import Literal

from lucy.agent import approvals
from lucy.agent.acting import act
from lucy.agent.listening import listen
from lucy.agent.run import Run, StopHeard
from lucy.agent.supervisor import is_empty, supervise
from lucy.agent.thinking import think
from lucy.completion import Completion
from lucy.pipeline.answers import prose
from lucy.pipeline.output import polish
from lucy.pipeline.output.rewrite import is_faithful
from lucy.store.records import Ended, Joined

Pause = Literal["ended", "waiting", "out_of_time"]

CUT_SHORT = "_I hit my length limit here, so this is incomplete._"


def work(run: Run) -> Pause:
    while not run.task.last(Ended):
        listen(run)
        if run.task.last(Ended):
            break
        if run.task.card:
            return "waiting"
        if run.services.clock.now() >= run.shift.hand_over_at:
            return "out_of_time"
        with suppress(StopHeard):  # The next pass listens, and ends the task.
            _step(run)
    return "ended"


def _step(run: Run) -> None:
    last = run.task.latest(Completion, Joined).record
    if run.posts.unsettled("card"):
        approvals.settle(run)
    elif run.task.unanswered:
        act(run)
    elif isinstance(last, Completion) and not (last.calls or is_empty(last)):
        run.record(_answer(run, last))
    elif verdict := supervise(run):
        run.record(verdict)
    else:
        run.progress.update()
        think(run)


def _answer(run: Run, completion: Completion) -> Ended:
    polished = polish(completion.text, run.settings.secrets)
    reply, threshold = polished.mrkdwn, run.settings.rewrite_score
    if threshold is not None and polished.score >= threshold:
        written = prose(run.ask_utility("rewrite", completion.text, seconds=20))
        rewritten = polish(written, run.settings.secrets).mrkdwn
        reply = rewritten if written and is_faithful(reply, rewritten) else reply
    return Ended("answered", f"{reply}\n\n{CUT_SHORT}" if completion.is_cut_short else reply)
