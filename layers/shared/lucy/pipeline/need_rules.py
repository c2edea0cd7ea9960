"""The rules that tell which of the six needs one request has."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from lucy.pipeline.pleasantries import SMALL_TALK
from lucy.text.clauses import split_clauses

Need = Literal["small_talk", "recall", "store", "task", "lookup", "capability"]

SURE, LIKELY, GUESS = 0.9, 0.7, 0.4
"""Only a sure need can have the fast tier, and only a guess is put to the utility model."""


@dataclass(frozen=True)
class Rule:
    """A request has the need if the pattern is found in it and `unless` is not."""

    need: Need
    reason: str
    pattern: str
    unless: str = ""
    confidence: float = LIKELY


_COURTESY = (
    r"^(?:(?:lucy|hi|hey|hello|ok|oh|so|and|also|plus|now|then|first|finally|after that|btw|please"
    r"|if so|just|quickly|lets|go ahead and|(?:can|could|would|will) you|help (?:me|us)(?: to)?"
    r"|(?:(?:i )?need|i want|id like|i would like)(?: for)? you to|you (?:have|need) to"
    r"|<@[^ >]+>) )+"
)

# Verbs.
_SEND = r"send|e?mail|message|dm|text|ping|post|reply|respond|forward|share|invite|notify|call"
REMOVE = r"delete|remove|erase|clear|cancel|archive|wipe|get rid of|trash|decline|close"
_CHANGE = (
    r"(?:re)?schedule|book|reserve|move|transfer|create|add|put|set|file|open|reopen|merge|deploy"
    r"|publish|(?:re)?run|retry|restart|roll back|revert|(?:re)?assign|update(?! me\b)|change"
    r"|rename|mark|approve|accept|submit|upload|connect|turn|switch|enable|disable|order"
    r"|pay|refund|pin|grant|revoke|fix|debug|refactor|implement|build|export|import|sort"
    r"|clean|triage|monitor|watch|alert|block|sync|tag|install|organi[sz]e|chase|escalate|loop in"
    r"|(?:tell|let|give|ask|remind)(?! (?:me|us|wh\w+|to)\b)"
)
_WORK = (
    r"write|rewrite|draft|make|generate|prepare|summari[sz]e|review|analy[sz]e|research|compare"
    r"|investigate|list|find|search|check|look|pull|get|grab|fetch|show|read|count|download|go"
    r"|give|tell|let|take|explain|translate|convert|calculate|dig|figure out|help|use|try|update"
)
_KEEP = (
    r"remember|save|store|note|memori[sz]e|(?:keep|bear) (?:\w+ )?in mind|jot|(?:hold|hang) on ?to"
    r"|(?:make|keep|take) (?:a )?(?:\w+ )?(?:note|record)|keep (?:this|that|track of)"
    r"|(?:write|take|put) (?:\w+ )?down|(?:log|record) that|(?:file|tuck) (?:\w+ )?away|bookmark"
)
_ASK = (
    r"(?:what|who|whose|why|how)|(?:when|where) (?:is|are|was|were|do|does|did|will|can|should)"
    r"|which(?! (?:is|was|means)\b)|(?:is|are|was|were|do|does|did|has|will|should|can|any)"
    r"(?! not\b| the needful)|have (?:i|we|you)"
)
MUST = (
    r"(?:(?:i (?:still |really |also )?)?(?:need to|have to|(?:have )?got to|must|gotta)|i should"
    r"|i (?:am (?:supposed|meant) to|owe|promised))"
    r"(?! (?:know|hear|see|find out|check (?:if|whether))\b)"
)
_WHEN = (
    r"by|before|until|tomorrow|tonight|\w+day|(?:this|next) \w+|later|eod|at \d\w*"
    r"|in (?:an?|\d+) \w+"
)
_REMIND = (
    r"(?:remind|nudge|bug|poke|chase|prod) me|remind to|be reminded|me a (?:nudge|reminder|shout)"
    r"|let me forget|remember to|forget to|make sure i"
    rf"|^(?:ping|alert|dm) me (?:{_WHEN}|on|about|to)|^(?:note a |my )?(?:to[- ]?do(?! list)"
    r"|action item|(?:new )?task|note to self|reminder)"
)
# Any verb opens an order if its object follows at once, as in "raise a ticket".
_ANY_ORDER = (
    r"(?!(?:i|we|you|he|she|they|it|in|on|at|to|for|of|by|with|from|about|after|before|if|when|but"
    r"|are|was|were|did|will|can|or|not|all|both|only|maybe|since|until|while|fyi|sorry"
    r"|\w+(?:ed|ing|ly|s))\b)(?!wh|how)[a-z]{3,} (?:up )?(?:an?|the|my|our"
    r"|\S+ an?(?= (?:message|note|line|e?mail|dm)))(?= )"
)
# The start of a clause that asks for something. A verb before "is" or "failed" is a noun.
OPENS_REQUEST = (
    rf"^(?:(?:{_SEND}|{REMOVE}|{_CHANGE}|{_WORK}|{_KEEP}|define|suggest|recommend)"
    rf"(?= (?!(?:is|are|was|has|of(?! it| that)|\w+ed)\b))|{_ASK}|{MUST}|{_REMIND}|{_ANY_ORDER}"
    r"|do not (?:let me )?forget)\b"
)

# Objects.
_TODOS = (
    r"to-?dos?|to dos|to[- ]?do lists?|things to do|(?:my|a) tasks?|tasks? list|reminders?"
    r"|list of (?:\w+ )?tasks|my (?:action items|plate|list(?! of| for \w+ing))"
)
_LISTS = rf"{_TODOS}|(?:my|your|the) (?:\w+ ){{0,3}}lists?|lists|(?:my|your) notes?"
_ADD = r"add(?:ed)?|put|place|include|set|make|create|write|stick|pop|chuck|needs? to (?:be|go)"
_READ = r"^(?:what|which|how many|is|are|do|did|does|have|check|look|read|tell|show)|know|hear"
_APPS = (
    r"calendar|e?mails?|inbox|meetings?|slack|channels?|threads?|prs?|pull requests?|jira|linear"
    r"|notion|drive|(?:spread)?sheets?|crm|tickets?|tracker|repo|deploy\w*|staging|prod|logs?"
    r"|docs?|files?|dashboard|sprint|invoices?|customers|database|pipeline|on.call|ci|wiki"
    r"|confluence|salesforce|hubspot|asana|trello|zendesk"
)
_OURS = rf"{_APPS}|our|we|my|the team|these|those|them|above|attached|https?|someone|q[1-4]"
LIVE_TOPIC = (
    r"weather|forecast|temperatures?|rain\w*|snow\w*|storms?|traffic|trains?|flights?|delays|news"
    r"|headlines?|elections?|polls|stocks?|shares|markets?|trading|prices?|inflation|bitcoin|nasdaq"
    r"|s&p|(?:exchange|interest|mortgage) rates?|(?:euro|dollar|pound|yen|rupee|usd|eur|gbp|inr)s?"
    r"(?= rate| to | at\b| today| doing|/)|reviews|ratings?|scores?|who won|opening hours"
)
_NOW = (
    r"lately|latest|newest|current(?:ly)?|recent(?:ly)?|now|todays?|tonight|tomorrow|yesterdays?"
    r"|(?:this|next|last) (?:week|weekend|morning|evening|night|year)s?|at the moment|these days"
    r"|going on|happening|happened|trending|ongoing|outside|near me|nearby|is new|people saying"
    r"|look up|the web|online|^google|update me on|time (?:is it|in)|near the"
)
_SERVICE_IS_DOWN = r"(?:is|are) (?:\S+ ){0,4}(?:down|an outage|having (?:issues|problems))"
_SUM = r"\d[\d.,]{0,12}(?: ?[+*x] ?| / | plus | minus | times | divided by |% of )\d[\d.,]{0,12}"

# The first that fits wins. Acting comes before topics: "email Dana the weather" is an action.
# A word may always be a name or a figure of the company's, so a rule for a light need is sure
# only if it matches the request's whole form.
_RULES = (
    Rule("task", "asks for a reminder", r"^(?:remind|nudge) me (?:to|at|in|on|tomorrow)",
         r"wh(?:at|o|ich)", SURE),
    Rule("task", "adds to the person's to-dos", r"^(?:add|put) .{1,120} my to[- ]?do(?:s| list)$",
         _APPS, SURE),
    Rule("store", "states a fact to keep", r"^(?:remember|note|keep in mind) that \w+ \w+ [^?]+$",
         r"that (?:in|on|to|down|as|under)", SURE),
    Rule("small_talk", "general knowledge is enough",
         rf"^(?:(?:what is )?{_SUM}|what is the capital of \w+|how do (?:you|i) spell \w+"
         r"|(?:tell|give) (?:me|us) a (?:joke|pun|riddle|fun fact))\??$", confidence=SURE),
    Rule("recall", "asks for what the person said or saved",
         r"i (?:had |have |just )?(?:told|gave|sent|asked|had|have) you"
         r"|i (?:have )?(?:saved|noted|said|mentioned|stored|picked|listed|shared|preferred|chose)"
         r"|did (?:i (?:say|tell|give|ask|note|jot|write down|save|mention|pick|choose|set|want)"
         r"|we (?:decide|agree|settle))|my (?:saved|usual)|know about me"
         r"|(?:do|did|what) you (?:remember|recall)|wanted to remember|^recall|what notes"
         r"|you (?:have |got )?(?:saved|stored|noted)|do i (?:like|prefer|usually)"
         r"|^wh.{1,40} again\??$|^(?:what|have) .{0,30}(?:i (?:need|have|am supposed|supposed) to"
         r"|i got (?:\w+ )?due)|^remind me (?:wh\w+|how|of (?:my|what|the))",
         rf"^(?:{_CHANGE}|{_SEND}|{REMOVE}|{_KEEP})"),
    Rule("recall", "asks what the person is called",
         r"^(?:wh\w+|how is|how do|do you|tell|say|i need to know)\b.{0,60}\b(?:my (?:\w+ )?name"
         r"|names? .{0,30}me|you (?:call|address) me)"),
    Rule("store", "gives a name to use",
         r"call(?:ing)? (?:me|you)(?! (?:at|when|if|an?|the|back|later|tomorrow)\b)|go(?:es)? by"
         r"|(?:refer to|address) (?:me|you)|(?:my|your) (?:\w+ )?(?:nick)?names?"),
    Rule("task", "asks for a reminder", _REMIND, rf"^(?:{_ASK})(?! i (?:get|have))"),
    Rule("capability", "asks to send or remove something",
         rf"^(?:(?:can i|i (?:want|would like) to|id like to) )?(?:{_SEND}|{REMOVE})"
         r"|^(?:take|cross|scratch) .{1,40} (?:off|from)"),
    Rule("task", "adds to the person's to-dos", rf"(?:{_ADD})\b.{{0,120}}\b(?:{_TODOS})"
         rf"|(?:{_TODOS}) .{{0,20}}(?:add|put)|(?:a|new) reminder(?! e?mail)",
         rf"{_READ}|(?:in|to|on) (?:{_APPS})"),
    Rule("store", "adds to a list", rf"(?:{_ADD}|i need)\b.{{0,120}}\b(?:{_LISTS})"
         r"|list (?:add|put|should)", rf"{_READ}|{_APPS}|mailing"),
    Rule("store", "asks to keep a fact",
         rf"^(?:{_KEEP}|do not forget|fyi|heads up|you (?:should )?know|be informed|i prefer"
         r"|for (?:your )?(?:future|the record|info\w*|reference|next time|later)|going forward)"
         rf"|from now on|for (?:later|future reference)|(?:{_KEEP}) (?:that|this|it)$|in mind$"
         r"|remember$|^always|to memory|so you know|update your notes",
         rf"^(?:{_ASK})|(?:to|in|as) (?:\w+ ){{0,2}}(?:{_APPS}|pdf|csv)|^remember wh\w+"),
    Rule("recall", "reads a list or note", _LISTS, rf"^(?:{_CHANGE})|{_APPS}"),
    Rule("task", "says what the person has to do",
         rf"^(?:{MUST}) .{{0,120}}\b(?:{_WHEN})|^(?:submit|finish|renew|sign|pay|prepare)"
         r" .{1,80} (?:by|before) (?:\w+day|tomorrow|eod|next|the end)"),
    Rule("capability", "wants something sent", rf"^(?:{MUST}) (?:{_SEND}|{REMOVE}|transfer|share)"),
    Rule("task", "may be a duty or a request", rf"^(?:{MUST})", confidence=GUESS),
    Rule("capability", "gives an order", rf"^(?:{_CHANGE})"),
    Rule("small_talk", "may ask for advice or general knowledge",
         r"jokes?|puns?|funny|riddles?|eli5|haiku|limerick|poem|facts? about|spell\w*|synonyms?"
         r"|definition|(?:mean|stand for)\??$|meaning of|difference between|tips|advice"
         r"|(?:is|makes|write) a good|an? \w+ way to|best way"
         r"|^(?:define|explain|translate|convert|suggest|recommend|is it (?!going)\w+ (?:to|or)"
         r"|how (?:do|should|can) (?:i|you) (?:say|write|phrase|word|convert)|what should i)"
         r"|suggestions?|percent\w*",
         rf"our|we|my|this|these|attached|latest|current|the (?:\w+ )?(?:{_APPS})", GUESS),
    Rule("lookup", "asks whether a service is up", _SERVICE_IS_DOWN, r"our|we|my|staging|prod"),
    Rule("capability", "names one of the team's apps", _APPS),
    Rule("lookup", "asks about something live", LIVE_TOPIC, r"^(?:write|draft|make|review)|our"),
    Rule("lookup", "asks about the present", _NOW,
         r"our|we|my|sales|revenue|deck|report|numbers"
         rf"|^(?:write|draft|make|summari[sz]e|{_ANY_ORDER})"),
    Rule("recall", "asks about the person's own facts",
         r"^(?:what|when|where|who|which|tell me)(?: \w+){0,2} my|^(?:\w+ ){1,5}do i have"),
    Rule("store", "may state a fact to keep", r"^(?:my|our) (?:\w+ ){1,3}(?:is|are) [^?]+$",
         confidence=GUESS),
    Rule("capability", "asks for work", rf"^(?:{_WORK})", r"^(?:tell|give|explain)"),
    Rule("capability", "asks about the team's own things",
         rf"^(?:{_ASK}|tell|give|explain|i need|i want)\b.{{0,120}}\b"
         rf"(?:{_OURS}|this|that|owns|status)"),
    Rule("capability", "asks what people said or did",
         r"^(?:(?:what|when|why) )?(?:did|has) \w+ (?:say|said|send|sent|reply|decide)"
         r"|^who (?:approved|owns|sent|asked|said|is handling)"),
    Rule("capability", "may ask for a figure of the team's",
         r"^how (?:many|much) (?:\w+ ){0,2}(?:did|were|was|have|has|\w+ed)|^did", confidence=GUESS),
    Rule("capability", "wants something made", r"^(?:i|we) (?:need|want) (?:an?|the|some)"),
    # A name in a question may be a colleague's or a customer's, which only a tool would know.
    Rule("lookup", "may ask how something stands",
         r"^(?:is|are|has|will|would|when (?:is|will|does)|how \w+ (?:is|are)|how is)"
         r"|like in|at\??$", rf"your?|{_SUM}|^is (?!it|there)\S+ an?", GUESS),
    Rule("small_talk", "a question with no sign of its source",
         rf"^(?:{_ASK}|tell me|give me|explain)", confidence=GUESS),
)  # fmt: skip
_PLEASANT = Rule("small_talk", "only pleasantries", "", confidence=SURE)
_ANSWER = Rule("capability", "answers a question about the work", "")
_UNKNOWN = Rule("capability", "no rule fits", "", confidence=GUESS)
_YES_OR_NO = r"^(?:yes|yep|yeah|sure|ok|no|nope|please|do it|sounds good)(?: please| thanks)?$"


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    # Compiled on first use, so that importing costs a cold start nothing.
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)")


def has(pattern: str, text: str) -> bool:
    """Whether the pattern is found in the text as whole words."""
    return _compiled(pattern).search(text) is not None


def plain(words: str) -> str:
    """Return the words as rules read them: lower case, the main verb first."""
    return re.sub(_COURTESY, "", " ".join(split_clauses(words)))


def is_pleasantry(words: str) -> bool:
    """Whether every clause is a greeting, thanks or praise. An emoji alone is one too."""
    clauses = split_clauses(re.sub(r"<@[^ >]{1,40}>", "", words))
    return not clauses or SMALL_TALK.covers(clauses)


def match_need(words: str) -> Rule:
    """The rule that fits one thing asked. If none does, the need keeps every tool in reach."""
    if is_pleasantry(words):
        return _PLEASANT
    text = plain(words)
    for rule in _RULES:
        if has(rule.pattern, text) and not (rule.unless and has(rule.unless, text)):
            return rule
    return _ANSWER if has(_YES_OR_NO, text) else _UNKNOWN
