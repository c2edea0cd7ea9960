"""What a message means for a task that is running: how is it going, stop, or more to do."""

import re
from dataclasses import dataclass
from typing import Literal

from lucy.pipeline.phrasebook import Phrasebook
from lucy.text.clauses import split_clauses

Action = Literal["status_reply", "cancel_task", "join_task", "respond_independently"]

_LONGEST_MESSAGE = 160

# The ways to name Lucy's own work, which the rules then know as "it". "The meeting" or
# "the deploy" may be a thing in another app.
_TASK = re.compile(
    r"\b(?:(?:the|that|this|my|your) (?:(?:current|last|previous|earlier|running|whole|entire) )?"
    r"(?:task|job|request|work|research|search|analysis|thing|run)"
    r"(?: i (?:gave you|asked(?: you)?(?: for| to do)?)| you are (?:doing|running|working on))?"
    r"|what(?:ever)? (?:you are (?:doing|working on)|i asked(?: you)?(?: for| to do)?)"
    r"|(?:all (?:of )?)?(?:that|this)(?! one)|the (?:same|above)|it all|all of it|task$)\b"
)

# The small words of a question, in any order, since many write "when it will be ready".
_GAP = (
    r"(?: (?:you|it|we|things|is|are|do|has|have|will|would|be|been|youll|itll|think|reckon|still"
    r"|all|almost|nearly|about|(?:going|able|managed|close) to)){0,6}"
)
_DONE = r"(?:done|finish(?:ed|ing)?|ready|completed?|through|wrapp(?:ed|ing) up)(?: it| running)?"
_AT_WORK = (
    r"(?:(?:work|go|runn|process|think|look|search|digg|crunch|chugg|plugg|grind|churn|cook|happen"
    r"|mov|com)ing(?: away| along| into it| it)?|(?:at|on) it|busy|in progress|on track|under ?way"
    r"|pending)"
)
_STATE = (
    rf"(?:{_DONE}|{_AT_WORK}|(?:g[eo]t )?stuck(?: somewhere| on something)?|fr(?:eeze|ozen)|hung"
    r"|stall(?:ed)?|crash(?:ed)?|started|halfway|(?:getting )?(?:any )?closer?|(?:get|getting|got"
    r"|gotten) anywhere|(?:nearly|almost|getting|still) t?here|still (?:alive|with (?:me|us))"
    r"|ma[kd](?:e|ing) (?:any |some )?(?:progress|headway)|forg[eo]t(?:ten)? (?:about )?me|asleep"
    r"|(?:had|get) a chance to (?:look at|finish) it)"
)
_NEWS = (
    r"(?:(?:quick|rough|current|latest|little|brief) )?(?:updates?|progress|status|eta|sitrep)"
    r"(?: update| check| report)?"
)

