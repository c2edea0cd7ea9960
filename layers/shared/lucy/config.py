"""Settings: what each is called, what it may hold and how they must agree.

Triage loads these on every cold start, so they are read without pydantic.
"""

import ipaddress
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from lucy.mcp_config import VARIABLE, Server, read_servers
from lucy.pipeline.tiers import DEFAULT_FALLBACKS, DEFAULT_MODELS

OPENROUTER_URL = "https://openrouter.ai/api/v1"
EVERYWHERE = "*"


class ConfigError(Exception):
    """A setting is missing, invalid or in conflict. The message names it and never its value."""

    @property
    def code(self) -> str:
        """What a log may say of it."""
        return str(self)


def _token(text: str) -> str:
    if not re.fullmatch(r"[!-~]+", text):
        raise ValueError("must be plain ASCII with no spaces")
    return text


def _url(text: str) -> str:
    """A URL that is fit to be sent a key."""
    try:
        url = urlsplit(text)
        host, _ = url.hostname or "", url.port
        is_safe = (url.scheme == "https" and host) or (url.scheme == "http" and _is_nearby(host))
    except ValueError:
        is_safe = False
    if not is_safe:
        raise ValueError("must be an https:// URL, or http:// on a local or private address")
    return text


def _is_nearby(host: str) -> bool:
    return host == "localhost" or ipaddress.ip_address(host).is_private


