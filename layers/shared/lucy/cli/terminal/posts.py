"""Reading one of Lucy's posts: what it is, and how its task ended."""

from lucy.local.slack import Change, Message
from lucy.local.slack.records import Json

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


def card_text(card: Message) -> str:
    """All of a card but its buttons, as mrkdwn."""
    text = ""
    for block in card["blocks"]:
        if block["type"] == "actions":
            continue
        for part in block.get("elements") or [block["text"]]:
            if text.endswith(_FENCE) and part["text"].startswith(_FENCE):
                # Long arguments are cut anywhere to fit a block, so a break would alter them.
                text = text.removesuffix(_FENCE) + part["text"].removeprefix(_FENCE)
            else:
                text += f"\n{part['text']}"
    return text.lstrip("\n")


def _tag(message: Message) -> Json:
    return dict(message.get("metadata", {}).get("event_payload", {}))
