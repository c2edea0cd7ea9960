"""Settings. Triage loads them on every cold start, so they are read without pydantic."""

from lucy.config.provider import ENDPOINT_SETTINGS, OPENROUTER_URL, Provider, read_provider
from lucy.config.settings import FROM_THE_STACK, NAMES, Settings, collect, load
from lucy.config.values import EVERYWHERE, ConfigError

__all__ = [
    "ENDPOINT_SETTINGS",
    "EVERYWHERE",
    "FROM_THE_STACK",
    "NAMES",
    "OPENROUTER_URL",
    "ConfigError",
    "Provider",
    "Settings",
    "collect",
    "load",
    "read_provider",
]
