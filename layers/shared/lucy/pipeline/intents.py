"""The rules that tell what a message asks for, from its verb and object rather than a keyword."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Intent = Literal[
    "chat", "lookup", "confirmation", "followup", "tool_use", "command",
    "monitoring", "code", "data", "document", "reasoning",
]  # fmt: skip


@dataclass(frozen=True)
class Rule:
    """A message has the intent if every pattern is found in it."""

    intent: Intent
    reason: str
    patterns: tuple[re.Pattern[str], ...]


def _rule(intent: Intent, reason: str, *patterns: str) -> Rule:
    return Rule(intent, reason, tuple(re.compile(rf"\b(?:{p})\b", re.MULTILINE) for p in patterns))


# Courtesy is cut from the start of each clause, which lets `^` in a rule mean "the main verb".
_COURTESY = re.compile(
    r"^(?:(?:lucy|hi|hey|hello|ok|so|and|also|now|then|please|just|quickly|kindly|lets|go ahead and"
    r"|(?:can|could|would|will) (?:you|we)|(?:i|we) (?:need|want) (?:you )?to|id like (?:you )?to"
    r"|help (?:me|us)(?: to)?|<@\w+>) )+",
    re.MULTILINE,
)

_MAKE = (
    r"^(?:write|create|make|build|generate|draft|prepare|produce|compile|put together|whip up"
    r"|give me|(?:i |we )?(?:need|want)|id like|can i (?:get|have))"
)
_MEND = (
    r"^(?:fix|patch|review|optimi[sz]e|rewrite|port|convert|migrate|add|explain|clean up|speed up"
    r"|simplify|update|translate|why|how (?:do|can|would|should) (?:i|we|you)|how to|what is wrong)"
)
_LANGUAGE = (
    r"python|(?:java|type)script|java|golang|rust|ruby|php|kotlin|swift|bash|sql|css|html|react"
    r"|node(?:js)?|django|flask|pandas|terraform|graphql|yaml|git|regex|regexp|dockerfile|makefile"
    r"|ci/cd|\w+\.(?:py|[jt]sx?|go|rs|rb|sh|sql|ya?ml|tf)"
)
# "Script", "code" and "function" have everyday senses, told by the word next to them.
_PROGRAM = (
    r"(?<!call )(?<!sales )(?<!video )(?<!demo )script(?! for (?:the|our|my|a) (?:\w+ )?(?:video|call|demo|webinar|podcast))"
    r"|(?<!zip )(?<!promo )(?<!discount )(?<!dress )(?<!qr )(?<!coupon )code(?! of conduct)"
    r"|(?:an?|this|that|my|the) (?:\w+ )?(?:function|endpoint|component|parser|query|algorithm|cli|api|lambda)"
    r"|(?:unit|integration|failing|flaky|e2e) tests?|tests for|(?:web )?app that|github action|webhook handler"
    r"|memory leak|race conditions?|null pointer|(?:the|this) bug|migration|cron (?:job|expression)"
)
_FILE = (
    r"pdf|docx?|document|report|spreadsheet|workbook|excel|xlsx|csv|pptx|powerpoint|slides"
    r"|deck|presentation|one[- ]pager|white ?paper|memo|proposal|handbook|brochure"
)
_RECORDS = (
    r"users?|customers?|accounts?|contacts?|leads?|records?|rows?|orders?|transactions?|invoices?"
    r"|subscri(?:ber|ption)s?|sign-?ups?|tickets?|deals?|payments?|entries|data(?:set|base)?|employees?"
)
_ACT = (
    r"^(?:send|email|message|dm|text|ping|post|reply|forward|share|invite|notify|tell (?!me|us)\S+"
    r"|schedule|reschedule|book|cancel|move|create|add|remove|delete|archive|close|reopen|open"
    r"|merge|deploy|ship|publish|run|rerun|retry|execute|restart|roll back|revert|assign|reassign"
    r"|update|rename|set|mark|approve|decline|accept|file|submit|upload|save|remind|connect"
    r"|disconnect|turn (?:on|off)|enable|disable|order|pay|refund|pin|do (?:it|that|this))"
)
_LIVE = (
    r"my|our|we|calendar|e?mails?|inbox|meetings?|slack|channel|thread|github|prs?|pull requests?"
    r"|jira|linear|notion|drive|sheets?|figma|stripe|hubspot|salesforce|zendesk|sentry|datadog|crm"
    r"|tickets?|issues|deploy|build|staging|prod|latest|news|today|tomorrow|yesterday|tonight"
    r"|(?:this|last|next) (?:week|month|quarter|sprint)|right now|current(?:ly)?|weather|price|https?|status"
)

_RULES = (
    _rule(
        "monitoring",
        "asks to be told when something happens",
        r"^(?:alert|notify|inform|warn|ping|tell|message|dm|email|text|let|give|flag|shout|holler)\b"
        r"[^\n]{0,30}? (?:when(?:ever)?|if|once|as soon as|the moment|(?:any|every|each) ?time)"
        r"(?! (?:is|was|are|were|did|i have|my next)\b)",
    ),
    _rule(
        "monitoring",
        "names a condition and asks to be told",
        r"^(?:if|when(?:ever)?|once|as soon as)(?! (?:is|was|are|did|does|do|will|you)\b)",
        r"(?:alert|notify|warn|ping|tell|dm|message) (?:me|us)|let (?:me|us) know",
    ),
    _rule(
        "monitoring",
        "asks for a standing watch",
        r"^(?:monitor|watch|poll|track(?! down)|keep (?:an eye|tabs|track|watch|me posted|me updated)"
        r"|(?:keep|start|continue) (?:monitor|watch|track|check|poll)ing"
        r"|(?:set|create|add)(?: up)? (?:an? )?(?:\w+ )?(?:alerts?|monitor(?:ing)?)"
        r"|check\b[^\n]{0,60} (?:every \w+|hourly|daily))",
    ),
    _rule("code", "asks for work on code", rf"{_MAKE}|{_MEND}", rf"{_LANGUAGE}|{_PROGRAM}"),
    _rule(
        "code",
        "uses a programmer's terms",
        r"^(?:debug|refactor|implement|code)|traceback|stack ?trace|segfault"
        r"|(?:type|key|value|index|syntax|attribute|reference|import|runtime)error|\w+exception",
    ),
    _rule(
        "data",
        "works through records in bulk",
        r"^(?:export|pull|list|get|fetch|dump|extract|download|give me|show|find|count|update|tag|merge"
        r"|migrate|import|sync|go through|clean|calculate|compute|(?:i )?need)",
        rf"(?:all|every|each|entire|(?:complete|full) list|\d{{3,}}k?)(?: \S+){{0,3}} (?:{_RECORDS})",
    ),
    _rule(
        "data",
        "names a bulk operation",
        r"^(?:bulk|batch|de-?dup\w*|backfill|reconcile|cross-reference|aggregate|segment|crunch)"
        r"|in bulk|raw data|^(?:calculate|compute|break down)\b[^\n]{0,60} (?:rates?|by|per|across)",
    ),
    _rule(
        "document",
        "asks for a file",
        rf"{_MAKE}(?: (?!(?:to|about|on|for|from|of|the link)\b)\S+){{0,5}} (?:{_FILE})"
        rf"|(?:as|into|to|in) an? (?:\S+ ){{0,2}}(?:{_FILE})|(?:as|to) (?:pdf|excel|csv)|into slides",
    ),
    _rule("data", "exports records", r"^(?:export|dump)"),
    _rule(
        "reasoning",
        "asks for research or judgement",
        r"^(?:research|investigate|analy[sz]e|evaluate|assess|audit|benchmark|weigh|dig into"
        r"|think (?:through|hard)|figure out why|should we)"
        r"|deep[- ]dive|in[- ]depth|pros and cons|trade-?offs|root cause"
        r"|(?:comprehensive|thorough|detailed|competitive|market|strategic|swot|deep)(?: \w+)?"
        r" (?:analysis|comparison|review|research|study|assessment|evaluation|overview|audit|look)",
    ),
    _rule(
        "reasoning",
        "asks for a comparison and a verdict",
        r"^compare|versus|vs|options",
        r"recommend\w*|which|strategy|for (?:our|us)",
    ),
    _rule("command", "gives an order", _ACT),
)

_QUESTION = re.compile(
    r"(?:what|who|when|where|why|which|how|is|are|was|were|does|do|did|define|explain)\b"
)
_NEEDS_A_SOURCE = re.compile(rf"\b(?:{_LIVE})\b|<[@#]")


def match_rule(clauses: Sequence[str]) -> Rule | None:
    """Return the first rule that fits, from the most particular to a plain order."""
    text = _without_courtesy(clauses)
    for rule in _RULES:
        if all(pattern.search(text) for pattern in rule.patterns):
            return rule
    return None


def is_general_question(clauses: Sequence[str]) -> bool:
    """Whether the message is a question that names nothing of the team's and nothing live."""
    text = _without_courtesy(clauses)
    return bool(_QUESTION.match(text)) and not _NEEDS_A_SOURCE.search(text)


def _without_courtesy(clauses: Sequence[str]) -> str:
    return _COURTESY.sub("", "\n".join(clauses))
