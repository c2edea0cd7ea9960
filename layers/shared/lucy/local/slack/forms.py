"""The forms that Slack sends to an app: for a slash command, and for the use of a control."""

import json
import time
from urllib.parse import urlencode

from lucy.local.slack.records import TEAM, Json, Message, Person


def click(person: Person, card: Message, label: str) -> str:
    """The form that Slack sends when someone presses one of a message's buttons."""
    buttons = [each for block in card["blocks"] for each in block.get("elements", [])]
    button = next(b for b in buttons if b["type"] == "button" and b["text"]["text"] == label)
    where = {
        "channel": {"id": card["channel"]},
        "container": {"type": "message", "message_ts": card["ts"], "channel_id": card["channel"]},
        "message": card,
    }
    return _block_action(person, button, where)


def home_choice(person: Person, view: Json, value: str) -> str | None:
    """The form for the Home tab's button or menu item with this value. None if it has none."""
    for control in (block["accessory"] for block in view["blocks"] if "accessory" in block):
        for choice in control.get("options", [control]):
            if choice["value"] == value:
                action = {name: control[name] for name in ("type", "action_id")}
                action |= control if choice is control else {"selected_option": choice}
                where = {"container": {"type": "view"}, "view": view}
                return _block_action(person, action, where)
    return None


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
