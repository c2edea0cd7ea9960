"""The rules that tell what a message asks for, from its verb and object rather than a keyword."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

Intent = Literal[
    "chat", "lookup", "confirmation", "followup", "tool_use", "command",
    "monitoring", "code", "data", "document", "reasoning",
]  # fmt: skip
INTENTS: tuple[Intent, ...] = get_args(Intent)


@dataclass(frozen=True)
class Rule:
    """A message has the intent if every pattern is found in it."""

    intent: Intent
    reason: str
    patterns: tuple[re.Pattern[str], ...]


def _rule(intent: Intent, reason: str, *patterns: str) -> Rule:
    # Opening with `\W` rather than `\b` lets the search skip from word to word, twice as fast.
    whole_words = (re.compile(rf"\W(?:{pattern})\b", re.MULTILINE) for pattern in patterns)
    return Rule(intent, reason, tuple(whole_words))


# Courtesy is cut from the start of each clause, which lets `^` in a rule mean the main verb.
_COURTESY = re.compile(
    r"^(?:(?:lucy|hi|hey|hello|thanks|ok|so|and|also|now|then|please|just|quickly|lets"
    r"|go ahead and|(?:can|could|would|will) (?:you|we)|help (?:me|us)(?: to)?|<@\w+>"
    r"|(?:(?:i |we )?(?:need|want)|id like|i would like) (?:you )?to)(?: |\n))+",
    re.MULTILINE,
)

# Verbs.
_MAKE = (
    r"^(?:write|create|make|build|generate|draft|prepare|produce|compile|put together|whip up"
    r"|draw up|give me|(?:i |we )?(?:need|want)|id like|(?:can|could) i (?:get|have))"
)
_MEND = (
    r"^(?:fix|patch|review|optimi[sz]e|rewrite|port|convert|migrate|add|explain|clean up|speed up"
    r"|simplify|update|translate|why|how (?:do|can|would|should) (?:i|we|you)|how to)"
)
_TELL = r"(?:alert|notify|inform|warn|ping|tell|message|dm|email|text|let|flag|shout|post|page)"
_ACT = (
    r"^(?:send|email|message|dm|text|ping|post|reply|forward|share|invite|notify|grant|revoke"
    r"|(?:tell|let|give|ask)(?! me\b| us\b)|schedule|reschedule|book|cancel|move|create|add|put"
    r"|remove|delete|archive|close|reopen|merge|deploy|ship|publish|run|rerun|retry|execute"
    r"|restart|roll back|revert|assign|reassign|update|change|rename|set|mark|approve|decline"
    r"|accept|file|submit|upload|save|remind|connect|disconnect|turn (?:on|off)|enable|disable"
    r"|order|pay|refund|pin|do (?:it|that|this))"
)
# The words between a verb and its object. A preposition ends the object: "a ticket for the
# report" is a ticket.
_THEN = r"(?: (?!(?:to|about|on|for|from|of|with|in|that)\b)\S+){0,5} "

# Objects.
_ERRAND = r"ticket|issue|meeting|event|invite|reminder|channel|e?mail|message|post|tweet|reply"
_LANGUAGE = (
    r"python|(?:java|type)script|java|golang|rust|ruby|php|kotlin|swift|bash|powershell|sql|css"
    r"|html|react|vue|node(?:js)?|django|flask|pandas|terraform|graphql|yaml|json|git|regexp?"
    r"|docker(?:file)?|makefile|ci|npm|pytest|\w+\.(?:py|[jt]sx?|go|rs|rb|sh|sql|ya?ml|tf)"
)
# "Script" and "code" have everyday senses, told by the words next to them.
_PROGRAM = (
    r"(?<!call )(?<!sales )(?<!video )(?<!demo )script(?! for .{0,24}(?:video|call|demo|webinar))"
    r"|(?<!zip )(?<!promo )(?<!discount )(?<!dress )(?<!qr )code(?! of conduct| review)"
    r"|function|method|endpoint|component|parser|query|algorithm|cli|lambda|middleware|handler"
    r"|(?:unit|integration|failing|flaky|e2e) tests?|tests? (?:for|is|are)|web app|app that"
    r"|github action|memory leak|race conditions?|null pointer|(?:the|this) bug|cron"
    r"|this (?:loop|class|module|snippet)|undefined"
)
_FILE = (
    r"pdf|docx?|document|report|spreadsheet|workbook|excel|xlsx|csv|pptx|powerpoint|slides|deck"
    r"|presentation|one[- ]pager|white ?paper|memo|proposal|handbook|brochure|prd|spec|runbook"
)
_RECORDS = (
    r"(?:user|customer|client|account|contact|lead|record|row|order|transaction|invoice|payment"
    r"|subscriber|subscription|sign-?up|ticket|deal|employee|response|product|csv|dataset)s?"
    r"|entries|data(?:base)?"
)

_WHEN = r"when(?:ever)?|if|once|as soon as|the (?:moment|minute|second)|(?:any|every|each) ?time"
_EVERY = r"every (?:\S+ )?(?:minute|hour|day|morning|night|week)s?|hourly|daily"

# The first that fits wins.
_RULES = (
    _rule(
        "monitoring",
        "asks to be told when something happens",
        rf"^(?:{_TELL}|know|be (?:notified|alerted|told)|give (?:me|us) a (?:heads.up|shout))\b"
        # "When is lunch" and "if Sam replied" ask about the present.
        rf".{{0,30}}? (?:{_WHEN})(?! (?:is|was|are|were|did|i have|\w+ (?:has )?\w+ed)\b)",
    ),
    _rule(
        "monitoring",
        "names a condition and asks to be told",
        rf"^(?:{_WHEN})(?! (?:is|was|are|did|does|do|will|you)\b)",
        rf"{_TELL} (?:me|us)",
    ),
    _rule(
        "monitoring",
        "asks for a standing watch",
        r"^(?:monitor|watch|poll|track(?! down| my)|(?:keep|start|continue) (?:monitor|watch|track"
        r"|check|poll)ing|keep (?:an eye|tabs|track|watch|(?:me|us) (?:posted|updated|informed))"
        rf"|(?:set|create|add){_THEN}(?:alerts?|monitor(?:ing)?))",
    ),
    _rule("monitoring", "asks for a repeated check", _EVERY, r"check|look|scan"),
    _rule("command", "asks for something small in an app", rf"{_MAKE}{_THEN}(?:{_ERRAND})"),
    _rule(
        "code",
        "asks for code, or for a fault in it",
        rf"{_LANGUAGE}|{_PROGRAM}",
        rf"{_MAKE}|{_MEND}|errors?|fails|broken|wrong|throw\w*|crash\w*|any ideas?",
    ),
    _rule(
        "code",
        "uses a programmer's terms",
        r"^(?:debug|refactor|implement|code (?:up|an?))|traceback|stack ?trace|segfault"
        r"|[a-z]+(?:error|exception)|def \w+(?=\()|(?:const|let|var) \w+(?= =)|select .{0,60} from"
        r" \w+ where",
    ),
    _rule(
        "data",
        "works through records in bulk",
        r"(?:all|every|each|entire|(?:complete|full) list|\d{3,}k?)(?: \S+){0,3} "
        rf"(?:{_RECORDS})",
        r"^(?:export|pull|list|get|fetch|dump|extract|download|give me|show|find|count|update|tag"
        r"|merge|migrate|import|sync|go through|clean|calculate|compute|(?:i )?need|which|for)",
    ),
    _rule(
        "data",
        "names an operation on a whole table",
        r"^(?:bulk|batch|mass|de-?dup\w*|backfill|reconcile|cross-reference|aggregate|segment"
        rf"|crunch|pivot|(?:join|merge|combine|match|group|enrich|import){_THEN}(?:{_RECORDS})"
        r"|(?:calculate|compute|break down|sum|total)\b.{0,60} (?:rates?|by|per|across|cohorts?))"
        r"|raw data",
    ),
    _rule(
        "document",
        "asks for a file",
        rf"{_MAKE}{_THEN}(?:{_FILE})|(?:as|into|to|in) an? (?:\S+ ){{0,2}}(?:{_FILE})"
        r"|(?:as|to|into) (?:pdf|excel|csv|slides|docx|xlsx|pptx)",
    ),
    _rule("data", "exports records", r"^(?:export|dump)"),
    _rule(
        "reasoning",
        "asks for research or judgement",
        r"^(?:research|investigate|analy[sz]e|evaluate|assess|audit|benchmark|weigh|dig into"
        r"|decide|think (?:through|hard)|figure out why|should we|compare .{30,})"
        r"|deep[- ]dive|in[- ]depth|pros and cons|trade-?offs|root cause|implications|impact of"
        r"|(?:an?|best) (?:\S+ ){0,2}strategy(?= for| to)"
        r"|(?:comprehensive|thorough|detailed|competitive|market|strategic|swot|deep)(?: \w+)?"
        r" (?:analysis|comparison|review|research|study|assessment|evaluation|overview|audit|look)",
    ),
    _rule(
        "reasoning",
        "asks for a comparison and a verdict",
        r"^compare|versus|vs|options",
        r"recommend\w*|which|for (?:our|us)",
    ),
    _rule("command", "gives an order", _ACT),
)

_QUESTION = re.compile(
    r"(?:what|who|when|where|why|which|how|is|are|does|do|can|define|explain|convert|translate)\b"
    r"|\d"
)
_NEEDS_A_SOURCE = re.compile(
    r"\b(?:my|our|we|i|calendar|e?mails?|inbox|meetings?|slack|channel|thread|github|prs?|jira"
    r"|linear|notion|drive|sheets?|figma|stripe|hubspot|salesforce|zendesk|sentry|datadog|crm"
    r"|tickets?|issues|deploy|build|staging|prod|status|say|said|weather|price|news|https?"
    r"|latest|today|tomorrow|yesterday|tonight|now|yet|still|current(?:ly)?"
    r"|team|office|release|launch|project|owns|on call|(?:mon|tues|wednes|thurs|fri)day"
    r"|(?:this|last|next) (?:week|month|quarter|sprint)|^(?:is|are) the)\b|<[@#]"
)


def match_rule(clauses: Sequence[str]) -> Rule | None:
    """Return the first rule that fits, from the most particular to a plain order."""
    text = f"\n{without_courtesy(clauses)}"
    for rule in _RULES:
        if all(pattern.search(text) for pattern in rule.patterns):
            return rule
    return None


def is_general_question(clauses: Sequence[str]) -> bool:
    """Whether the message is a question that names nothing of the team's and nothing live."""
    text = without_courtesy(clauses)
    return bool(_QUESTION.match(text)) and not _NEEDS_A_SOURCE.search(text)


def without_courtesy(clauses: Sequence[str]) -> str:
    """The clauses, one a line, without the courtesies that open them, such as "please"."""
    return _COURTESY.sub("", "\n".join(clauses))
