"""Every setting: its name, its default and how it is read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from lucy.config.provider import ENDPOINT_SETTINGS, Provider, read_provider
from lucy.config.servers import VARIABLE, Server, read_servers
from lucy.config.tiers import DEFAULT_MODELS
from lucy.config.values import (
    ConfigError,
    as_dollars,
    as_name,
    as_number,
    as_people,
    as_places,
    as_switch,
    as_token,
    as_url,
    read_setting,
    require,
)


def _named(name: str, read: Callable[[str], Any]) -> dict[str, Any]:
    return {"name": name, "read": read}


@dataclass(frozen=True, repr=False)
class Settings:
    provider: Provider
    servers: tuple[Server, ...] = ()
    signing_secret: str = field(default="", metadata=_named("SLACK_SIGNING_SECRET", as_token))
    bot_token: str = field(default="", metadata=_named("SLACK_BOT_TOKEN", as_token))
    slack_url: str = field(
        default="https://slack.com/api/", metadata=_named("SLACK_API_URL", as_url)
    )
    team: str = field(default="", metadata=_named("SLACK_TEAM_ID", as_token))
    name: str = field(default="Lucy", metadata=_named("LUCY_NAME", as_name))
    guests_in: frozenset[str] = field(
        default=frozenset(), metadata=_named("LUCY_ALLOW_GUESTS", as_places)
    )
    outsiders_in: frozenset[str] = field(
        default=frozenset(), metadata=_named("LUCY_ALLOW_OUTSIDERS", as_places)
    )
    lease_seconds: int = field(
        default=30, metadata=_named("LUCY_LEASE_SECONDS", as_number(int, 1, 300))
    )
    messages_a_minute: int = field(
        default=30, metadata=_named("LUCY_MESSAGES_PER_MINUTE", as_number(int, 1, 1_000))
    )
    session_days: int = field(
        default=30, metadata=_named("LUCY_SESSION_DAYS", as_number(int, 1, 3650))
    )
    max_output_tokens: int = field(
        default=16_000, metadata=_named("LUCY_MAX_OUTPUT_TOKENS", as_number(int, 256, 200_000))
    )
    context_tokens: int = field(
        default=128_000, metadata=_named("LUCY_CONTEXT_TOKENS", as_number(int, 4_000, 2_000_000))
    )
    approval_seconds: int = field(
        default=300, metadata=_named("LUCY_APPROVAL_SECONDS", as_number(int, 1, 86_400))
    )
    rewrite_score: int | None = field(
        default=None, metadata=_named("LUCY_REWRITE_SCORE", as_number(int, 1, 1_000))
    )
    task_dollars: float = field(default=3, metadata=_named("LUCY_BUDGET_TASK_USD", as_dollars))
    person_dollars: float = field(
        default=10, metadata=_named("LUCY_BUDGET_USER_DAILY_USD", as_dollars)
    )
    workspace_dollars: float = field(
        default=100, metadata=_named("LUCY_BUDGET_WORKSPACE_DAILY_USD", as_dollars)
    )
    has_web: bool = field(default=True, metadata=_named("LUCY_WEB", as_switch))
    tavily_key: str = field(default="", metadata=_named("TAVILY_API_KEY", as_token))
    tavily_url: str = field(
        default="https://api.tavily.com", metadata=_named("TAVILY_API_URL", as_url)
    )
    mail_key: str = field(default="", metadata=_named("AGENTMAIL_API_KEY", as_token))
    mail_address: str = field(default="", metadata=_named("AGENTMAIL_INBOX", as_token))
    mail_url: str = field(
        default="https://api.agentmail.to", metadata=_named("AGENTMAIL_API_URL", as_url)
    )
    mail_readers: frozenset[str] = field(
        default=frozenset(), metadata=_named("LUCY_EMAIL_READERS", as_people)
    )
    sandbox_function: str = field(default="", metadata=_named("LUCY_SANDBOX_FUNCTION", as_token))
    spaces_url: str = field(default="", metadata=_named("LUCY_SPACES_URL", as_url))
    spaces_bucket: str = field(default="", metadata=_named("LUCY_SPACES_BUCKET", as_token))
    has_styles: bool = field(default=True, metadata=_named("LUCY_STYLES", as_switch))
    has_signals: bool = field(default=True, metadata=_named("LUCY_SIGNALS", as_switch))
    has_register: bool = field(default=True, metadata=_named("LUCY_REGISTER", as_switch))
    has_repair: bool = field(default=True, metadata=_named("LUCY_REPAIR", as_switch))
    has_check_ins: bool = field(default=True, metadata=_named("LUCY_CHECK_INS", as_switch))
    has_trends: bool = field(default=True, metadata=_named("LUCY_TRENDS", as_switch))
    has_voice: bool = field(default=True, metadata=_named("LUCY_VOICE", as_switch))
    voice_key: str = field(default="", metadata=_named("ELEVENLABS_API_KEY", as_token))
    voice_id: str = field(default="", metadata=_named("ELEVENLABS_VOICE_ID", as_token))
    voice_url: str = field(
        default="https://api.elevenlabs.io", metadata=_named("ELEVENLABS_API_URL", as_url)
    )
    voice_stability: float = field(
        default=0.5, metadata=_named("LUCY_VOICE_STABILITY", as_number(float, 0, 1))
    )
    voice_style: float = field(
        default=0, metadata=_named("LUCY_VOICE_STYLE", as_number(float, 0, 1))
    )
    voice_speed: float = field(
        default=1, metadata=_named("LUCY_VOICE_SPEED", as_number(float, 0.7, 1.2))
    )

    @property
    def secrets(self) -> tuple[str, ...]:
        """Every value that must not reach Slack, the model, the table or a log."""
        of_servers = (secret for server in self.servers for secret in server.secrets)
        return (
            self.signing_secret,
            self.bot_token,
            *filter(None, (self.provider.key, self.tavily_key, self.mail_key, self.voice_key)),
            *of_servers,
        )


_SIMPLE = {each.metadata["name"]: each for each in fields(Settings) if each.metadata}
FROM_THE_STACK = ("LUCY_SANDBOX_FUNCTION", "LUCY_SPACES_URL", "LUCY_SPACES_BUCKET")
"""Settings that the template gives the functions, for the parts that it was asked to deploy."""
_REQUIRED = ("SLACK_SIGNING_SECRET", "SLACK_BOT_TOKEN")
NAMES = (
    *_SIMPLE,
    *ENDPOINT_SETTINGS,
    "LUCY_SILENCE_SECONDS",
    "LUCY_MCP_CONFIG",
    "LUCY_MODEL",
    "LUCY_MODEL_API",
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
        require(values, name)
    if "AGENTMAIL_API_KEY" in values or "AGENTMAIL_INBOX" in values:
        for name in ("AGENTMAIL_API_KEY", "AGENTMAIL_INBOX"):
            require(values, name, ", and email needs it")
    given = {
        each.name: read_setting(values, name, each.metadata["read"])
        for name, each in _SIMPLE.items()
        if name in values
    }
    if "LUCY_MCP_CONFIG" in values:
        given["servers"] = read_setting(
            values, "LUCY_MCP_CONFIG", lambda t: read_servers(t, values, as_url)
        )
    return Settings(provider=read_provider(values), **given)


def _refuse_misspellings(values: Mapping[str, str]) -> None:
    """Refuse a name that is nearly a setting's, or a typo would silently leave the default."""
    for name in values.keys() - NAMES:
        from difflib import get_close_matches  # Imported late, to spare most cold starts.

        cutoff = 0.6 if name.startswith("LUCY_MODEL") else 0.85
        if name.startswith("LUCY_") and (meant := get_close_matches(name, NAMES, 1, cutoff)):
            raise ConfigError(f"{name} is not a setting. Did you mean {meant[0]}?")
