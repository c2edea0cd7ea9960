"""Slack's requests: checked against their signature, and read into what Lucy acts on."""

import hashlib
import hmac
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import parse_qsl

from lucy.conversation import Click, HomeVisit, Json, Move, Request, Stop, Vote, Words
from lucy.slack import history
from lucy.slack.text import attached_text, files_of

MOST_CHARACTERS = 40_000
"""Slack's own limit on a message's text. What is attached to it gets half as much again."""

_SAID_BY_A_PERSON = (None, "file_share", "thread_broadcast", "me_message")
_THUMBS = {"+1": True, "thumbsup": True, "-1": False, "thumbsdown": False}
_ID = re.compile(r"[A-Za-z0-9_-]{1,32}")
_TS = re.compile(r"[0-9]{1,12}\.[0-9]{1,9}")
MOST_SKEW_SECONDS = 300


class Malformed(Exception):
    """The request is signed, but is nothing that Slack would send."""


@dataclass(frozen=True)
class Challenge:
    token: str


@dataclass(frozen=True)
class Checkup:
    """From `lucy doctor`, which signs it as Slack would."""

    name: str


@dataclass(frozen=True)
class Said:
    message: Words
    is_app_mention: bool


@dataclass(frozen=True)
class Clicked:
    """A button on an approval card."""

    message: Click
    asker: str


@dataclass(frozen=True)
class StopPressed:
    """Slack's own stop button. It counts as the word "stop", with no text."""

    message: Words


@dataclass(frozen=True)
class Edited:
    message: Words


@dataclass(frozen=True)
class Deleted:
    message: Stop


@dataclass(frozen=True)
class Command:
    """`/lucy`, which is answered in the response to Slack's request."""

    team: str
    user: str
    text: str


ForIntake = Said | Edited | Deleted | Clicked | StopPressed | Vote | Move | HomeVisit
Event = Challenge | Checkup | Command | ForIntake


def parse(body: bytes, content_type: str, now: float) -> Event | None:
    """The event in a request, or None if it is nothing that she acts on."""
    try:
        if content_type.startswith("application/x-www-form-urlencoded"):
            form = dict(parse_qsl(body.decode()))
            if "command" in form:
                return Command(
                    _shaped(_ID, form["team_id"]),
                    _shaped(_ID, form["user_id"]),
                    form.get("text", ""),
                )
            return _interaction(json.loads(form["payload"]), now) if "payload" in form else None
        return _envelope(json.loads(body), now)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Malformed from error


def team_of(event: Event) -> str:
    """The workspace that an event claims to come from."""
    match event:
        case (
            Said(message)
            | Edited(message)
            | Deleted(message)
            | Clicked(message)
            | StopPressed(message)
        ):
            return message.team
        case Challenge() | Checkup():
            return ""
    return event.team


def _home_action(payload: Json, action: Json) -> HomeVisit:
    return HomeVisit(
        team=_shaped(_ID, payload["view"].get("app_installed_team_id") or payload["team"]["id"]),
        user=_shaped(_ID, payload["user"]["id"]),
        at=_shaped(_TS, action["action_ts"]),
        action=_text(action["action_id"]),
        value=_text((action.get("selected_option") or action).get("value") or ""),
    )


def _interaction(payload: Json, now: float) -> Clicked | HomeVisit | None:
    action = (payload.get("actions") or [{}])[0]
    if (payload.get("view") or {}).get("type") == "home" and action:
        return _home_action(payload, action)
    if action.get("action_id") not in ("approve", "allow", "cancel"):
        return None
    card = json.loads(action["value"])
    click = Click(
        team=_shaped(_ID, card["team"]),
        channel=_shaped(_ID, payload["channel"]["id"]),
        ts=_shaped(_TS, payload["container"]["message_ts"]),
        thread_ts=_shaped(_TS, card["thread"]),
        user=_shaped(_ID, payload["user"]["id"]),
        received=now,
        kind=action["action_id"],
        card=_text(card["card"]),
    )
    return Clicked(click, card["asker"])


def _envelope(envelope: Json, now: float) -> Event | None:
    if envelope.get("type") == "url_verification":
        return Challenge(_text(envelope["challenge"]))
    if envelope.get("type") == "lucy_checkup":
        return Checkup(_shaped(_ID, envelope["name"]))
    if envelope.get("type") != "event_callback":
        return None
    event = envelope["event"]
    if event.get("subtype") in ("message_changed", "message_deleted"):
        return _change(envelope, event, now)
    if event.get("type") in ("member_joined_channel", "member_left_channel"):
        move = Move(_team(envelope), _shaped(_ID, event["channel"]), _shaped(_ID, event["user"]))
        return None if move.user == _own_id(envelope) else move
    if event.get("type") in ("message", "app_mention"):
        return _said(envelope, event, now)
    if event.get("type") == "app_home_opened" and event.get("tab") == "home":
        return HomeVisit(
            _team(envelope), _shaped(_ID, event["user"]), _shaped(_TS, event["event_ts"])
        )
    if event.get("type") in ("reaction_added", "reaction_removed"):
        return _vote(envelope, event)
    if event.get("type") == "agent_session_stopped":
        pressed = event | {"ts": event.get("event_ts") or f"{now:.6f}"}
        return StopPressed(_message(envelope, pressed, now))
    return None


