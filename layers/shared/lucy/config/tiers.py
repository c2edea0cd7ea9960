"""The model tiers, and the models that serve them unless settings say otherwise."""

from collections.abc import Mapping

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


def one_tier_up(tier: str) -> str:
    return "default" if tier in ("fast", "document") else "frontier"
