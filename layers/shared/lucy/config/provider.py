"""The model's endpoint, its key and its models."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from lucy.config.values import ConfigError, as_token, as_url, read_setting, require
from lucy.pipeline.tiers import DEFAULT_FALLBACKS, DEFAULT_MODELS

OPENROUTER_URL = "https://openrouter.ai/api/v1"


@dataclass(frozen=True)
class Provider:
    """A chat-completions endpoint, the one key that belongs to it, and its models by tier."""

    url: str
    key: str = field(repr=False)
    models: Mapping[str, str]
    fallbacks: Mapping[str, str]
    is_openrouter: bool


def _is_openrouter(url: str) -> bool:
    return f".{urlsplit(url).hostname}".endswith(".openrouter.ai")


def _endpoint(values: Mapping[str, str]) -> tuple[str, str]:
    """The URL and its key. No mix of settings sends a key to another provider."""
    others = [name for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY") if name in values]
    if "OPENROUTER_API_KEY" in values and others:
        raise ConfigError(f"OPENROUTER_API_KEY conflicts with {' and '.join(others)}: set one.")
    if not others:
        require(values, "OPENROUTER_API_KEY", ", nor are OPENAI_BASE_URL and OPENAI_API_KEY")
        return OPENROUTER_URL, read_setting(values, "OPENROUTER_API_KEY", as_token)
    require(values, "OPENAI_BASE_URL", ", and OPENAI_API_KEY is sent to no URL but that")
    require(values, "OPENAI_API_KEY", ", and OPENAI_BASE_URL needs it (any word, if it is open)")
    url, key = (
        read_setting(values, "OPENAI_BASE_URL", as_url),
        read_setting(values, "OPENAI_API_KEY", as_token),
    )
    if key.startswith("sk-or-") != _is_openrouter(url):
        raise ConfigError("OPENAI_API_KEY belongs to another provider than OPENAI_BASE_URL.")
    return url, key


def read_provider(values: Mapping[str, str]) -> Provider:
    url, key = _endpoint(values)
    if _is_openrouter(url):
        models, fallbacks = DEFAULT_MODELS, DEFAULT_FALLBACKS
    else:
        if "LUCY_MODEL_DEFAULT" not in values:
            require(values, "LUCY_MODEL", ", and only OpenRouter has default models")
        # The default tier's model is the only one known to exist at this endpoint.
        usual = values.get("LUCY_MODEL_DEFAULT") or values["LUCY_MODEL"]
        models = fallbacks = dict.fromkeys(DEFAULT_MODELS, usual)
    models = {
        tier: values.get(f"LUCY_MODEL_{tier.upper()}") or values.get("LUCY_MODEL", model)
        for tier, model in models.items()
    }
    if not _is_openrouter(url):  # A side call is not worth the main model's price.
        fallbacks = {**fallbacks, "utility": models["utility"]}
    fallbacks = {tier: values.get("LUCY_MODEL_FALLBACK", each) for tier, each in fallbacks.items()}
    fallbacks["utility"] = values.get("LUCY_MODEL_UTILITY_FALLBACK", fallbacks["utility"])
    return Provider(url, key, models, fallbacks, _is_openrouter(url))
