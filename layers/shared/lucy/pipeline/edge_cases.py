"""What a message means for a task that is running: how is it going, stop, or more to do."""

import re
from dataclasses import dataclass
from typing import Literal

from lucy.pipeline.status_phrases import STATUS
from lucy.pipeline.stop_phrases import STOP
from lucy.text.clauses import split_clauses

Action = Literal["status_reply", "cancel_task", "join_task", "respond_independently"]

_LONGEST_MESSAGE = 160

# The ways to name Lucy's own work, which the rules then know as "it". "The meeting" or
# "the deploy" may be a thing in another app.
_TASK = re.compile(
    r"\b(?:(?:the|that|this|my|your) (?:(?:current|last|previous|earlier|running|whole|entire) )?"
    r"(?:task|job|request|work|research|search|analysis|thing|run)"
    r"(?: i (?:gave you|sent(?: you)?|asked(?: you)?(?: for| to do)?)| you started"
    r"| you are (?:doing|running|working on|on))?"
    r"|(?:the|that|this|my) \w+ (?:i asked(?: you)?(?: for| to do)|you (?:started|are (?:doing"
    r"|running|working on|building|making|writing|preparing|putting together)))"
    r"|what(?:ever)? (?:(?:you are|your) (?:doing|running|working on)|i asked(?: you)?(?: for"
    r"| to do)?)"
    r"|(?:all (?:of )?)?(?:that|this)(?! one)|the (?:same|above)|it all|a(?:ll|ny) of it|task$"
    r"|(?<=^is )(?:task|work))\b"
)

# As in "cancel that... actually no".
_SECOND_THOUGHT = re.compile(r"\b(?:no+|nah)(?: wait)?$")


@dataclass(frozen=True)
class InterruptDecision:
    """What to do with a message, and why."""

    action: Action
    reason: str


def is_status_query(message: str) -> bool:
    """Whether the whole message asks how Lucy's own task stands."""
    return STATUS.covers(_clauses_if_short(message))


def is_task_cancellation(message: str) -> bool:
    """Whether the whole message calls off Lucy's own task."""
    clauses = _clauses_if_short(message)
    return STOP.covers(clauses) and not _SECOND_THOUGHT.search(clauses[-1])


def decide_thread_interrupt(
    message: str, has_active_bg_task: bool, thread_depth: int = 0
) -> InterruptDecision:
    """Decide what a message does to the running task. In doubt, the agent reads it."""
    if not has_active_bg_task:
        return InterruptDecision("respond_independently", "no task is running")
    if is_task_cancellation(message):
        return InterruptDecision("cancel_task", "only calls off the task")
    if is_status_query(message):
        return InterruptDecision("status_reply", "only asks how the task stands")
    if thread_depth > 0:
        return InterruptDecision("join_task", "arrived in the task's thread")
    return InterruptDecision("respond_independently", "starts a new conversation")


def _clauses_if_short(message: str) -> list[str]:
    clauses = split_clauses(message) if len(message) <= _LONGEST_MESSAGE else []
    return [_TASK.sub("it", clause) for clause in clauses]
