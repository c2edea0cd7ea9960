"""Slack's requests, read into the few things that Lucy acts on."""

import json
import re
from dataclasses import dataclass
from typing import Any

from lucy.conversation import Json, Message
from lucy.slack.text import attached_text

MOST_CHARACTERS = 40_000
"""Slack's own limit on a message's text. What is attached to it gets half as much again."""

_SAID_BY_A_PERSON = (None, "file_share", "thread_broadcast", "me_message")
_ID = re.compile(r"[A-Za-z0-9_-]{1,32}")
_TS = re.compile(r"[0-9]{1,12}\.[0-9]{1,9}")


class Malformed(Exception):
    """The request is signed, but is nothing that Slack would send."""


@dataclass(frozen=True)
class Challenge:
    token: str


@dataclass(frozen=True)
class Said:
    message: Message
    is_app_mention: bool


Event = Challenge | Said


def parse(body: bytes, content_type: str, now: float) -> Event | None:
    """Return None for all that is no business of hers."""
    try:
        if content_type.startswith("application/x-www-form-urlencoded"):
            return None
        return _envelope(json.loads(body), now)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Malformed from error


def _envelope(envelope: Json, now: float) -> Event | None:
    if envelope.get("type") == "url_verification":
        return Challenge(_text(envelope["challenge"]))
    if envelope.get("type") != "event_callback":
        return None
    event = envelope["event"]
    if event.get("type") in ("message", "app_mention"):
        return _said(envelope, event, now)
    return None


def _said(envelope: Json, event: Json, now: float) -> Said | None:
    installed = (envelope.get("authorizations") or [{}])[0]
    lucy = installed["user_id"] if installed.get("is_bot") else ""
    is_a_bot = event.get("bot_id") or event.get("user") in (lucy, "USLACKBOT")
    if is_a_bot or event.get("subtype") not in _SAID_BY_A_PERSON or event.get("edited"):
        return None
    message = Message(
        team=_shaped(_ID, installed.get("team_id") or envelope["team_id"]),
        channel=_shaped(_ID, event["channel"]),
        ts=_shaped(_TS, event["ts"]),
        thread_ts=_shaped(_TS, event.get("thread_ts") or event["ts"]),
        user=_shaped(_ID, event["user"]),
        text=_text(event.get("text") or "")[:MOST_CHARACTERS],
        received=now,
        lucy=lucy,
        attached=_cut(_text(attached_text(event)), MOST_CHARACTERS // 2),
        is_dm=event.get("channel_type") == "im",
        is_shared=bool(envelope.get("is_ext_shared_channel")),
        sender_team=_text(event.get("user_team") or event.get("team") or ""),
        organisation=_text(installed.get("enterprise_id") or envelope.get("enterprise_id") or ""),
    )
    return Said(message, event["type"] == "app_mention")


def _text(value: Any) -> str:
    # JSON can hold half of a surrogate pair, which nothing downstream can encode.
    return str.encode(value, errors="replace").decode()


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}\n[the rest is cut]"


def _shaped(shape: re.Pattern[str], value: str) -> str:
    """Ids become parts of keys, so they must be what they claim to be."""
    if not shape.fullmatch(value):
        raise ValueError("not an id")
    return value
