"""Choose a message's intent, and with it the model and the extra prompt modules."""

from collections.abc import Mapping
from dataclasses import dataclass

from lucy.config.vendors import DEFAULT_MODELS
from lucy.pipeline.intents import Intent, is_general_question, match_rule
from lucy.pipeline.phrasebook import Phrasebook
from lucy.pipeline.pleasantries import PLEASANTRIES, SMALL_TALK
from lucy.text.clauses import split_clauses

# Each intent's tier and extra prompt modules.
_ROUTES: Mapping[Intent, tuple[str, tuple[str, ...]]] = {
    "chat": ("fast", ()),
    "lookup": ("fast", ()),
    "confirmation": ("default", ()),
    "followup": ("default", ()),
    "tool_use": ("default", ()),
    "monitoring": ("default", ()),
    "command": ("default", ()),
    "code": ("code", ("coding",)),
    "data": ("code", ("data_tasks",)),
    "document": ("document", ("data_tasks",)),
    "reasoning": ("research", ("research",)),
}

_FAST_TIER_DEPTH = 3  # Past this, a thread holds more than the fast model follows well.
_FOLLOWUP_DEPTH = 5  # Past this, a short message leans on what came before.
_SHORT_MESSAGE = 60
_ENDS = 400  # People put the request before or after what they paste.

_CHAT = Phrasebook(
    (*PLEASANTRIES, "ok|yes|yep|yeah|sure|no|nope|tell (?:me|us) a joke"), SMALL_TALK.asides
)
_YES_OR_NO = Phrasebook(
    phrases=(
        r"y|yes+|yep|yup|yeah?|sure(?: thing| why not)?|ok|k+|alright|all right",
        r"absolutely|definitely|of course",
        r"n|no+|nope|nah|not (?:yet|now|really|quite|that(?: one)?)|do not|hold off|leave it",
        r"go(?: ahead| for it| on)?|proceed|continue|carry on|(?:lets )?do (?:it|that)|please do",
        r"approved?|confirm(?:ed)?|agreed|lgtm|\+1|(?:sounds|looks) (?:good|great|fine|right)",
        r"(?:that is )?(?:correct|right|fine|exactly|the one)|that is it|(?:that )?works",
    ),
    # What is agreed to may be named, if only by a pronoun: "yes, send it".
    asides=(*PLEASANTRIES, r"then|(?:to|for|by) me|that one|\w+ (?:it|them|that)$"),
)


@dataclass(frozen=True)
class ModelChoice:
    """How a message is to be answered, and why."""

    intent: Intent
    model: str
    tier: str
    prompt_modules: tuple[str, ...]
    """The intent's own modules, beyond those that every task loads."""
    reason: str


def classify_and_route(
    message: str,
    thread_depth: int = 0,
    prev_had_tool_calls: bool = False,
    models: Mapping[str, str] = DEFAULT_MODELS,
) -> ModelChoice:
    """Route a message without a model call. A tier missing from `models` uses the default's."""
    intent, reason = _classify(message, thread_depth, prev_had_tool_calls)
    return route(intent, reason, thread_depth, prev_had_tool_calls, models)


def route(
    intent: Intent,
    reason: str,
    thread_depth: int,
    at_work: bool,
    models: Mapping[str, str],
    tier: str = "",
) -> ModelChoice:
    """Give an intent its modules and a model, from its usual tier unless another is asked for."""
    usual, modules = _ROUTES[intent]
    tier = tier or usual
    if tier == "fast" and (at_work or thread_depth > _FAST_TIER_DEPTH):
        tier, reason = "default", f"{reason}, in a thread with work or history to follow"
    return ModelChoice(intent, models.get(tier) or models["default"], tier, modules, reason)


def _classify(message: str, thread_depth: int, at_work: bool) -> tuple[Intent, str]:
    if len(message) > 2 * _ENDS:
        message = f"{message[:_ENDS]}\n{message[-_ENDS:]}"
    clauses = split_clauses(message)
    # Even with no tool used yet, a yes in a thread may accept an offer to use one.
    if (at_work or thread_depth > 0) and _YES_OR_NO.covers(clauses):
        return "confirmation", "answers yes or no"
    if rule := match_rule(clauses):
        return rule.intent, rule.reason
    if not clauses and at_work:
        return "confirmation", "answers without words"
    # An emoji alone is chat, but a message with no text at all points at a file or the thread.
    if _CHAT.covers(clauses) or (message.strip() and not clauses):
        return "chat", "only pleasantries"
    short = sum(map(len, clauses)) <= _SHORT_MESSAGE
    if short and thread_depth > _FOLLOWUP_DEPTH:
        return "followup", "a short message deep in a thread"
    if short and is_general_question(clauses):
        return "lookup", "a short question of general knowledge"
    return "tool_use", "may need a connected app"