def _vote(envelope: Json, event: Json) -> Vote | None:
    is_up = _THUMBS.get(event["reaction"].partition("::")[0])
    is_hers = event.get("item_user") == _own_id(envelope) and event["item"].get("type") == "message"
    if is_up is None or not is_hers:
        return None
    return Vote(
        team=_team(envelope),
        channel=_shaped(_ID, event["item"]["channel"]),
        ts=_shaped(_TS, event["item"]["ts"]),
        user=_shaped(_ID, event["user"]),
        reaction=_text(event["reaction"])[:40],
        is_up=is_up,
        is_standing=event["type"] == "reaction_added",
        at=_shaped(_TS, event["event_ts"]),
    )


def _team(envelope: Json) -> str:
    installed = (envelope.get("authorizations") or [{}])[0]
    return _shaped(_ID, installed.get("team_id") or envelope["team_id"])


def _own_id(envelope: Json) -> str:
    installed = (envelope.get("authorizations") or [{}])[0]
    return _text(installed["user_id"]) if installed.get("is_bot") else ""


def is_said_by_a_person(message: Json) -> bool:
    return not message.get("bot_id") and message.get("subtype") in _SAID_BY_A_PERSON


def follow_up(request: Request, found: Json) -> Words:
    """A message read back from the request's thread, as its event would have given it."""
    return request.recast(Words, ts=found["ts"], user=found.get("user", ""), **_words(found))


def _words(message: Json) -> Json:
    return {
        "text": _text(message.get("text") or "")[:MOST_CHARACTERS],
        "attached": _cut(_text(attached_text(message)), MOST_CHARACTERS // 2),
        "files": files_of(message),
    }


def _said(envelope: Json, event: Json, now: float) -> Said | None:
    if event.get("edited") or not is_said_by_a_person(event):
        return None
    message = _message(envelope, event, now)
    if message.user in (message.lucy, "USLACKBOT"):
        return None
    return Said(message, event["type"] == "app_mention")


def _change(envelope: Json, event: Json, now: float) -> Edited | Deleted | None:
    old, new = event.get("previous_message") or {}, event.get("message") or {}
    if not (new or event.get("deleted_ts")):
        return None
    ts, known = _shaped(_TS, event.get("deleted_ts") or new["ts"]), new | old
    where = {"thread_ts": known.get("thread_ts") or ts, "user": known.get("user") or "nobody"}
    message = _message(envelope, new | event | where, now)
    # A message with replies leaves a tombstone, which Slack tells of as a change.
    if not new or new.get("subtype") == "tombstone":
        is_progress = history.tag(old).get("kind") == "progress"
        return None if is_progress else Deleted(message.recast(Stop, deletes=ts))
    # An unfurled link comes as a change too.
    if is_said_by_a_person(new) and new.get("text") != old.get("text") and "edited" in new:
        return Edited(replace(message, edits=ts))
    return None


def _message(envelope: Json, event: Json, now: float) -> Words:
    installed = (envelope.get("authorizations") or [{}])[0]
    return Words(
        team=_team(envelope),
        channel=_shaped(_ID, event["channel"]),
        ts=_shaped(_TS, event["ts"]),
        thread_ts=_shaped(_TS, event.get("thread_ts") or event["ts"]),
        user=_shaped(_ID, event["user"]),
        received=now,
        lucy=_own_id(envelope),
        action_token=_text((event.get("assistant_thread") or event).get("action_token") or ""),
        **_words(event),
        is_dm=event.get("channel_type") == "im",
        is_shared=bool(envelope.get("is_ext_shared_channel")),
        sender_team=_text(event.get("user_team") or event.get("team") or ""),
        organisation=_text(installed.get("enterprise_id") or envelope.get("enterprise_id") or ""),
    )


def _text(value: Any) -> str:
    # JSON can hold half of a surrogate pair, which nothing downstream can encode.
    return str.encode(value, errors="replace").decode()


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}\n[the rest is cut]"


def _shaped(shape: re.Pattern[str], value: str) -> str:
    """The value, if it has the shape of an id. Ids become parts of keys."""
    if not shape.fullmatch(value):
        raise ValueError("not an id")
    return value


def is_signed(body: bytes, headers: Mapping[str, str], secret: str, now: float) -> bool:
    """The SDK has a verifier, but it would put the whole SDK on every cold start."""
    stamp = headers.get("x-slack-request-timestamp", "")
    if not (stamp.isascii() and stamp.isdigit() and len(stamp) <= 12):
        return False
    digest = hmac.new(secret.encode(), b"v0:%b:%b" % (stamp.encode(), body), hashlib.sha256)
    given = headers.get("x-slack-signature", "").encode(errors="replace")
    is_right = hmac.compare_digest(given, f"v0={digest.hexdigest()}".encode())
    return is_right and abs(now - int(stamp)) <= MOST_SKEW_SECONDS
