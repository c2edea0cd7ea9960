"""Instant replies to messages that are only a greeting, a ping or a question about Lucy."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lucy.pipeline.humanize import FALLBACKS, Pools, pick
from lucy.pipeline.phrasebook import Phrasebook
from lucy.text.clauses import split_clauses
from lucy.text.english import listed

_LONGEST_MESSAGE = 80
_ALWAYS_ABLE = ("answer questions", "catch up on a thread", "read and make documents")
# What `split_clauses` drops that can carry a request: an alarm, or a colon before a verb's object.
_SAYS_MORE = re.compile(
    r"[🚨🆘⚠🔥]|:(?:rotating_light|sos|warning|fire):|\b(?:ping|test):\s+\w", re.IGNORECASE
)

_DAY = "(?:morning|afternoon|evening)"
_PERIOD = f"(?:{_DAY}|day|week|weekend)"
_ADDRESS = "(?:all|team|everyone|folks|partner|friend|buddy|mate|dear|maam)"
GREETINGS = (
    rf"(?:hi+|he+y+a?|h?[aeu]l+o+|hiya|howdy|howzit|yo+|ahoy|namaste|aloha"
    r"|kia ora|top of the morning|greetings|gm|gday|good day"
    rf"|(?:(?:very )?good )?{_DAY})(?: there| again| to you)?(?: {_ADDRESS})?",
    r"^(?:you )?(?:alright|all right)(?: lucy| mate)?\?",
    r"^lucy\??$",
    r"happy (?:mon|tues|wednes|thurs|fri)day",
    r"(?:nice|good|great|pleased) to (?:meet|see) you",
    r"how (?:are you(?: doing| going| keeping)?|you (?:doing|going)|(?:are|is) things"
    r"|is (?:it going|everything|life)|(?:have )?you been|goes it"
    rf"|(?:is|was) your {_PERIOD}(?: going)?)(?: today| this {_DAY})?",
    r"what is (?:up|good)|sup|wh?ass?up|long time no see",
    rf"(?:i )?hope (?:you are|all is|your {_PERIOD} is) (?:doing |going |keeping )?(?:well|good"
    r"|great)",
    rf"(?:i )?hope you (?:had|are having) a (?:good|great|nice) {_PERIOD}",
)

_PRESENT = "(?:there|here|around|online|alive|awake|listening)"
_PINGS = (
    rf"(?:are you|you|is lucy) (?:still )?(?:{_PRESENT}|up(?: and running)?|available|working|about"
    r"|on)(?: today| right now)?",
    r"(?:is )?anyone (?:(?:out |in )?there|here|home|around)",
    rf"(?:still )?{_PRESENT}\?",
    rf"(?:checking|seeing) (?:if |that )?you are (?:{_PRESENT}|working)",
    # With an object or a "please", these are orders.
    r"(?<!please )(?:ping(?: ping| pong)*|test(?:ing)?(?: test(?:ing)?){0,2}(?: 1 ?2 ?3)?)\??$",
    r"(?:this is )?(?:just )?a test$",
    r"is this (?:thing )?(?:on|working)|(?:can|do) you (?:hear|read) me|knock knock|mic check",
)

_WHAT = "what(?: else| all| exactly|(?: (?:kinds?|sorts?) of)? (?:things?|stuff|tasks|questions))?"
_HELP = (
    r"(?<!please )help(?: please| lucy)?\??$",
    rf"{_WHAT} (?:can you|do you|are you able to) (?:actually )?"
    r"(?:do(?: for (?:me|us))?|(?:help|assist)(?: me| us)? with)",
    rf"{_WHAT} (?:can|should) (?:i|we) (?:ask(?: you)?(?: to do| about| for)?|use you for)",
    r"(?:what|who) (?:are you|is (?:lucy|this bot))|what (?:does|can) (?:lucy|this bot) (?:do"
    r"|help with)",
    r"what are you (?:for|good at|capable of(?: doing)?)|what is your (?:purpose|job|role|name)",
    r"(?:what are|list|show me|tell me) your (?:capabilities|features|commands|abilities|skills)",
    r"how (?:can you help(?: me| us)?|(?:do|can) (?:i|we) use (?:you|lucy|this bot)"
    r"|do you work|does (?:lucy|this bot) work)|what commands (?:do you (?:have|support)"
    r"|are there)",
    r"(?:tell|show) me (?:what you (?:can )?(?:do|help with)|(?:a bit )?about yourself)"
    r"|introduce yourself",
)

# The keys are pools. A greeting may open a ping or a question, which then decides the reply.
_PHRASEBOOKS = {
    "greeting": Phrasebook(GREETINGS),
    "status": Phrasebook(_PINGS, asides=GREETINGS),
    "help": Phrasebook(_HELP, asides=(*GREETINGS, "and|exactly|here|i am new")),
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
    abilities: Sequence[str] = (),
) -> FastPathResult:
    """Pick a reply from the pools if the whole message, less Lucy's mention, asks for no more."""
    # In a thread even "hello?" refers to what came before.
    if thread_depth > 0 or has_thread_context or len(message) > _LONGEST_MESSAGE:
        return FastPathResult(is_fast=False)
    if not "".join(message.split()).strip(".…"):
        return FastPathResult(True, pick("greeting", pools), "near_empty")
    if _SAYS_MORE.search(message):
        return FastPathResult(is_fast=False)
    clauses = split_clauses(message)
    for pool, phrasebook in _PHRASEBOOKS.items():
        if phrasebook.covers(clauses):
            able = listed([*_ALWAYS_ABLE, *abilities])
            return FastPathResult(True, pick(pool, pools, abilities=able), pool)
    return FastPathResult(is_fast=False)
