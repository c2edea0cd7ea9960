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
    r"|what(?:ever)? (?:(?:you are|your) (?:doing|working on)|i asked(?: you)?(?: for| to do)?)"
    r"|(?:all (?:of )?)?(?:that|this)(?! one)|the (?:same|above)|it all|all of it|task$"
    r"|(?<=^is )(?:task|work))\b"
)

# The small words of a question, in any order, since many write "when it will be ready".
_GAP = (
    r"(?: (?:you|it|we|things|everything|is|are|do|has|have|will|would|be|been|youll|itll|think"
    r"|reckon|still|all|almost|nearly|about|(?:going|able|managed|close|likely"
    r"|expect(?:ed)?) to)){0,6}"
)
_DONE = r"(?:done|finish(?:ed|ing)?|ready|completed?|through|wrapp(?:ed|ing) up)(?: it| running)?"
_AT_WORK = (
    r"(?:(?:work|go|runn|process|think|look|search|digg|crunch|chugg|plugg|grind|churn|cook|happen"
    r"|mov|com)ing(?: away| along| into it| it| (?:the )?numbers)?|(?:at|on) (?:it|this one)|busy"
    r"|in progress|on track|under ?way|pending|ongoing|being (?:worked on|processed))"
)
_STATE = (
    rf"(?:{_DONE}|{_AT_WORK}|(?:g[eo]t )?stuck(?: somewhere| on something)?|fr(?:eeze|ozen)|hung"
    r"|stall(?:ed)?|crash(?:ed)?|started|halfway|(?:getting )?(?:any )?closer?(?: to (?:done"
    r"|finishing))?|(?:get|getting|got|gotten) anywhere|(?:nearly|almost|getting|still) t?here"
    r"|still (?:alive|with (?:me|us))|ma[kd](?:e|ing) (?:any |some )?(?:progress|headway)"
    r"|forg[eo]t(?:ten)? (?:about )?me|asleep|(?:had|get) a chance to (?:look at|finish) it)"
)
_NEWS = (
    r"(?:(?:quick|rough|current|latest|little|brief) )?(?:updates?|progress|status|eta|sitrep)"
    r"(?: update| check| report)?"
)

