"""The requests that Slack sends as forms: `/lucy`, and the use of a button or another control."""

import json
from dataclasses import dataclass
from urllib.parse import parse_qsl

from lucy.conversation import Click, HomeVisit, Json
from lucy.slack.requests import as_id, as_text, as_ts, or_malformed


@dataclass(frozen=True)
class Command:
    """`/lucy`, which is answered in the response to Slack's request."""

    team: str
    user: str
    text: str


@dataclass(frozen=True)
class Clicked:
    """A button on an approval card."""

    team: str
    click: Click
    asker: str
    """Whom the card asks: the person who made the request, or an approver."""


Interaction = Command | Clicked | HomeVisit


def parse(body: bytes, now: float) -> Interaction | None:
    with or_malformed():
        form = dict(parse_qsl(body.decode()))
        if "command" in form:
            return Command(as_id(form["team_id"]), as_id(form["user_id"]), form.get("text", ""))
        return _action(json.loads(form["payload"]), now) if "payload" in form else None


def _action(payload: Json, now: float) -> Clicked | HomeVisit | None:
    action = (payload.get("actions") or [{}])[0]
    if (payload.get("view") or {}).get("type") == "home" and action:
        return _in_home(payload, action)
    if action.get("action_id") not in ("approve", "allow", "cancel"):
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
    return Clicked(click.team, click, card["asker"])


def _in_home(payload: Json, action: Json) -> HomeVisit:
    return HomeVisit(
        team=as_id(payload["view"].get("app_installed_team_id") or payload["team"]["id"]),
        user=as_id(payload["user"]["id"]),
        at=as_ts(action["action_ts"]),
        value=as_text((action.get("selected_option") or action).get("value") or ""),
    )
