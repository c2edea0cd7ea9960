"""The settings to store: those kept, and those taken from flags, the environment or a prompt."""

import argparse
import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from getpass import getpass

from lucy import config
from lucy.config import ConfigError
from lucy.config.servers import VARIABLE
from lucy.config.values import as_name, read_setting

SERVERS = "LUCY_MCP_CONFIG"
API = "LUCY_MODEL_API"
SLACK_SECRETS = ("SLACK_SIGNING_SECRET", "SLACK_BOT_TOKEN")
SLACK_CLIENT = ("SLACK_CLIENT_ID", "SLACK_CLIENT_SECRET")
"""What Sign in with Slack needs, and so any server with `oauth`."""
_BEDROCK_OFFER = "Use Claude on Bedrock, in this AWS account and with no key?"
_WHERE = {
    "SLACK_SIGNING_SECRET": " (under Basic Information)",
    "SLACK_CLIENT_ID": " (under Basic Information, for people to connect their accounts)",
    "SLACK_CLIENT_SECRET": " (under Basic Information)",
    "SLACK_BOT_TOKEN": " (xoxb-, under OAuth & Permissions)",
    "OPENROUTER_API_KEY": " (or Enter, for another provider)",
}


def is_secret(name: str) -> bool:
    """Whether a value may be secret. An unknown name is an MCP server's variable, so it may."""
    return name not in config.NAMES or name.endswith(("_KEY", "_TOKEN", "_SECRET", "_CONFIG"))


def chosen(arguments: argparse.Namespace) -> dict[str, str | None]:
    """The settings that the flags give. None stands for a value that has yet to be read."""
    values: dict[str, str | None] = {}
    for word in arguments.set:
        name, has_value, value = word.partition("=")
        if not re.fullmatch(r"[A-Z][A-Z0-9_]*", name):
            raise ConfigError("--set takes a setting's name, such as LUCY_WEB=false.")
        if name in config.FROM_THE_STACK:
            raise ConfigError(f"The stack sets {name}. Use --sandbox, --spaces or --mcp-config.")
        if has_value and is_secret(name):
            why = "may hold a secret" if name in config.NAMES else "is not a setting"
            raise ConfigError(
                f"{name} {why}, so its value cannot be an argument. "
                "With the name alone, it is read from the environment or asked for."
            )
        if has_value and not value.strip():
            raise ConfigError(f"{name} is empty. To remove it, use --unset.")
        values[name] = value.strip() or None
    if arguments.name is not None:
        values["LUCY_NAME"] = read_setting({"--name": arguments.name.strip()}, "--name", as_name)
    if arguments.bedrock:
        values[API] = "bedrock"
    if arguments.mcp_config:
        values[SERVERS] = _servers(str(arguments.mcp_config))
    return values


def kept(stored: Mapping[str, str], arguments: argparse.Namespace) -> dict[str, str]:
    """The stored settings to keep. Moving to or from Bedrock drops the old key and model names."""
    is_moving = arguments.bedrock not in (None, _is_bedrock(stored))
    of_models = (*config.ENDPOINT_SETTINGS, "LUCY_MODEL") if is_moving else ()
    return {
        name: value
        for name, value in stored.items()
        if name not in arguments.unset and not name.startswith(of_models)
    }


def gather(old: Mapping[str, str], wanted: Mapping[str, str | None], asks: bool) -> dict[str, str]:
    values = dict(old) | {name: value for name, value in wanted.items() if value}
    if "SLACK_BOT_TOKEN" not in values and (url := _exported("SLACK_API_URL")):
        values.setdefault("SLACK_API_URL", url)  # So that a new token goes to its own Slack.
    unread = [name for name, value in wanted.items() if value is None]
    missing = [name for name in SLACK_SECRETS if name not in values]
    for name in dict.fromkeys([*missing, *unread]):  # Each name once, in order.
        value = _read(name, asks)
        values[name] = _servers(value) if name == SERVERS else value
    values |= _provider(values, asks)
    variables = _variables(values.get(SERVERS, ""))
    if strays := set(unread) - {*config.NAMES, *variables}:
        raise ConfigError(f"{min(strays)} is neither a setting nor a variable of {SERVERS}.")
    return values | {name: _read(name, asks) for name in variables if name not in values}


def slack_client(values: Mapping[str, str], asks: bool) -> dict[str, str]:
    return {name: _read(name, asks) for name in SLACK_CLIENT if name not in values}


def _provider(values: Mapping[str, str], asks: bool) -> dict[str, str]:
    """The provider's settings that `values` lacks. It is OpenRouter, barring signs of another."""
    if "OPENROUTER_API_KEY" in values or _is_bedrock(values):
        return {}
    needed = ["OPENAI_BASE_URL", "OPENAI_API_KEY"]
    if not values.keys() & needed:
        key = _exported("OPENROUTER_API_KEY")
        if not key and not _exported("OPENAI_BASE_URL"):
            if _is_bedrock(os.environ) or (asks and _agrees(_BEDROCK_OFFER)):
                return {API: "bedrock"}
            key = _ask("OPENROUTER_API_KEY") if asks else _read("OPENROUTER_API_KEY", asks)
        if key:
            return {"OPENROUTER_API_KEY": key}
    found = {name: values.get(name) or _read(name, asks) for name in needed}
    has_a_model = values.keys() & {"LUCY_MODEL", "LUCY_MODEL_DEFAULT"}
    if not has_a_model and not found["OPENAI_BASE_URL"].startswith(config.OPENROUTER_URL):
        found["LUCY_MODEL"] = _read("LUCY_MODEL", asks)
    if "OPENAI_BASE_URL" not in values and API not in values and _exported(API):
        found[API] = _read(API, asks)
    return found


def _is_bedrock(values: Mapping[str, str]) -> bool:
    return values.get(API, "").lower() == "bedrock"


def _agrees(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        raise ConfigError("No model was chosen, so nothing was stored.") from None


def _servers(source: str) -> str:
    """The MCP servers' JSON, from a file or as given, without spacing so as to fit a parameter."""
    text = config.collect({SERVERS: source}).get(SERVERS, "")
    with suppress(json.JSONDecodeError):  # `config.load` will say where the fault is.
        return json.dumps(json.loads(text), separators=(",", ":"), ensure_ascii=False)
    return text


def _variables(servers: str) -> list[str]:
    """The variables that enabled MCP servers use. A faulty document is left to `config.load`."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        entries = json.loads(servers)["mcpServers"].values()
        in_use = [entry for entry in entries if not entry.get("disabled")]
        return sorted(set(VARIABLE.findall(json.dumps(in_use))))
    return []


def _read(name: str, asks: bool) -> str:
    if value := _exported(name):
        print(f"Taking {name} from the environment.")
        return value
    if not asks:
        raise ConfigError(f"{name} is not in the environment, and setup is running unattended.")
    while not value:
        value = _ask(name)
    return value


def _exported(name: str) -> str:
    return os.environ.get(name, "").strip()


def _ask(name: str) -> str:
    prompt = f"{name}{_WHERE.get(name, '')}: "
    try:
        return (getpass(prompt) if is_secret(name) else input(prompt)).strip()
    except EOFError:
        raise ConfigError(f"{name} was not given, so nothing was stored.") from None
