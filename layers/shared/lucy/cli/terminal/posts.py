"""Reading one of Lucy's posts: what it is, and how its task ended."""

from lucy.local.slack import Change, Message
from lucy.local.slack.records import Json
from lucy.pipeline.mrkdwn import escape

_FENCE = "```"


def kind_of(message: Message) -> str:
    """A post's kind: `reply`, `progress` or `card`. Empty for a file or a private note."""
    return str(_tag(message).get("kind", ""))


def is_last_part(change: Change) -> bool:
    """Whether this is the post that completes a reply."""
    tag = _tag(change.message)
    return change.kind == "posted" and tag.get("kind") == "reply" and bool(tag.get("last"))


def outcome_of(message: Message) -> str:
    return str(_tag(message)["outcome"])


def is_open_card(message: Message) -> bool:
    return any(block["type"] == "actions" for block in message.get("blocks") or [])


def buttons_of(card: Message) -> list[str]:
    [buttons] = (block["elements"] for block in card["blocks"] if block["type"] == "actions")
    return [each["text"]["text"] for each in buttons]


def fields_of(card: Message) -> list[Json]:
    return [block for block in card["blocks"] if block["type"] == "input"]


def card_text(card: Message) -> str:
    """All of a card but its buttons, as mrkdwn."""
    text = ""
    for block in card["blocks"]:
        if block["type"] == "actions":
            continue
        if block["type"] == "input":
            text += f"\n{escape(_field_text(block))}"
            continue
        for part in block.get("elements") or [block["text"]]:
            if part["type"] == "plain_text":
                text += f"\n{escape(part['text'])}"
            elif text.endswith(_FENCE) and part["text"].startswith(_FENCE):
                # Long arguments are cut anywhere to fit a block, so a break would alter them.
                text = text.removesuffix(_FENCE) + part["text"].removeprefix(_FENCE)
            else:
                text += f"\n{part['text']}"
    return text.lstrip("\n")


def _field_text(field: Json) -> str:
    element = field["element"]
    initial = element.get("initial_options") or filter(None, [element.get("initial_option")])
    held = element.get("initial_value") or ", ".join(each["text"]["text"] for each in initial)
    options = ", ".join(each["text"]["text"] for each in element.get("options", []))
    notes = (
        options and f"{'any' if element['type'] == 'multi_static_select' else 'one'} of {options}",
        held and f"now {held}",
        field.get("optional") and "optional",
        field.get("hint", {}).get("text"),
    )
    return f"• {field['label']['text']}: {'; '.join(filter(None, notes)) or 'text'}"


def _tag(message: Message) -> Json:
    return dict(message.get("metadata", {}).get("event_payload", {}))
