"""The forms that Slack sends to an app: for a slash command, and for the use of a control."""

import json
import time
from urllib.parse import urlencode

from lucy.local.slack import inputs
from lucy.local.slack.records import TEAM, Json, Message, Person

_GIVEN_AS = {
    "conversations_select": "selected_conversation",
    "users_select": "selected_user",
    "plain_text_input": "value",
}


def click(person: Person, card: Message, label: str, filled: inputs.Filled | None = None) -> str:
    """The form that Slack sends when someone presses one of a message's buttons."""
    buttons = [each for block in card["blocks"] for each in block.get("elements", [])]
    button = next(b for b in buttons if b["type"] == "button" and b["text"]["text"] == label)
    where = {
        "channel": {"id": card["channel"]},
        "container": {"type": "message", "message_ts": card["ts"], "channel_id": card["channel"]},
        "message": card,
        "state": {"values": inputs.values(card["blocks"], filled or {})},
    }
    return _block_action(person, button, where)


def home_choice(person: Person, view: Json, value: str) -> str | None:
    """The form for the use of a control on the Home tab. None if it has no such control.

    `value` is a button's or an option's, or else the `action_id` and then what is picked or typed.
    """
    controls = (block.get("accessory") or block.get("element") for block in view["blocks"])
    for control in filter(None, controls):
        if chosen := _chosen(control, value):
            action = {name: control[name] for name in ("type", "action_id")} | chosen
            return _block_action(person, action, {"container": {"type": "view"}, "view": view})
    return None


def _chosen(control: Json, value: str) -> Json | None:
    if field := _GIVEN_AS.get(control["type"]):
        name, given = value[: len(control["action_id"]) + 1], value[len(control["action_id"]) + 1 :]
        return {field: given or None} if name == f"{control['action_id']} " else None
    if "options" in control:
        return next(
            ({"selected_option": o} for o in control["options"] if o["value"] == value), None
        )
    return control if control["value"] == value else None


def _block_action(person: Person, action: Json, where: Json) -> str:
    payload = {
        "type": "block_actions",
        "team": {"id": TEAM},
        "user": {"id": person.id, "team_id": person.team},
        "actions": [action | {"action_ts": f"{time.time():.6f}"}],
    }
    return urlencode({"payload": json.dumps(payload | where)})


def command(person: Person, channel: str, text: str) -> str:
    """The form that Slack sends for `/lucy`, with `text` after it."""
    who = {"team_id": TEAM, "user_id": person.id, "channel_id": channel}
    return urlencode({"command": "/lucy", "text": text, **who})