_STATUS = Phrasebook(
    phrases=(
        r"(?:(?:is there|(?:have you |you )?(?:got|had|found)|do (?:you|we) have) )?"
        rf"(?:any (?:{_NEWS}|news|luck|joy|word|headway|movement|signs?(?= of))"
        r"|(?:anything|any results?)(?: for me)?(?= yet| so far)|anything to (?:show|report))",
        rf"(?:what is|(?<=know )|(?<=tell me )) ?(?:the|your) (?:{_NEWS}|latest|hold[- ]?up|delay"
        r"|state of (?:play|things)|time(?:line| estimate)|situation|story"
        r"|verdict)(?: looking like)?|what is (?:status|progress|eta)",
        r"(?:(?:can|could|may) i (?:get|have|know)|give(?: me| us)?|share|provide|(?:advise|update)"
        rf"(?: me)? on|do (?:you|we) have|got|(?:i )?need|(?:waiting|looking) for|awaiting)"
        rf" (?:an? |the |your )?{_NEWS}",
        # A bare "update" or "done" may be an order or a report.
        rf"(?!updates?\b(?!(?: please)?\?| on)){_NEWS}|update me"
        r"|(?:news|luck|time (?:left|remaining))\?",
        rf"(?:is|are|has|have|did|were|if) (?:you|it|we|anything){_GAP} {_STATE}|are we there",
        rf"(?:will|would) (?:you|it) be {_DONE}|how soon (?:can|will) (?:you|it){_GAP} {_DONE}",
        rf"(?:(?:you|it|all|almost|nearly|anything){_GAP} )?{_STATE}"
        r"(?=(?: yet| already)\b|(?: (?:(?:on|with) it|still|now|lucy))*\?)",
        rf"(?:you (?:still |almost |nearly )?|still )(?:{_AT_WORK})|you (?:nearly |almost )?done",
        rf"how{_GAP} (?:going|doing|coming|looking|progressing|tracking|travell?ing|getting on"
        r"|shaping up)(?: along)?|how (?:is (?:the )?progress|goes it)",
        r"how is (?:the|my|it) (?:report|summary|draft|deck|doc|list|export) coming(?: along)?",
        rf"how (?:far(?: along| in| off| through| away)?|close){_GAP}"
        rf"(?: did you get| got(?:ten)?| come| (?:to |from )?(?:being )?{_DONE})?",
        rf"where(?:abouts)?(?:{_GAP} (?:at|up to|stands?|got to)| did you get to| are (?:we|things)"
        rf"|{_GAP}(?= (?:on|with) (?:it|th)))|(?:what|which) (?:stage|step){_GAP} (?:at|on|up to)",
        rf"what{_GAP} (?:working on|doing|up to|(?:got|found|done)(?= so far)|left(?: to do)?"
        rf"|happening|going on|busy with)|(?:what|why){_GAP} taking (?:so long|forever|ages)",
        r"how (?:long(?: more)?|much (?:longer|more(?: time)?|time(?! do we))"
        rf"|many (?:more )?minutes)(?:{_GAP} (?:take|be|need|left|remaining|to go|reckon|think)"
        rf"| (?:until|till|before){_GAP} {_DONE}| (?:do|should) i (?:have to |need to )?wait)?",
        rf"(?:how (?:much|many)|what percent(?:age)?){_GAP} (?:left(?: to do)?|remaining|to go"
        r"|done)(?: are you)?",
        rf"(?:will|is|are|it(?=.*\?)){_GAP} (?:take|taking|be) (?:long(?: time)?|much longer"
        r"|a while)|much longer\?",
        r"(?:by )?when(?=.* (?:will|would|youll|itll|going|think) | is it)"
        rf"{_GAP} (?:{_DONE}|have it)|when (?:can|should|do) (?:i|we) expect (?:it"
        r"|(?:the )?results?)",
        r"(?:check(?:ing)?(?: in)?(?<!^check)|following up|circling back|nudge)(?= on (?:it|th))"
        r"|checking in|^bump$|still waiting|should i keep waiting",
    ),
    asides=(
        r"(?:on|with|of|for|about) (?:it|th(?:at|is) one)|on (?:the |your )?(?:status|progress)",
        r"yet|so far|already|still|(?:right )?now|(?:over )?t?here|at (?:all|the moment)|soon",
        r"(?:i am |i was )?(?:just )?(?:curious|wondering|checking)"
        r"|(?:keen|want(?:ed)?) to(?: know| see| ask)?",
        r"any idea|do you (?:know|think)|(?:can|could|would) you|request you to|tell me",
        r"let me know(?= how| where| what| the)|quick (?:one|question)|roughly|approx\w*|gentle",
        r"(?:no|not to) (?:rush|pressure|hurry)(?: you)?|sorry to (?:bother|bug|nag|chase|pester)"
        r"(?: you)?|for (?:me|us|you)|or(?: not| nah| what| stuck)?|but|and|mate|dear|maam|oi|yaar",
        r"thanks|thank you|cheers|(?:good )?(?:morning|afternoon)"
        r"|(?:is )?everything (?:ok|alright)",
        r"(?:are )?you (?:there|around)|it is taking (?:a while|ages|forever|(?:so |too )?long)",
        r"it (?:is|has) been (?:a while|ages|\d+ ?min\w*)|you have (?:gone|been) quiet"
        r"|(?:i )?havent heard(?: back| anything)?",
    ),
)

