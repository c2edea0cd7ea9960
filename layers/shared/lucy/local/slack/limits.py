"""What Slack refuses, cuts or drops when an app sends a message."""

import re

from lucy.local.slack import inputs
from lucy.local.slack.records import Json

POSTED_TEXT = 40_000
UPDATED_TEXT = 4_000
BLOCKS = 50
VIEW_BLOCKS = 100
MARKDOWN = 12_000
BLOCK_TEXT = {"section": 3_000, "header": 150}
BUTTON_VALUE = 2_000
ACTION_ID = 255
BLOCK_ID = 255


class Refusal(Exception):
    """Slack answers `ok: false`, and this is the `error`."""


def content(args: Json) -> Json:
    """The fields of a message that survive Slack's checks."""
    text, blocks = args.get("text") or "", args.get("blocks") or []
    if markdown := args.get("markdown_text"):
        if text or blocks:
            raise Refusal("markdown_text_conflict")
        text, blocks = markdown, [{"type": "markdown", "text": markdown}]
    if not (text or blocks or args.get("attachments")):
        raise Refusal("no_text")
    if len(blocks) > BLOCKS or not _all_fit(blocks):
        raise Refusal("invalid_blocks")
    if sum(len(block["text"]) for block in blocks if block["type"] == "markdown") > MARKDOWN:
        raise Refusal("msg_blocks_too_long")
    extras = {"blocks": blocks, "attachments": args.get("attachments"), "metadata": _metadata(args)}
    return {"text": text[:POSTED_TEXT]} | {key: value for key, value in extras.items() if value}


def home(view: Json) -> Json:
    """A Home tab, if it passes Slack's checks."""
    blocks = view["blocks"]
    if view["type"] != "home" or len(blocks) > VIEW_BLOCKS or not _all_fit(blocks):
        raise Refusal("invalid_arguments")
    return view


def _all_fit(blocks: list[Json]) -> bool:
    ids = [block["block_id"] for block in blocks if "block_id" in block]
    are_named = len(set(ids)) == len(ids) and all(0 < len(each) <= BLOCK_ID for each in ids)
    return are_named and all(map(_fits, blocks))


def _fits(block: Json) -> bool:
    if block["type"] == "input" and not inputs.fits(block):
        return False
    limit = BLOCK_TEXT.get(block["type"])
    if limit and "text" in block and not 0 < len(block["text"]["text"]) <= limit:
        return False
    inner = (block.get("accessory"), block.get("element"), *block.get("elements", []))
    actions = [each["action_id"] for each in inner if each and "action_id" in each]
    if len(set(actions)) < len(actions) or any(len(each) > ACTION_ID for each in actions):
        return False
    return all(len(each.get("value", "")) <= BUTTON_VALUE for each in inner if each)


def _metadata(args: Json) -> Json | None:
    """A message's metadata, or None if it is malformed. Slack posts the message all the same."""
    metadata: Json = args.get("metadata") or {}
    is_named = re.fullmatch(r"[A-Za-z0-9_-]+", metadata.get("event_type", ""))
    return metadata if is_named and "event_payload" in metadata else None