def _number(kind: type[int] | type[float], least: float, most: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        try:
            value = kind(text)
        except ValueError:
            value = math.nan
        if not least <= value <= most:
            whole = "whole " if kind is int else ""
            raise ValueError(f"must be a {whole}number from {least} to {most}")
        return value

    return read


_dollars = _number(float, 0, 1_000_000)


def _places(text: str) -> frozenset[str]:
    if text.lower() in ("true", "false"):
        return frozenset({EVERYWHERE} if text.lower() == "true" else ())
    channels = frozenset(text.replace(",", " ").split())
    if not all(re.fullmatch(r"[CGD][A-Z0-9]+", channel) for channel in channels):
        raise ValueError("must be true, false or a list of channel ids such as C0123ABCD")
    return channels


def _named(name: str, read: Callable[[str], Any]) -> dict[str, Any]:
    return {"name": name, "read": read}


@dataclass(frozen=True)
class Provider:
    """A chat-completions endpoint, the one key that belongs to it, and its models by tier."""

    url: str
    key: str = field(repr=False)
    models: Mapping[str, str]
    fallbacks: Mapping[str, str]
    is_openrouter: bool


@dataclass(frozen=True, repr=False)
class Settings:
    provider: Provider
    servers: tuple[Server, ...] = ()
    signing_secret: str = field(default="", metadata=_named("SLACK_SIGNING_SECRET", _token))
    bot_token: str = field(default="", metadata=_named("SLACK_BOT_TOKEN", _token))
    slack_url: str = field(default="https://slack.com/api/", metadata=_named("SLACK_API_URL", _url))
    guests_in: frozenset[str] = field(
        default=frozenset(), metadata=_named("LUCY_ALLOW_GUESTS", _places)
    )
    outsiders_in: frozenset[str] = field(
        default=frozenset(), metadata=_named("LUCY_ALLOW_OUTSIDERS", _places)
    )
    lease_seconds: int = field(
        default=30, metadata=_named("LUCY_LEASE_SECONDS", _number(int, 1, 300))
    )
    session_days: int = field(
        default=30, metadata=_named("LUCY_SESSION_DAYS", _number(int, 1, 3650))
    )
    max_output_tokens: int = field(
        default=16_000, metadata=_named("LUCY_MAX_OUTPUT_TOKENS", _number(int, 256, 200_000))
    )
    context_tokens: int = field(
        default=128_000, metadata=_named("LUCY_CONTEXT_TOKENS", _number(int, 4_000, 2_000_000))
    )
    approval_seconds: int = field(
        default=300, metadata=_named("LUCY_APPROVAL_SECONDS", _number(int, 1, 86_400))
    )
    rewrite_score: int | None = field(
        default=None, metadata=_named("LUCY_REWRITE_SCORE", _number(int, 1, 1_000))
    )
    task_dollars: float = field(default=3, metadata=_named("LUCY_BUDGET_TASK_USD", _dollars))
    person_dollars: float = field(
        default=10, metadata=_named("LUCY_BUDGET_USER_DAILY_USD", _dollars)
    )
    workspace_dollars: float = field(
        default=100, metadata=_named("LUCY_BUDGET_WORKSPACE_DAILY_USD", _dollars)
    )

    @property
    def secrets(self) -> tuple[str, ...]:
        """Every value that must not reach Slack, the model, the table or a log."""
        of_servers = (secret for server in self.servers for secret in server.secrets)
        return (self.signing_secret, self.bot_token, self.provider.key, *of_servers)


_SIMPLE = {each.metadata["name"]: each for each in fields(Settings) if each.metadata}
_REQUIRED = ("SLACK_SIGNING_SECRET", "SLACK_BOT_TOKEN")
NAMES = (
    *_SIMPLE,
    "OPENROUTER_API_KEY",
    "OPENAI_BASE_URL",
    "OPENAI_API_KEY",
    "LUCY_MCP_CONFIG",
    "LUCY_MODEL",
    "LUCY_MODEL_FALLBACK",
    "LUCY_MODEL_UTILITY_FALLBACK",
    *(f"LUCY_MODEL_{tier.upper()}" for tier in DEFAULT_MODELS),
)


def collect(environ: Mapping[str, str]) -> dict[str, str]:
    """The variables of an environment that are Lucy's settings, ready to store as parameters."""
    values = {name: value.strip() for name, value in environ.items() if value.strip()}
    servers = values.get("LUCY_MCP_CONFIG", "")
    if servers and not servers.startswith("{"):
        try:
            servers = values["LUCY_MCP_CONFIG"] = Path(servers).expanduser().read_text("utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            why = error.strerror if isinstance(error, OSError) else "It is not UTF-8"
            raise ConfigError(f"LUCY_MCP_CONFIG names a file that cannot be read. {why}.") from None
        if not servers.strip():
            raise ConfigError("LUCY_MCP_CONFIG names an empty file.")
    wanted = {*NAMES, *VARIABLE.findall(servers)}
    return {name: v for name, v in values.items() if name in wanted or name.startswith("LUCY_")}


def load(values: Mapping[str, str]) -> Settings:
    values = {name: value.strip() for name, value in values.items() if value.strip()}
    _refuse_misspellings(values)
    for name in _REQUIRED:
        _require(values, name)
    given = {
        each.name: _read(values, name, each.metadata["read"])
        for name, each in _SIMPLE.items()
        if name in values
    }
    if "LUCY_MCP_CONFIG" in values:
        given["servers"] = _read(values, "LUCY_MCP_CONFIG", lambda t: read_servers(t, values, _url))
    return Settings(provider=read_provider(values), **given)


def _read(values: Mapping[str, str], name: str, read: Callable[[str], Any]) -> Any:
    try:
        return read(values[name])
    except ValueError as error:
        raise ConfigError(f"{name} {error}.") from None


def _require(values: Mapping[str, str], name: str, why: str = "") -> None:
    if name not in values:
        raise ConfigError(f"{name} is not set{why}.")


def _refuse_misspellings(values: Mapping[str, str]) -> None:
    """A mistyped limit would otherwise leave the default in force without a word."""
    for name in values.keys() - NAMES:
        from difflib import get_close_matches  # Off the usual cold start.

        cutoff = 0.6 if name.startswith("LUCY_MODEL") else 0.85
        if name.startswith("LUCY_") and (meant := get_close_matches(name, NAMES, 1, cutoff)):
            raise ConfigError(f"{name} is not a setting. Did you mean {meant[0]}?")


def _is_openrouter(url: str) -> bool:
    return f".{urlsplit(url).hostname}".endswith(".openrouter.ai")


def _endpoint(values: Mapping[str, str]) -> tuple[str, str]:
    """The URL and its key. No mix of settings sends a key to another provider."""
    others = [name for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY") if name in values]
    if "OPENROUTER_API_KEY" in values and others:
        raise ConfigError(f"OPENROUTER_API_KEY conflicts with {' and '.join(others)}: set one.")
    if not others:
        _require(values, "OPENROUTER_API_KEY", ", nor are OPENAI_BASE_URL and OPENAI_API_KEY")
        return OPENROUTER_URL, _read(values, "OPENROUTER_API_KEY", _token)
    _require(values, "OPENAI_BASE_URL", ", and OPENAI_API_KEY is sent to no URL but that")
    _require(values, "OPENAI_API_KEY", ", and OPENAI_BASE_URL needs it (any word, if it is open)")
    url, key = _read(values, "OPENAI_BASE_URL", _url), _read(values, "OPENAI_API_KEY", _token)
    if key.startswith("sk-or-") != _is_openrouter(url):
        raise ConfigError("OPENAI_API_KEY belongs to another provider than OPENAI_BASE_URL.")
    return url, key


def read_provider(values: Mapping[str, str]) -> Provider:
    url, key = _endpoint(values)
    if _is_openrouter(url):
        models, fallbacks = DEFAULT_MODELS, DEFAULT_FALLBACKS
    else:
        if "LUCY_MODEL_DEFAULT" not in values:
            _require(values, "LUCY_MODEL", ", and only OpenRouter has default models")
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
