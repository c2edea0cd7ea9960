"""Instant replies to messages that are only a greeting, a ping or a question about Lucy."""

from dataclasses import dataclass

from lucy.pipeline.clauses import split_clauses
from lucy.pipeline.humanize import FALLBACKS, Pools, pick
from lucy.pipeline.phrasebook import Phrasebook

_LONGEST_MESSAGE = 80

_DAY = "(?:morning|afternoon|evening|day)"
GREETINGS = (
    rf"(?:hi+|he+y+a?|hello+|hiya|howdy|yo+|ahoy|greetings|gm|gday|mornin|(?:good )?{_DAY})"
    r"(?: there| again| all| team| everyone| folks| friend)?",
    r"happy (?:mon|tues|wednes|thurs|fri)day",
    r"(?:nice|good|great|pleased) to (?:meet|see) you",
    r"how (?:are you(?: doing)?|are things|is it going|is everything|is life|you doing"
    rf"|have you been|goes it|(?:is|was) your (?:{_DAY}|week|weekend)(?: going)?)"
    rf"(?: today| this {_DAY})?",
    r"what is up|sup|wh?ass?up|long time no see",
    r"(?:i )?hope (?:you are (?:doing )?(?:well|good)|all is well)",
)

_PRESENT = "(?:there|here|around|online|alive|awake|up|listening|available|working)"
_PINGS = (
    rf"(?:are you|you|is lucy|(?:is )?any(?:one|body)) (?:still )?(?:{_PRESENT}|home)"
    r"(?: today| right now)?",
    r"(?:still )?(?:there|here|around|online|alive|awake)\?",
    # A ping stands last, because "ping Lucy" and "test hello" could be orders.
    r"(?:ping|(?:a )?test|testing(?: testing)*(?: 1 ?2 ?3)?)(?=\??$)",
    r"is this (?:thing )?(?:on|working)|(?:can|do) you (?:hear|read) me|knock knock",
    r"checking (?:if |that )?you are " + _PRESENT,
)

_THINGS = "(?:else |all |exactly |things |(?:kinds?|sorts?) of (?:things?|stuff|tasks|questions) )?"
_HELP = (
    r"help(?=(?: please| lucy)?\??$)",
    rf"what {_THINGS}(?:can|do) you (?:actually )?(?:do(?: for (?:me|us))?|help(?: me| us)? with)",
    rf"what {_THINGS}can (?:i|we) (?:ask(?: you)?(?: to do| about| for)?|use you for)",
    r"(?:what|who) (?:are you|is lucy)(?: exactly)?|what (?:does|can) lucy do",
    r"what are you (?:for|good at|capable of|able to do)",
    r"(?:what are|list|show me|tell me) your (?:capabilities|features|skills|commands|abilities)",
    r"how (?:can you help(?: me| us)?|do (?:i|we) use you|do you work)",
    r"(?:tell|show) me (?:what you (?:can )?do|(?:a bit )?about yourself)|introduce yourself",
)

# The keys are pools. A greeting may open a ping or a question, which then decides the reply.
_PHRASEBOOKS = {
    "greeting": Phrasebook(GREETINGS),
    "status": Phrasebook(_PINGS, asides=GREETINGS),
    "help": Phrasebook(_HELP, asides=(*GREETINGS, "and", "i am new(?: here)?")),
}


@dataclass(frozen=True)
class FastPathResult:
    """An instant reply and why it fits, or `is_fast=False` when the agent should answer."""

    is_fast: bool
    response: str | None = None
    reason: str = ""
    """One of greeting, status, help and near_empty."""


def evaluate_fast_path(
    message: str,
    thread_depth: int = 0,
    has_thread_context: bool = False,
    pools: Pools = FALLBACKS,
) -> FastPathResult:
    """Pick a reply from the pools if the whole message, less Lucy's mention, asks for no more."""
    # In a thread even "hello?" refers to what came before.
    if thread_depth > 0 or has_thread_context or len(message) > _LONGEST_MESSAGE:
        return FastPathResult(is_fast=False)
    if not "".join(message.split()).strip(".…"):
        return FastPathResult(True, pick("greeting", pools), "near_empty")
    clauses = split_clauses(message)
    for pool, phrasebook in _PHRASEBOOKS.items():
        if phrasebook.covers(clauses):
            return FastPathResult(True, pick(pool, pools), pool)
    return FastPathResult(is_fast=False)
