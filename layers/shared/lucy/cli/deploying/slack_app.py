"""The Slack app: its manifest before and after the URL exists, and what its token is good for."""

import json
import re
import unicodedata
from dataclasses import dataclass
from http.client import HTTPException
from importlib.resources import files
from urllib.parse import quote

import yaml
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError

from lucy.config import Settings
from lucy.conversation import Json
from lucy.local.errors import StackError

APPS = "https://api.slack.com/apps"


@dataclass(frozen=True)
class Installation:
    team: str
    scopes: frozenset[str]


def manifest(name: str, url: str | None) -> Json:
    """The app's manifest, less what needs a URL if there is none. Scopes stay, to install once."""
    text = files(__package__).joinpath("slack-manifest.yaml").read_text(encoding="utf-8")
    app: Json = yaml.safe_load(text)
    features, settings = app["features"], app["settings"]
    app["display_information"]["name"] = name
    features["bot_user"]["display_name"] = _handle(name)
    view = features["agent_view"]
    view["agent_description"] = view["agent_description"].replace("Lucy", name)
    for command in features["slash_commands"]:
        command.update(url=url, description=command["description"].replace("Lucy", name))
    for part in ("event_subscriptions", "interactivity"):
        settings[part]["request_url"] = url
    if url is None:
        del settings["event_subscriptions"], settings["interactivity"]
        del features["slash_commands"], features["agent_view"]
    return app


def _handle(name: str) -> str:
    """The name in ASCII. Slack makes the bot's user name from it, and cannot use other scripts."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"[^\w .-]", "", plain).strip() or "Lucy"


def creation_link(name: str) -> str:
    text = json.dumps(manifest(name, None), separators=(",", ":"))
    return f"{APPS}?new_app=1&manifest_json={quote(text, safe='')}"


def scopes() -> frozenset[str]:
    return frozenset(manifest("Lucy", None)["oauth_config"]["scopes"]["bot"])


def installation(settings: Settings) -> Installation:
    """The bot token's workspace and scopes. It uses the SDK, since the scopes come in a header."""
    try:
        answer = WebClient(settings.bot_token, settings.slack_url, timeout=15).auth_test()
    except SlackApiError as error:
        data = getattr(error.response, "data", None)
        code = str(data.get("error")) if isinstance(data, dict) else ""
        why = code if code.isidentifier() else "an unreadable answer"
        raise StackError(f"Slack refused SLACK_BOT_TOKEN ({why}).") from None
    except (OSError, HTTPException, SlackClientError):
        raise StackError("Slack could not be reached.") from None
    if not answer.get("bot_id"):
        raise StackError("SLACK_BOT_TOKEN is a person's token. The bot's begins with xoxb-.")
    headers = {name.lower(): value for name, value in answer.headers.items()}
    granted = headers.get("x-oauth-scopes", "").replace(",", " ").split()
    return Installation(answer["team_id"], frozenset(granted))
