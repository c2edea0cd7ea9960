"""What a message means for a task that is running: how is it going, stop, or more to do."""

from dataclasses import dataclass
from typing import Literal

from lucy.pipeline.clauses import split_clauses
from lucy.pipeline.phrasebook import Phrasebook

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
_DONE = "(?:almost |nearly )?(?:done|finished|ready|complete)"
_BUSY = "(?:working|going|running|busy|thinking|stuck|at it|on it)"
_NEWS = "(?:updates?|progress|news|status(?: update| check)?|eta|luck|word)"

_STATUS = Phrasebook(
    phrases=(
        rf"(?:(?:is there |got |do you have |made |making )?any|what is (?:the|your)"
        rf"|(?:can i get|give me|do you have) an?(?: quick)?) {_NEWS}",
        rf"status(?: update| check)?|progress(?: update| check)?|eta|{_NEWS}\?|update please",
        rf"(?:are you|you|is {_TASK}) (?:still )?(?:{_DONE}|{_BUSY}|close)",
        rf"still {_BUSY}(?! on\b.*[^?]$)|(?:all )?{_DONE}(?: yet|\?)|anything yet|almost there\?",
        r"(?:are you|you) still (?:there|alive|with me)|still (?:there|alive)\?",
        r"(?:did|have|has) (?:you|it|that) (?:finish(?:ed)?|made any progress|g[eo]t stuck)",
        rf"how (?:is {_TASK}|are things) (?:going|coming(?: along)?|looking|progressing)",
        r"how far(?: along)? (?:are you|is it|have you got(?:ten)?)",
        r"where (?:are (?:we|you)(?: at)?|do (?:we|things) stand)",
        r"what are you (?:working on|doing|up to)|what is taking so long",
        r"how (?:much (?:longer|more|time)|long)(?: is left| left| to go| do you need"
        r"| will (?:it|this|that) (?:take|be)| (?:until|till) (?:it is|you are) done)|"
        r"how much longer",
        rf"when will (?:you|{_TASK}) (?:be {_DONE}|finish)",
    ),
    asides=(
        rf"(?:on|with|of|for) {_TASK}",
        r"yet|so far|(?:right )?now|here|thanks|no rush|curious|wondering|checking(?: in)?",
    ),
)

_STOP = "(?:sto+p+|cancel|abort|halt|quit)"
_CANCELLATION = Phrasebook(
    phrases=(
        # A lone "cancel?" wonders about it; "can you cancel?" asks for it.
        rf"(?:(?:can|could|would|will) you (?:please )?|you can |lets |i (?:want|need) you to )"
        rf"{_STOP}(?: {_TASK})?",
        rf"{_STOP}(?: (?:working on |work on |doing )?{_TASK}| everything| working)?(?!\?)",
        rf"(?:kill|drop|scrap|scratch|abandon|terminate|forget(?: about)?) {_TASK}(?!\?)",
        rf"never mind(?: {_TASK})?|call (?:it|that|this) off",
        rf"do not bother(?: with {_TASK})?|do not worry about {_TASK} any ?more",
        rf"(?:i |we )?(?:do not|no longer) need {_TASK}(?: any ?more)?",
        r"no longer needed|not needed any ?more|no need to (?:continue|finish|keep going)",
    ),
    asides=(
        r"wait|hold on|hang on|oops|whoa|ugh|no+(?=$| no| wait)|nah|thanks|thank you",
        r"(?:right )?now|for now|immediately|then|after all|anyway|you know what|on second thoughts?",
        # Reasons that ask for nothing in the task's place.
        r"my (?:bad|mistake)|wrong \w+|(?:i )?changed my mind",
        r"(?:i |we )?(?:have )?(?:already )?(?:found|got|did|fixed|sorted|figured) it(?: out)?(?: myself)?",
        r"(?:ill|i will) (?:do|handle) it(?: myself)?",
    ),
)


@dataclass(frozen=True)
class InterruptDecision:
    """What to do with a message, and why."""

    action: Action
    reason: str


def is_status_query(message: str) -> bool:
    """Whether the whole message asks how Lucy's own task stands."""
    return len(message) <= _LONGEST_MESSAGE and _STATUS.covers(split_clauses(message))


def is_task_cancellation(message: str) -> bool:
    """Whether the whole message calls off Lucy's own task."""
    return len(message) <= _LONGEST_MESSAGE and _CANCELLATION.covers(split_clauses(message))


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
