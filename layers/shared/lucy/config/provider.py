"""The model's endpoint, its key and its models."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lucy.config import vendors
from lucy.config.values import ConfigError, as_number, as_token, as_url, read_setting, require
from lucy.config.vendors import APIS, BEDROCK, DEFAULT_MODELS, OPENROUTER, Api, Vendor

OPENROUTER_URL = "https://openrouter.ai/api/v1"
ENDPOINT_SETTINGS = ("OPENROUTER_API_KEY", "OPENAI_BASE_URL", "OPENAI_API_KEY")
SILENCE_SECONDS = 90
as_silence = as_number(int, 1, 240)


@dataclass(frozen=True)
class Provider:
    """An endpoint, the one key that belongs to it, and its models by tier.

    Bedrock has neither URL nor key: it is reached by the caller's region and role.
    """

    url: str
    key: str = field(repr=False)
    vendor: Vendor
    api: Api
    models: Mapping[str, str]
    fallbacks: Mapping[str, str]
    silence_seconds: int


def as_api(text: str) -> Api:
    for api in APIS:
        if api == text.lower():
            return api
    raise ValueError("must be chat, responses or bedrock")


def read_provider(values: Mapping[str, str]) -> Provider:
    api = read_setting(values, "LUCY_MODEL_API", as_api) if "LUCY_MODEL_API" in values else None
    if api == "bedrock":
        if others := [name for name in ENDPOINT_SETTINGS if name in values]:
            raise ConfigError(f"LUCY_MODEL_API=bedrock conflicts with {' and '.join(others)}.")
        url, key, vendor = "", "", BEDROCK
    else:
        url, key = _endpoint(values)
        vendor = vendors.vendor_at(url)
    silence = SILENCE_SECONDS
    if "LUCY_SILENCE_SECONDS" in values:
        silence = read_setting(values, "LUCY_SILENCE_SECONDS", as_silence)
    models = _models(values, vendor)
    fallbacks = _fallbacks(values, vendor, models)
    return Provider(url, key, vendor, api or vendor.api, models, fallbacks, silence)


def _endpoint(values: Mapping[str, str]) -> tuple[str, str]:
    """The provider's URL and key. No mix of settings sends a key to another provider."""
    others = [name for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY") if name in values]
    if "OPENROUTER_API_KEY" in values and others:
        raise ConfigError(f"OPENROUTER_API_KEY conflicts with {' and '.join(others)}: set one.")
    if not others:
        require(values, "OPENROUTER_API_KEY", ", nor are OPENAI_BASE_URL and OPENAI_API_KEY")
        return OPENROUTER_URL, read_setting(values, "OPENROUTER_API_KEY", as_token)
    require(values, "OPENAI_BASE_URL", ", and OPENAI_API_KEY is sent to no URL but that")
    require(values, "OPENAI_API_KEY", ", and OPENAI_BASE_URL needs it (any word, if it is open)")
    url = read_setting(values, "OPENAI_BASE_URL", as_url)
    key = read_setting(values, "OPENAI_API_KEY", as_token)
    if key.startswith("sk-or-") != (vendors.vendor_at(url) is OPENROUTER):
        raise ConfigError("OPENAI_API_KEY belongs to another provider than OPENAI_BASE_URL.")
    return url, key


def _models(values: Mapping[str, str], vendor: Vendor) -> dict[str, str]:
    if not vendor.models and "LUCY_MODEL_DEFAULT" not in values:
        require(values, "LUCY_MODEL", ", and only OpenRouter and Bedrock have default models")
    return {
        tier: values.get(f"LUCY_MODEL_{tier.upper()}")
        or values.get("LUCY_MODEL")
        or vendor.models.get(tier)
        or values["LUCY_MODEL_DEFAULT"]
        for tier in DEFAULT_MODELS
    }


def _fallbacks(
    values: Mapping[str, str], vendor: Vendor, models: Mapping[str, str]
) -> dict[str, str]:
    # Fall back to the default tier's model, the only one known to exist. Side calls don't merit it.
    usual = dict.fromkeys(models, models["default"]) | {"utility": models["utility"]}
    fallbacks = {
        tier: values.get("LUCY_MODEL_FALLBACK", model)
        for tier, model in (vendor.fallbacks or usual).items()
    }
    return fallbacks | {"utility": values.get("LUCY_MODEL_UTILITY_FALLBACK", fallbacks["utility"])}
