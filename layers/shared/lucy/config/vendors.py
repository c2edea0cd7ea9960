"""What differs between model providers. The adapters read these facts and know no vendor's name."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal
from urllib.parse import urlsplit

from lucy.conversation import Json

Api = Literal["chat", "responses", "bedrock"]
# On OpenRouter.
DEFAULT_MODELS: Mapping[str, str] = {
    "fast": "anthropic/claude-haiku-5.5",
    "default": "anthropic/claude-sonnet-5.6",
    "code": "anthropic/claude-opus-5.6",
    "research": "google/gemini-4-argon",
    "document": "google/gemini-3.8-flash",
    "frontier": "anthropic/claude-opus-5.6",
    "utility": "anthropic/claude-haiku-5.5",
}

# Each comes from another vendor than the tier's model, so that one outage cannot take both.
DEFAULT_FALLBACKS: Mapping[str, str] = {
    "fast": "google/gemini-3.8-flash",
    "default": "google/gemini-4-argon",
    "code": "google/gemini-4-argon",
    "research": "anthropic/claude-sonnet-5.6",
    "document": "anthropic/claude-sonnet-5.6",
    "frontier": "google/gemini-4-argon",
    "utility": "google/gemini-3.8-flash",
}

# Inference profiles, since recent Claude models refuse their bare ids.
BEDROCK_MODELS: Mapping[str, str] = {
    "fast": "global.anthropic.claude-haiku-5-5",
    "default": "global.anthropic.claude-sonnet-5-6",
    "code": "global.anthropic.claude-opus-5-6",
    "research": "global.anthropic.claude-sonnet-5-6",
    "document": "global.anthropic.claude-sonnet-5-6",
    "frontier": "global.anthropic.claude-opus-5-6",
    "utility": "global.anthropic.claude-haiku-5-5",
}


@dataclass(frozen=True)
class Dialect:
    """How one model, at one endpoint, wants to be asked."""

    fields: Json = field(default_factory=dict)
    """Extra fields for the body of every call."""
    limit_field: str = "max_tokens"
    """The name of the field that limits the output.

    Ollama and DeepSeek silently ignore `max_completion_tokens`, so that name is tried second.
    """
    session_field: str = "prompt_cache_key"
    no_reasoning: tuple[Json, ...] = ()
    """Ways to ask for no reasoning, or for little. The first is used, and dropped if refused."""
    marks_prompt: bool = False
    """Whether the system prompt is cached only if it is marked."""
    marks_thread: bool = False
    """Whether the conversation so far is cached only if it is marked."""
    mixes_blocks: bool = False
    """Whether one Bedrock message may hold both text and tool blocks."""
    must_alternate: bool = False
    """Whether a chat template refuses two user messages in a row."""
    blank_reasoning: Literal["", "signature", "details", "content"] = ""
    """What must stand in for the reasoning of a step that another model wrote."""


@dataclass(frozen=True)
class Vendor:
    hosts: tuple[str, ...] = ()
    api: Api = "chat"
    dialect: Json = field(default_factory=dict)
    """The fields in which the vendor's dialect differs from its API's."""
    families: Mapping[str, Json] = field(default_factory=dict)
    """Further changes to the dialect, for each model whose name contains the key."""
    models: Mapping[str, str] = field(default_factory=dict)
    fallbacks: Mapping[str, str] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    search_tool: Json | None = None
    """The definition of the vendor's own web search tool, if it has one."""
    price_list: str = ""
    """The vendor's id in genai-prices, if it has no URL to be found by."""


_EFFORTS = ("none", "low")
APIS: Mapping[Api, Dialect] = {
    "chat": Dialect(
        fields={"stream_options": {"include_usage": True}},
        no_reasoning=tuple({"reasoning_effort": effort} for effort in _EFFORTS),
    ),
    "responses": Dialect(
        fields={"include": ["reasoning.encrypted_content"]},
        no_reasoning=tuple({"reasoning": {"effort": effort}} for effort in _EFFORTS),
    ),
    "bedrock": Dialect(),
}

