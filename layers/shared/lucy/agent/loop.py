"""The agent loop. Each pass reads where the log stands, does one thing and appends it.

Nothing is kept between passes, so any worker can carry on from any point.
"""

from contextlib import suppress
from typing import Literal

from lucy.agent import approvals
from lucy.agent.concluding import conclude
from lucy.agent.follow_ups import listen
from lucy.agent.model_step import think
from lucy.agent.shift import Run, StopHeard
from lucy.agent.supervisor import supervise
from lucy.agent.tool_step import act
from lucy.completion import Completion
from lucy.session.answer import answer_of
from lucy.session.records import Ended, Joined, Reminded, Steered

Pause = Literal["ended", "waiting", "out_of_time"]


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
    last = run.task.latest(Completion, Joined, Reminded, Steered).record
    if run.posts.unsettled("card"):
        approvals.settle(run)
    elif run.task.unanswered:
        act(run)
    elif isinstance(last, Completion) and answer_of(run.task):
        run.record(conclude(run, is_cut_short=last.is_cut_short))
    elif verdict := supervise(run):
        run.record(verdict)
    else:
        run.progress.update()
        think(run)
