"""What a message means for a task that is running: how is it going, stop, or more to do."""

import re
from dataclasses import dataclass
from typing import Literal

from lucy.pipeline.phrasebook import Phrasebook
from lucy.text.clauses import split_clauses

Action = Literal["status_reply", "cancel_task", "join_task", "respond_independently"]

_LONGEST_MESSAGE = 160

# Only words for Lucy's own work. "The meeting" or "the deploy" may be a thing in another app.
_WORK = "(?:task|job|request|work|research|search|analysis|thing)"
_TASK = (
    rf"(?:(?:the|that|this|my|your) (?:(?:current|last|running|whole) )?{_WORK}"
    r"(?: i (?:gave you|asked(?: you)?(?: for| to do)?)| you are (?:doing|running|working on))?"
    r"|what(?:ever)? (?:you are (?:doing|working on)|i asked(?: you)?(?: for| to do)?)"
    r"|it|(?:that|this)(?: one)?)"
)
_DONE = "(?:(?:almost |nearly )?(?:done|finished|ready|complete)|(?:almost|nearly) there)"
_AT_WORK = "(?:working|going|running|at it|on it)"
_NEWS = "(?:updates?|progress|status|eta)(?: update| check)?"

_STATUS = Phrasebook(
    phrases=(
        rf"(?:(?:is there|got|do you have|made) )?(?:any (?:{_NEWS}|news|luck|word)|anything yet)",
        rf"what is (?:the|your) (?:current )?(?:{_NEWS}|hold[- ]?up)",
        rf"(?:(?:can|could) (?:i get|i have|you give me)|give me|do you have|got) an? "
        rf"(?:quick )?{_NEWS}",
        # A bare "update" or "done" may be an order or a report.
        rf"(?:quick )?(?:status|progress|eta)(?: update| check)?|{_NEWS}\?",
        rf"(?:all )?{_DONE}(?: yet|\?)",
        rf"(?:are you|you|is {_TASK}) (?:still )?(?:{_DONE}|{_AT_WORK}|busy|thinking|stuck|close)",
        rf"are we {_DONE}|still {_AT_WORK}|still (?:there|alive|thinking|busy)\?",
        r"(?:are you|you) (?:still (?:there|alive|with me)|making (?:any )?progress)",
        rf"(?:did|have|has) (?:you|{_TASK}) (?:finish(?:ed)?|made any progress|g[eo]t stuck)",
        rf"how (?:is {_TASK}|are things|are we) (?:going|doing|coming(?: along)?|looking"
        r"|progressing)|how are you getting on|how is (?:the )?progress",
        r"how (?:far(?: along)?|close) (?:are (?:you|we)|is it|(?:have|did) you g[eo]t(?:ten)?)",
        r"where (?:are we(?: at)?|are you(?: at|(?= on | with ))|do (?:we|things) stand)",
        r"what are you (?:working on|doing|up to)|(?:what|why) is (?:it |this )?taking so long",
        rf"what is (?:happening|going on) with {_TASK}",
        rf"how (?:much (?:longer|more time)|long)(?: (?:is )?left| to go| do you need"
        rf"| (?:will|is) (?:you|{_TASK}) (?:going to |gonna )?(?:take|be)"
        rf"| (?:until|till|before) (?:it is|you are) {_DONE})?",
        rf"when will (?:you|{_TASK}) (?:be {_DONE}|finish)",
    ),
    asides=(
        rf"(?:on|with|of|for) {_TASK}",
        r"yet|so far|(?:right )?now|here|thanks|no rush",
        r"curious|wondering|checking(?: in)?|any idea|do you know",
    ),
)

_ASKING = "(?:(?:can|could|would|will) you(?: please| just)?|you can|lets|i (?:want|need) you to)"
_STOP = (
    rf"(?:(?:sto+p+|cancel|abort|halt)(?: (?:working on |doing )?{_TASK}| everything| working)?"
    rf"|(?:kill|drop|scrap|scratch|abandon|terminate|end|forget(?: about)?) {_TASK}"
    r"|call (?:it|that|this) off)"
)

_CANCELLATION = Phrasebook(
    phrases=(
        # "Can you cancel?" asks for it, but "cancel?" only wonders.
        rf"{_ASKING} {_STOP}|{_STOP}(?![^?]*\?)",
        rf"never mind(?: {_TASK})?",
        rf"do not bother(?: with {_TASK})?",
        rf"(?:i |we )?do not (?:need|worry about) {_TASK} (?:any ?more|after all)",
        rf"(?:i |we )?no longer need {_TASK}",
        r"(?:it is |that is )?(?:no longer needed|(?:not needed|no need) any ?more)",
        rf"(?:no need to|do not) (?:continue|finish|keep going)(?: (?:with )?{_TASK})?",
    ),
    asides=(
        r"wait|hold on|hang on|oops|whoa|ugh|nah|thanks|thank you|you know what",
        r"(?:right |for )?now|immediately|then|anyway|on second thoughts?|(?:that is )?enough",
        # "No, cancel" calls it off; "no cancel" may mean the opposite.
        r"no+(?=$| no| wait| stop)",
        # Reasons that ask for nothing in the task's place.
        r"my (?:bad|mistake)|^wrong \w+$|(?:i )?changed my mind",
        r"(?:i |we )?(?:have )?(?:already )?(?:found|got|did|fixed|sorted|figured) it"
        r"(?: out)?(?: myself)?(?: thanks)?$",
        r"(?:ill|i will|i can) (?:do|handle) it(?: myself)?",
    ),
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
    return _STATUS.covers(_clauses_if_short(message))


def is_task_cancellation(message: str) -> bool:
    """Whether the whole message calls off Lucy's own task."""
    clauses = _clauses_if_short(message)
    return _CANCELLATION.covers(clauses) and not _SECOND_THOUGHT.search(clauses[-1])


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
    return split_clauses(message) if len(message) <= _LONGEST_MESSAGE else []