_ASKING = "(?:can|could|would|will) (?:you|we)(?: please| just)?|would you mind"
_STOP = (
    r"(?:sto+p+(?:ping)?|cancel(?:ling)?|abort|halt|quit|cease|discontinue|terminate|disregard)"
    r"(?: it| th(?:at|is) one| everything| mission| (?:all )?work| the process$"
    r"| (?:wast|spend)ing time| (?:work|do|runn|search|look|process|generat|try)ing(?: it)?)?"
    r"|stop (?:it )?(?:right )?t?here|(?:kill|drop|scrap|scratch|strike|abandon|end|bin|ditch|nix"
    r"|axe|belay|shelve|park|discard|ignore|leave|withdraw|forget(?: about)?) it"
    r"|(?:call|cut|knock|sack|shut) it (?:off|out|down)|leave it there$|call off it|call it quits"
    r"|abandon ship|let it go|pull the plug|stand down|give up"
)
_NO_NEED = (
    r"(?:do not|no need to|lets not|you do not (?:need|have) to) (?:bother|worry about it"
    r"|do it(?! now)|continue|finish(?: it)?|proceed|go ahead|keep going|carry on|work on it"
    r"|(?:waste|spend) (?:any )?(?:more |your )?time|go(?= any further))(?: (?:any )?further)?"
    r"|(?:i |we )?(?:(?:do not|wont|will not|no longer) (?:need|require) it|no longer want it"
    r"|do not want it any ?more)|(?:it is )?(?:no longer|not) (?:needed|required|necessary)"
    r"|no point (?:in )?(?:continuing|going on)|no need|it is enough|^(?:please )?ignore$"
)

_CANCELLATION = Phrasebook(
    phrases=(
        # "Can you cancel?" asks for it, but "cancel?" only wonders.
        rf"(?:{_ASKING}) (?:{_STOP})|(?:{_STOP}|{_NO_NEED})(?![^?]*\?)",
        r"never mind(?: it)?|nm|forget i (?:asked|said anything)|i take it back|ignore me",
    ),
    asides=(
        r"(?:you|we) (?:can|may)|lets|theres|there is|no thanks|feel free to|go ahead and"
        r"|(?:i need|i want|id like)(?: you)? to",
        r"wait|hold (?:on|up|it)|hang on|w?h?oops|whoa|ugh|yeah|nah|you know what|i said|time to",
        r"thanks(?: for trying)?|thank you|cheers|ta|apologies|sorry (?:about|for) (?:it|the \w+$)",
        r"(?:on|with|about) it|any ?more|any longer|after all|(?:right |for )?now",
        r"immediately|then|anyway|though|and|mate|yaar|altogether|completely|turns out|skip it"
        r"|hold off",
        r"on second thoughts?|enough|thatll do|(?:it is |we are |were )?(?:fine|(?:all )?good)",
        # "No, cancel" calls it off; "no cancel" may mean the opposite.
        r"no+(?=$| no| wait| stop)",
        # Reasons that ask for nothing in the task's place.
        r"my (?:bad|mistake)|(?:^|(?<=oops ))wrong \w+$|(?:i |i have )?changed my mind|false alarm",
        r"change of plans?|(?:plans|priorities) (?:have )?changed",
        r"(?:i )?(?:(?:sent|asked)(?: it)? by (?:mistake|accident)|made a mistake"
        r"|asked the wrong \w+$)",
        r"(?:(?:^(?!you )\w+|i|we|someone else) )?(?:have |has )?(?:already |just )?(?:found|got"
        r"|did|done|fixed|sorted|solved|sent|handled|figured|worked) (?:it|the answer"
        r"|what i need(?:ed)?)(?: out)?(?: myself| already| elsewhere)?(?: thanks)?$",
        r"(?:it is )?(?:(?:already |all )?(?:sorted|handled|resolved)|already done)",
        r"(?:ill|i will|i can|we will) (?:just )?(?:do|handle|sort|take) it(?: myself| manually"
        r"| from here| later)?",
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
    clauses = split_clauses(message) if len(message) <= _LONGEST_MESSAGE else []
    return [_TASK.sub("it", clause) for clause in clauses]
