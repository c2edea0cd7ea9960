"""The requests that Slack sends as forms: `/lucy`, and the use of a button or another control."""

import json
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl

from lucy.conversation import Click, HomeVisit, Json
from lucy.pipeline.mrkdwn import escape
from lucy.slack.requests import as_id, as_text, as_ts, or_malformed

HANDOVER = "handover"


@dataclass(frozen=True)
class Command:
    """`/lucy`, which is answered in the response to Slack's request."""

    team: str
    user: str
    channel: str
    text: str


@dataclass(frozen=True)
class Clicked:
    """A button on a card."""

    team: str
    click: Click
    decider: str
    """Whom the card asks: the person who made the request, or an approver."""


@dataclass(frozen=True)
class Answered:
    """A button on the offer of a schedule."""

    verb: str
    team: str
    user: str
    at: str
    schedule: str
    admin: str
    card_ts: str


Interaction = Command | Clicked | Answered | HomeVisit


def parse(body: bytes, now: float) -> Interaction | None:
    with or_malformed():
        form = dict(parse_qsl(body.decode()))
        if "command" in form:
            team, user = as_id(form["team_id"]), as_id(form["user_id"])
            return Command(team, user, as_id(form.get("channel_id", "-")), form.get("text", ""))
        return _action(json.loads(form["payload"]), now) if "payload" in form else None


def _action(payload: Json, now: float) -> Interaction | None:
    action = (payload.get("actions") or [{}])[0]
    if (payload.get("view") or {}).get("type") == "home" and action:
        return _in_home(payload, action)
    if action.get("action_id") in (f"{HANDOVER} accept", f"{HANDOVER} decline"):
        return _on_an_offer(payload, action)
    if action.get("action_id") not in ("approve", "allow", "cancel", "answer", "decline"):
        return None
    card = json.loads(action["value"])
    here = as_id(payload["channel"]["id"])
    channel = as_id(card.get("channel", here))
    click = Click(
        team=as_id(card["team"]),
        channel=channel,
        ts=as_ts(payload["container"]["message_ts"]),
        thread_ts=as_ts(card["thread"]),
        user=as_id(payload["user"]["id"]),
        received=now,
        kind=action["action_id"],
        card=as_text(card["card"]),
        dm="" if here == channel else here,
    )
    if click.kind == "answer":
        click = replace(click, ts=as_ts(action["action_ts"]), filled=_filled(payload))
    return Clicked(click.team, click, card["asker"])


def _filled(payload: Json) -> dict[str, list[str]]:
    """The text or the choices of each blank in the message's form."""
    filled = {}
    for blank, elements in ((payload.get("state") or {}).get("values") or {}).items():
        for element in elements.values():
            chosen = element.get("selected_options") or [element.get("selected_option") or element]
            filled[as_text(blank)] = [
                as_text(each["value"]) for each in chosen if each.get("value")
            ]
    return filled


def _on_an_offer(payload: Json, action: Json) -> Answered:
    schedule, admin = map(as_id, action["value"].split())
    team, user = as_id(payload["team"]["id"]), as_id(payload["user"]["id"])
    at, card_ts = as_ts(action["action_ts"]), as_ts(payload["container"]["message_ts"])
    return Answered(action["action_id"].split()[1], team, user, at, schedule, admin, card_ts)


def _chosen(action: Json) -> str:
    """A button's or a menu's value. A picker or a box adds what it was given to its own name."""
    match action:
        case {"selected_conversation": channel}:
            return f"{action['action_id']} <#{as_id(channel)}>"
        case {"selected_user": user}:
            return f"{action['action_id']} <@{as_id(user)}>"
        case {"type": "plain_text_input"}:
            return f"{action['action_id']} {escape(action.get('value') or '')}"
    return str((action.get("selected_option") or action).get("value") or "")


def _in_home(payload: Json, action: Json) -> HomeVisit:
    return HomeVisit(
        team=as_id(payload["view"].get("app_installed_team_id") or payload["team"]["id"]),
        user=as_id(payload["user"]["id"]),
        at=as_ts(action["action_ts"]),
        value=as_text(_chosen(action)),
    )