_STATUS = Phrasebook(
    phrases=(
        # Is there news?
        r"(?:(?:is there|has there been|(?:have you |you )?(?:got|had|found)|find"
        rf"|do (?:you|we) have) )?(?:any (?:{_NEWS}|news|luck|joy|word|headway|movement"
        r"|signs? of (?:life|it|progress)|results?\?|estimate\?)"
        r"|(?:anything|any results?)(?: for me| come \w+)?(?= yet| so far)|(?<=[dt] )anything\??$"
        r"|anything to (?:show|report))",
        rf"(?:what is|(?<=know )|(?<=tell me )) ?(?:the|your) (?:{_NEWS}|latest|hold[- ]?up|delay"
        r"|state of (?:play|things)|time(?:line| ?frame| estimate)|situation|story"
        r"|verdict)(?: looking like)?|what is (?:status|progress|eta)",
        r"(?:(?:can|could|may) i (?:get|have|know)|give(?: me| us)?|share|provide|(?:advise|update)"
        r"(?: me)? on|do (?:you|we) have|is there|got|(?:i )?need|(?:id|i would) like"
        rf"|(?:waiting|looking) for|awaiting) (?:an? |the (?!update)|your )?{_NEWS}",
        # A bare "update" or "done" may be an order or a report.
        rf"(?!updates?\b(?!(?: please)?\?| on)){_NEWS}|update me"
        r"|(?:news|luck|time (?:left|remaining)|estimated time|why so slow)\?",
        # Is it done, or under way?
        rf"(?:is|are|has|have|did|were|if) (?:you|it|we|things|everything|anything){_GAP} {_STATE}"
        r"|are we there",
        rf"(?:will|would) (?:you|it) be {_DONE}|how soon (?:can|will) (?:you|it){_GAP} {_DONE}",
        rf"(?:(?:you|it|all|almost|nearly|anything){_GAP} )?{_STATE}"
        r"(?=(?: with it)? (?:yet|already)\b|(?: (?:(?:on|with) it|still|now|lucy|ok|well"
        r"|to plan))*\?)",
        rf"(?:you (?:still |almost |nearly )?|still )(?:{_AT_WORK})|you (?:nearly |almost )?done",
        # How far has it come?
        rf"how{_GAP} (?:going|doing|coming|looking|progressing|tracking|travell?ing|getting on"
        r"|shaping up)(?: along)?|how (?:is (?:the |your )?progress|goes it|is it(?= so far))",
        r"how is (?:the|my|it) (?:report|summary|draft|deck|doc|list|export) (?:coming(?: along)?"
        r"|going)",
        rf"how (?:far(?: along| in| off| through| away|(?! is it\??$))|close){_GAP}"
        rf"(?: did you get| got(?:ten)?| come| reached| (?:to |from )?(?:being )?{_DONE})?",
        rf"where(?:abouts)?(?:{_GAP} (?:at|up to|stands?|got to)| did you get to| are (?:we|things)"
        rf"| (?:we|you) are$|{_GAP}(?= (?:on|with) (?:it|th)))"
        rf"|(?:what|which) (?:stage|step){_GAP} (?:at|on|up to)",
        rf"what{_GAP} (?:working on|doing|up to|on(?= now| right)|found|(?:got|done)(?= so far)"
        r"|left(?: to do)?|happening|going on|busy with)"
        rf"|(?:what|why){_GAP} taking (?:so long|forever|ages)",
        # How long will it be?
        r"how (?:long(?: more)?|much (?:longer|more(?: time)?|time(?! do we))"
        rf"|many (?:more )?minutes)(?:{_GAP} (?:takes?(?: more)?|be|need|left|remaining|to go"
        rf"|reckon|think)| (?:until|till|before){_GAP} {_DONE}"
        r"| (?:do|should) i (?:have to |need to )?wait)?",
        rf"(?:how (?:much|many)|what percent(?:age)?){_GAP} (?:left(?: to do)?|remaining|pending"
        r"|to go|done)(?: are you)?",
        rf"(?:will|is|are|it(?=.*\?)){_GAP} (?:take|taking|be) (?:long(?: time)?|much longer"
        r"|a while)|much longer\?",
        r"(?:by )?when(?=.* (?:will|would|youll|itll|going|think|reckon|expect) | is it)"
        rf"{_GAP} (?:{_DONE}|have it)",
        r"when (?:will|can) i (?:get|have) it|(?:when (?:can|should|do)|can(?=.* soon)) (?:i"
        r"|we) expect (?:it|(?:the )?results?)",
        # A nudge.
        r"(?:check(?:ing)?(?: in)?(?<!^check)|following up|circling back|nudge)(?= on (?:it|th))"
        r"|checking in|^bump$|still waiting|should i keep waiting",
    ),
    asides=(
        r"(?:on|with|of|for|about|regarding|re) (?:it|th(?:at|is) one)"
        r"|on (?:the |your )?(?:status|progress)",
        r"yet|so far|already|still|(?:right )?now|(?:over )?t?here|at (?:all|the moment)|soon",
        # Small words that can carry no request.
        r"you|on$|like|something|exactly|really|then|by any chance|me again"
        r"|(?:an? )?(?:quick|rough)",
        r"give me an? (?:\w+ )?(?:sense|idea|rundown|update) (?:of|on)",
        r"i have (?:got )?a (?:meeting|call) (?:soon|(?:in|at) \w+(?: min\w*)?)",
        r"(?:i am |i was )?(?:just )?(?:curious|wondering|checking)"
        r"|(?:i )?(?:keen|want(?:ed)?|would like|id like) to(?: know| see| ask)?"
        r"|(?:can|may) i(?: ask)?",
        r"(?:(?:got|do you have) )?(?:any|an|a rough) idea|do you (?:know|think)"
        r"|(?:can|could|would) you|request you to|tell me",
        r"let me know(?= how| where| what| the)|quick (?:one|question)|roughly|approx\w*|gentle",
        r"(?:no|not(?: to)?) (?:rush|pressur|hurry)\w*|sorry to (?:bother|bug|nag|chase|pester)"
        r"|for (?:me|us|you)|or(?: not| nah| what| stuck)?|but|and|mate|dear|maam|oi|yaar",
        r"thanks|thank you|cheers|(?:good )?(?:morning|afternoon)"
        r"|(?:is )?(?:everything|all) (?:ok|alright|good)|to plan",
        r"(?:are )?you (?:there|around)|(?:it is )?taking (?:a while|ages|forever"
        r"|(?:so |too )?long)",
        r"it (?:is|has) been (?:a while|ages|\d+ ?min\w*)|you have (?:gone|been) quiet"
        r"|(?:i )?havent heard(?: back| anything)?",
    ),
)

