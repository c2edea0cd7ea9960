"""The Slack app: its manifest before and after the URL exists, and what its token is good for."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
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
CONFIG_TOKEN = "SLACK_CONFIG_TOKEN"
"""The variable for an app configuration token. A bot's token cannot read its app's settings."""


@dataclass(frozen=True)
class Installation:
    team: str
    scopes: frozenset[str]
    bot: str


def manifest(name: str, url: str | None, sign_in_url: str = "") -> Json:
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
    if sign_in_url:
        app["oauth_config"]["redirect_urls"] = [sign_in_url]
        app["oauth_config"]["scopes"]["user"] = ["openid"]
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


def events() -> frozenset[str]:
    return frozenset(manifest("Lucy", APPS)["settings"]["event_subscriptions"]["bot_events"])


def needs_of(app: Json) -> set[str]:
    """All in a manifest that she cannot work without, in words. Names and wording are left out."""
    settings, features = app.get("settings", {}), app.get("features", {})
    heard, clicks = settings.get("event_subscriptions", {}), settings.get("interactivity", {})
    home, commands = features.get("app_home", {}), features.get("slash_commands", [])
    oauth = app.get("oauth_config", {})
    switches = {
        f"events sent to {heard.get('request_url')}": not settings.get("socket_mode_enabled"),
        f"interactivity at {clicks.get('request_url')}": clicks.get("is_enabled"),
        "the Home tab": home.get("home_tab_enabled"),
        "the Messages tab": home.get("messages_tab_enabled"),
        "writing in the Messages tab": not home.get("messages_tab_read_only_enabled"),
    }
    return {
        *(need for need, is_on in switches.items() if is_on),
        *(f"the event {each}" for each in heard.get("bot_events", [])),
        *(f"a slash command at {each.get('url')}" for each in commands),
        *(f"the redirect URL {each}" for each in oauth.get("redirect_urls", [])),
        *(f"the user scope {each}" for each in oauth.get("scopes", {}).get("user", [])),
    }


def installation(settings: Settings) -> Installation:
    """The bot token's workspace and scopes. It uses the SDK, since the scopes come in a header."""
    with _asking(settings, "SLACK_BOT_TOKEN", settings.bot_token) as slack:
        answer = slack.auth_test()
    if not answer.get("bot_id"):
        raise StackError("SLACK_BOT_TOKEN is a person's token. The bot's begins with xoxb-.")
    headers = {name.lower(): value for name, value in answer.headers.items()}
    granted = headers.get("x-oauth-scopes", "").replace(",", " ").split()
    return Installation(answer["team_id"], frozenset(granted), answer["bot_id"])


def saved_manifest(settings: Settings, config_token: str) -> Json:
    """The manifest that Slack holds for the app which the bot token belongs to."""
    with _asking(settings, "SLACK_BOT_TOKEN", settings.bot_token) as slack:
        app = slack.bots_info(bot=installation(settings).bot)["bot"]["app_id"]
    with _asking(settings, CONFIG_TOKEN, config_token) as slack:
        return dict(slack.apps_manifest_export(app_id=app)["manifest"])


@contextmanager
def _asking(settings: Settings, name: str, token: str) -> Iterator[WebClient]:
    try:
        yield WebClient(token, settings.slack_url, timeout=15)
    except SlackApiError as error:
        data = getattr(error.response, "data", None)
        code = str(data.get("error")) if isinstance(data, dict) else ""
        why = code if code.isidentifier() else "an unreadable answer"
        raise StackError(f"Slack refused {name} ({why}).") from None
    except (OSError, HTTPException, SlackClientError):
        raise StackError("Slack could not be reached.") from None
