"""The rules that tell which of the six needs one request has."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from lucy.text.clauses import split_clauses

Need = Literal["small_talk", "recall", "store", "task", "lookup", "capability"]

SURE, LIKELY, GUESS = 0.9, 0.7, 0.4


@dataclass(frozen=True)
class Rule:
    """A request has the need if the pattern is found in it and `unless` is not."""

    need: Need
    reason: str
    pattern: str
    unless: str = ""
    confidence: float = SURE


_COURTESY = (
    r"^(?:(?:lucy|hi|hey|hello|ok|oh|so|and|also|plus|now|then|first|finally|after that|btw|please"
    r"|just|quickly|kindly|lets|go ahead and|(?:can|could|would|will) you|help (?:me|us)(?: to)?"
    r"|(?:i need|i want|id like|i would like)(?: for)? you to|you (?:have|need) to|<@[^ >]+>) )+"
)

# Verbs.
_SEND = r"send|e?mail|message|dm|text|ping|post|reply|respond|forward|share|invite|notify|call"
REMOVE = r"delete|remove|erase|clear|cancel|archive|wipe|get rid of|trash|decline|close"
_CHANGE = (
    r"(?:re)?schedule|book|reserve|move|transfer|create|add|put|set|file|open|reopen|merge|deploy"
    r"|publish|(?:re)?run|retry|restart|roll back|revert|(?:re)?assign|update(?! me\b)|change"
    r"|rename|mark|approve|accept|submit|upload|connect|turn|switch|enable|disable|order"
    r"|pay|refund|pin|grant|revoke|fix|debug|refactor|implement|build|export|import|sort"
    r"|clean|triage|monitor|watch|alert|block|sync|tag|install|organi[sz]e"
    r"|(?:tell|let|give|ask)(?! (?:me|us)\b)"
)
_WORK = (
    r"write|rewrite|draft|make|generate|prepare|summari[sz]e|review|analy[sz]e|research|compare"
    r"|investigate|list|find|search|check|look|pull|get|grab|fetch|show|read|count|download|go"
    r"|give|tell|let|take|explain|translate|convert|calculate|dig|figure out|help|use|try|update"
)
_KEEP = r"remember|save|store|note|memori[sz]e|keep in mind|jot|(?:hold|hang) on ?to|make a note"
_ASK = (
    r"(?:what|who|whose|why|how)|(?:when|where) (?:is|are|was|were|do|does|did|will|can|should)"
    r"|which(?! (?:is|was|means)\b)|(?:is|are|was|were|do|does|did|has|will|should|can|any)"
    r"(?! not\b)|have (?:i|we|you)"
)
MUST = (
    r"(?:i (?:still |really |also )?(?:need to|have to|have got to|got to|must|should|gotta)"
    r"|gotta|need to)(?! (?:know|hear|see|find out|check (?:if|whether))\b)"
)
_REMIND = (
    r"(?:remind|nudge|bug|poke) me|be reminded|let me forget|remember to|forget to"
    r"|^(?:to-?do|action item|task for me|note to self|reminder)"
)
# The start of a clause that asks for something. A verb before "is" or "failed" is a noun.
OPENS_REQUEST = (
    rf"^(?:(?:{_SEND}|{REMOVE}|{_CHANGE}|{_WORK}|{_KEEP}|define|suggest|recommend)"
    rf"(?= (?!(?:is|are|was|has|of|\w+ed)\b))|{_ASK}|{MUST}|{_REMIND}|do not (?:let me )?forget)\b"
)

# Objects.
_TODOS = r"to[- ]?dos?|things to do|(?:my|a) tasks?|tasks? list|pending tasks|chores?|reminders?"
_LISTS = rf"{_TODOS}|shopping|grocer(?:y|ies)|(?:my|the|a) (?:\w+ )?lists?(?! of)|lists|my notes?"
_ADD = r"add(?:ed)?|put|place|include|set|make|create|write|stick|needs? to (?:be|go)|should"
_READ = r"^(?:what|which|how many|is|are|do|did|does|have|check|look|read|tell|show)|know|hear"
_APPS = (
    r"calendar|e?mails?|inbox|meetings?|slack|channels?|threads?|prs?|pull requests?|jira|linear"
    r"|notion|drive|(?:spread)?sheets?|crm|tickets?|tracker|repo|deploy\w*|staging|prod|logs?"
    r"|docs?|files?|dashboard|sprint|invoices?|customers|database|pipeline|on.call|ci"
)
LIVE_TOPIC = (
    r"weather|forecast|temperatures?|rain\w*|snow\w*|sunny|windy?|humid\w*|storms?|umbrella"
    r"|traffic|congestion|commute|roads?|news|headlines?|elections?|flights?|stocks?|shares"
    r"|markets?|trading|prices?|(?:exchange|interest|mortgage) rates?|bitcoin|btc|nasdaq|dow|s&p"
    r"|reviews|ratings?|rated|scores?|who won|busy|busiest|crowded|wait|seated"
)
_NOW = (
    r"lately|latest|current(?:ly)?|recent(?:ly)?|now|today'?s?|tonight|tomorrow|yesterdays?|outside"
    r"|this (?:week|weekend|morning|evening|year)s?|going on|happening|happened|trending|ongoing"
    r"|these days|near me|nearby|(?:is|are) (?:\S+ ){1,4}(?:down|open)|is down|any good"
    r"|look up|the web|update me on"
)
_OURS = rf"{_APPS}|our|we|my|the team|this|that|these|those|them|above|attached|https?|someone"
_UNIT = (
    r"inch(?:es)?|feet|foot|yards?|miles?|km|kg|kilos?|pounds?|ounces?|cups?|pints?|quarts?"
    r"|gallons?|\w*(?:meter|gram|liter|spoon)s?|celsius|fahrenheit"
)
_TIMELESS = (
    r"jokes?|puns?|riddle|trivia|(?:fun|interesting|cool|random) facts?|a fact|facts about|haiku"
    r"|poem|hobb(?:y|ies)|spell\w*|defin(?:e|ition)|meaning of|what does .{1,40} mean|synonyms?"
    r"|capital of|recipes?|cook(?! up)|bake|boil|roast|grill|fry|meals?"
    r"|should i (?:eat|make|have for)|(?:food|dinner|lunch) (?:suggestion|idea)s?|square root"
    r"|divided by|multipl\w+|minus|\w+ (?:plus|times) \w+\??$|sum of"
    r"|\d{1,9} ?[-+*/x] ?\d+(?=[ =?]*$)|\d{1,9} ?(?:%|percent) of \d+"
    rf"|(?:{_UNIT}) (?:\S+ ){{0,5}}(?:{_UNIT})"
    r"|who (?:wrote|invented|painted|discovered)|how do you say"
)
_PLEASANTRY = (
    r"(?:hi+|hello|hey+|hiya|yo|howdy|(?:good )?(?:morning|afternoon|evening|night))"
    r"(?: there| all| everyone| team| folks| again| friend)?"
    r"|(?:many )?(?:thanks?|cheers)(?: you)?(?: (?:a|so|very|much|lot|ton|again))*"
    r"(?: for(?: \S+){1,5})?|(?:good)?bye(?: bye)?|(?:see|talk to|catch) you(?: \w+)?"
    r"|(?:i |i am |much |really )*(?:appreciated?|grateful|thankful)(?: \S+){0,4}"
    r"|(?:ah |wow )?(?:(?:that|it|you) (?:is|was|are|were) )?(?:very |really |so |the )?"
    r"(?:great|good|nice|cool|awesome|perfect|amazing|excellent|wonderful|helpful|useful|best)"
    r"(?: (?:job|work|one|\w+ing (?:to|with) you))?|well done|you rock|(?:ha)+|lol|got it"
    r"|how (?:is|are|have) (?:you|it|things|everything|life|your day)(?: (?:\w+ing|been|today))*"
    r"(?: with you)?|what is up|hope you(?: \w+){1,4}|have a \w+ (?:day|night|weekend|one)"
)

# The first that fits wins. Acting comes before topics: "email Dana the weather" is an action.
_RULES = (
    Rule(
        "store",
        "gives a name to use",
        r"(?<!you )call me(?! (?:at|when|if|an?|back|later|tomorrow)\b)"
        r"|(?:call|calling|rename|name) you|go by"
        r"|(?:refer to|address) (?:me|you)|my name is \w+|(?:change|make|set) (?:my|your) name"
        r"|your (?:new )?name (?:to be|is|will|should)|be your name|you to call me",
        unless=r"^(?:what|which|do you|how do you|tell)",
    ),
    Rule("task", "asks for a reminder", _REMIND, rf"remind me (?:wh\w+|how|of my)|^(?:{_ASK})"),
    Rule(
        "capability",
        "asks to send or remove something",
        rf"^(?:(?:can i|i (?:want|would like) to|id like to) )?(?:{_SEND}|{REMOVE})"
        r"|^(?:take|cross|scratch) .{1,40} (?:off|from)|^tell (?!me|us)\w+",
    ),
    Rule("task", "adds to the person's to-dos", rf"(?:{_ADD})\b.{{0,120}}\b(?:{_TODOS})"
         rf"|(?:{_TODOS}) .{{0,20}}(?:add|put)|(?:a|new) reminder", rf"{_READ}|shopping|grocery"),
    Rule("store", "adds to a list", rf"(?:{_ADD}|i need)\b.{{0,120}}\b(?:{_LISTS})",
         rf"{_READ}|{_APPS}"),
    Rule(
        "store",
        "asks to keep a fact",
        rf"^(?:{_KEEP}|do not forget|for (?:future reference|the record)|from now on|fyi my)"
        r"|(?:save|remember|note|store) (?:that|this|it)$|write (?:\w+ )?down|your notes|i prefer",
        unless=rf"^(?:{_ASK})|(?:to|in|as) (?:\w+ ){{0,2}}(?:{_APPS}|pdf|csv)|^remember wh\w+",
    ),
    Rule("recall", "reads a list or note", _LISTS, rf"^(?:{_CHANGE})|{_APPS}"),
    Rule(
        "recall",
        "asks for what the person said or saved",
        r"i (?:had |have |just )?(?:told|gave|asked|had) you|did i (?:say|tell|give|ask|note|save"
        r"|mention|pick|choose|set|want)|i (?:have )?(?:saved|noted|said|mentioned|stored|picked)"
        r"|my (?:saved|usual|name)|(?:you|to) (?:remember|recall)|^remind me|who am i|know about me"
        r"|you (?:call|address|refer to|know|have for) me",
        unless=rf"^(?:{_CHANGE})",
    ),
    Rule("capability", "asks for a booking or transfer", r"reservations?|a table (?:for|at)"
         r"|transfer|my (?:\w+ )?location|lights? (?:off|on)", r"^(?:what|why|how)"),
    Rule("task", "says what the person has to do", rf"^(?:{MUST}) .{{0,120}}\b(?:by|before|until"
         r"|tomorrow|tonight|today|\w+day|(?:this|next) \w+|later|eod)"),
    Rule("task", "names a duty and its deadline", r"^(?:submit|finish|renew|sign|pay|prepare)"
         r" .{1,80} (?:by|before) (?:\w+day|tomorrow|eod|next|the end)", confidence=LIKELY),
    Rule("capability", "wants something sent", rf"^(?:{MUST}) (?:{_SEND}|{REMOVE}|make a call)",
         confidence=LIKELY),
    Rule("task", "may be a duty or a request", rf"^(?:{MUST})", _TIMELESS, GUESS),
    Rule("capability", "gives an order", rf"^(?:{_CHANGE})"),
    Rule("capability", "names one of the team's apps", _APPS, r"^is it \w+ to", LIKELY),
    Rule("lookup", "asks about something live", LIVE_TOPIC,
         r"^(?:write|draft|make|review|define)|jokes?|our|mean|difference between"),
    Rule("small_talk", "general knowledge is enough", _TIMELESS,
         rf"{_OURS}|latest|current|recent|near\w*|dollars|euros?|usd|left|so far"),
    Rule("lookup", "asks about the present", _NOW, r"our|we|my|^(?:write|draft|make)", LIKELY),
    Rule("recall", "asks about the person's own facts",
         r"^(?:what|when|where|who|which|tell me)(?: \w+){0,2} my|^(?:\w+ ){1,5}do i have",
         confidence=LIKELY),
    Rule("small_talk", "asks for an explanation or advice",
         r"^(?:explain (?:how|what|why)|what is an?|how does an?|is it \w+ to"
         r"|what is the difference between(?: \S+){3,4}$"
         r"|(?:what|who) are you\??$|do you (?:like|enjoy|prefer))|your favou?rite|you enjoy",
         rf"{_OURS}|(?:to|from|between|and) the|plans?|\w*\d\w*", LIKELY),
    Rule("capability", "asks for work", rf"^(?:{_WORK})", r"^(?:tell|give|explain)", LIKELY),
    Rule("capability", "asks about the team's own things",
         rf"^(?:{_ASK}|tell|give|explain|i need|i want)\b.{{0,120}}\b(?:{_OURS}|it|owns|status)",
         confidence=LIKELY),
    Rule("capability", "asks what people said or did", r"^(?:(?:what|when|why) )?(?:did|has) \w+"
         r" (?:say|said|send|sent|reply|decide)|^who (?:approved|owns|sent|asked|said|is handling)",
         confidence=LIKELY),
    Rule("capability", "wants something made", r"^(?:i|we) (?:need|want) (?:an?|the|some)",
         confidence=LIKELY),
    # A name in a question may be a colleague's or a customer's, which only a tool would know.
    Rule("small_talk", "a question with no sign of its source",
         rf"^(?:{_ASK}|tell me|give me|explain|suggest|recommend)", confidence=GUESS),
)  # fmt: skip
_PLEASANT = Rule("small_talk", "only pleasantries", "")
_ANSWER = Rule("capability", "answers a question about the work", "", confidence=LIKELY)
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
    clauses = (re.sub(r"<@[^ >]{1,40}>|\blucy\b|\?", "", part) for part in split_clauses(words))
    return all(
        has(rf"^(?:ok |oh |hi |hey |hello )?(?:{_PLEASANTRY})$", " ".join(clause.split()))
        for clause in clauses
        if clause.strip()
    )


def match_need(words: str) -> Rule:
    """The rule that fits one thing asked. If none does, the need keeps every tool in reach."""
    if is_pleasantry(words):
        return _PLEASANT
    text = plain(words)
    for rule in _RULES:
        if has(rule.pattern, text) and not (rule.unless and has(rule.unless, text)):
            return rule
    return _ANSWER if has(_YES_OR_NO, text) else _UNKNOWN