_ASKING = "(?:can|could|would|will) (?:you|we)(?: please| just)?|would you mind"
_STOP = (
    r"(?:sto+p+(?:ping)?|cancel(?:ling)?|abort|halt|quit|cease|discontinue|terminate|disregard)"
    r"(?: it| th(?:at|is) one| all| everything(?: you are doing)?| mission| (?:all )?work"
    r"| the process$| (?:wast|spend)ing time| (?:work|do|runn|search|look|process|generat"
    r"|try)ing(?: it)?)?|stop (?:it )?(?:right )?t?here"
    r"|(?:kill|drop|scrap|scratch|strike|abandon|end|bin|ditch|nix|axe|belay|shelve|park|discard"
    r"|ignore|leave|withdraw|retract|forget(?: about)?) it"
    r"|(?:call|cut|knock|sack|shut) it (?:off|out|down)|leave it there$"
    r"|(?:forget(?: about)?|scrap|drop) this one|leave it be|call off it|call it quits|abandon ship"
    r"|pack it in|put (?:a stop|an end) to it|let it go|pull the plug|stand down|give up"
)
# Without "any more" or the like, this may be about one part of the work.
_UNWANTED = (
    r"(?:i |we )?(?:do not|wont|will not) (?:need|require|want) it"
    r"|(?:it is )?not (?:needed|required|necessary|relevant)|no need for it"
)
_NO_NEED = (
    r"(?:do not|no need to|lets not|you neednt|you do not (?:need|have) to) (?:bother"
    r"|worry about it|do it(?! now)|continue|finish(?: it)?|proceed|go ahead|keep going|carry on"
    r"|work on it|(?:waste|spend) (?:any )?(?:more |your )?time"
    rf"|go(?= any further))(?: (?:any )?further)?|(?:{_UNWANTED}) (?:any ?more|any longer|after all"
    r"|now)|^not (?:needed|required)$|(?:i |we |it is )?no longer (?:(?:need|require|want) it"
    r"|needed|required|necessary|relevant)|no point (?:in )?(?:continuing|going on)|no need(?! for)"
    r"|^(?:please )?ignore$|(?:it is |^(?:ok )?)enough(?= already|$)"
)

_CANCELLATION = Phrasebook(
    phrases=(
        # "Can you cancel?" asks for it, but "cancel?" only wonders.
        rf"(?:{_ASKING}) (?:{_STOP})|(?:{_STOP}|{_NO_NEED})(?![^?]*\?)",
        r"never mind(?: it)?|nm|forget i (?:asked|said anything)|i take it back|ignore me",
    ),
    asides=(
        r"(?:i think )?(?:you|we) (?:can|may|should)|lets|theres|there is|no thanks|feel free to"
        r"|go ahead and|(?:i need|i want|id like)(?: you)? to",
        r"wait|hold (?:on|up|it)|hang on|w?h?oops|whoa|ugh|yeah|nah|you know what|i said|time to",
        r"thanks(?: for trying)?|thank you|cheers|ta|apologies|sorry (?:about|for) (?:it|the \w+$)",
        r"(?:on|with|about) it|any ?more|any longer|after all|already|for me"
        r"|(?:right |for )?now|(?:right|straight) away|at once",
        r"immediately|then|anyway|though|and|mate|yaar|altogether|completely|turns out|skip it"
        r"|hold off",
        r"on second thoughts?|enough|thatll do|(?:it is |we are |were )?(?:fine|(?:all )?good)",
        # "No, cancel" calls it off; "no cancel" may mean the opposite.
        r"no+(?=$| no| wait| stop)|nope",
        # Reasons that ask for nothing in the task's place.
        _UNWANTED,
        r"my (?:bad|mistake)|(?:^|(?<=oops ))wrong \w+$|(?:i |i have )?changed my mind|false alarm"
        r"|^duplicate(?: request)?$",
        r"change of plans?|(?:plans|priorities) (?:have )?changed"
        r"|we(?:ve| have)? changed (?:our )?(?:plans|minds?)",
        r"(?:i )?(?:(?:sent|asked)(?: it)? by (?:mistake|accident)|made a mistake"
        r"|asked the wrong \w+$)",
        r"(?:(?:^(?!you )\w+|i|we|someone else) )?(?:have |has )?(?:already |just )?(?:found|got"
        r"|did|done|fixed|sorted|solved|sent|handled|figured|worked) (?:it|the answer"
        r"|what i need(?:ed)?)(?: out)?(?: myself| already| elsewhere)?(?: thanks)?$",
        r"(?:it is )?(?:(?:already |all )?(?:sorted|handled|resolved)|already done)",
        r"(?:ill|i will|i can|we will) (?:just )?(?:do|handle|sort|take) it(?: myself| manually"
        r"| from here| later)?|(?:ill|i will) (?:ask|try) (?:again )?later",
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