OPENROUTER = Vendor(
    hosts=("openrouter.ai",),
    dialect={
        "session_field": "session_id",
        "no_reasoning": APIS["responses"].no_reasoning,
        "marks_prompt": True,
        "marks_thread": True,
    },
    families={"gemini": {"blank_reasoning": "details"}},
    models=DEFAULT_MODELS,
    fallbacks=DEFAULT_FALLBACKS,
    headers={"X-OpenRouter-Title": "Lucy"},
    search_tool={"type": "openrouter:web_search", "parameters": {"max_results": 6}},
)
OPENAI = Vendor(hosts=("api.openai.com", "openai.azure.com"), api="responses")
GEMINI = Vendor(
    hosts=("generativelanguage.googleapis.com",),
    dialect={"session_field": "", "blank_reasoning": "signature"},
)
DEEPSEEK = Vendor(
    hosts=("api.deepseek.com",),
    dialect={"no_reasoning": ({"thinking": {"type": "disabled"}},), "blank_reasoning": "content"},
)
BEDROCK = Vendor(
    api="bedrock",
    families={
        "claude": {
            "no_reasoning": (
                {"additionalModelRequestFields": {"thinking": {"type": "disabled"}}},
                {"outputConfig": {"effort": "low"}},
            ),
            "marks_prompt": True,
            "marks_thread": True,
            "mixes_blocks": True,
        },
        "nova": {"marks_prompt": True, "mixes_blocks": True},
    },
    models=BEDROCK_MODELS,
    price_list="aws",
)
UNKNOWN = Vendor(families={"claude": {"marks_prompt": True}})
"""Any other endpoint: llama.cpp, vLLM, Ollama, a proxy. Its refusals teach us its dialect."""

_LESSONS: Mapping[str, Json] = {
    "max_completion_tokens": {"limit_field": "max_completion_tokens"},
    "prompt_cache_key": {"session_field": ""},
    "stream_options": {"fields": {}},
    "encrypted content is not supported": {"fields": {}},
    "cache_control": {"marks_prompt": False, "marks_thread": False},
    "cachepoint": {"marks_prompt": False, "marks_thread": False},
    "prompt caching": {"marks_prompt": False, "marks_thread": False},
    "thought_signature": {"blank_reasoning": "signature"},
    "reasoning_content": {"blank_reasoning": "content"},
    "must alternate": {"must_alternate": True},
    "in the same turn": {"mixes_blocks": False},
}
_OF_REASONING = ("reasoning", "thinking", "effort")
_OF_STALE_REASONING = ("signature", "encrypted_content", "encrypted content")


def vendor_at(url: str) -> Vendor:
    host = f".{urlsplit(url).hostname}"
    known = (OPENROUTER, OPENAI, GEMINI, DEEPSEEK)
    return next((v for v in known for each in v.hosts if host.endswith(f".{each}")), UNKNOWN)


def dialect_of(vendor: Vendor, api: Api, model: str) -> Dialect:
    dialect = replace(APIS[api], **vendor.dialect)
    for family, changes in vendor.families.items():
        if family in model.lower():
            dialect = replace(dialect, **changes)
    return dialect


def corrected(dialect: Dialect, refusal: str, *, asked_for_no_reasoning: bool) -> Dialect:
    """The dialect to try next, given what a refusal names."""
    refusal = refusal.lower()
    for named, changes in _LESSONS.items():
        if named in refusal:
            dialect = replace(dialect, **changes)
    if asked_for_no_reasoning and any(word in refusal for word in _OF_REASONING):
        dialect = replace(dialect, no_reasoning=dialect.no_reasoning[1:])
    return dialect


def blames_reasoning(refusal: str) -> bool:
    """Whether the provider would not take back reasoning that it had signed or encrypted."""
    return any(word in refusal.lower() for word in _OF_STALE_REASONING)
