"""The blocks of the Home tab."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lucy.conversation import Json
from lucy.slack.blocks import button, header, plain_text, section

PAGE_ROWS = 25
"""The rows on a page. Three lists of this many, with headings, fit a view's hundred blocks."""


@dataclass(frozen=True)
class Row:
    text: str
    choices: dict[str, str]
    """Each label, and the value that comes back when it is chosen."""


def listing(title: str, rows: Sequence[Row], page: int, if_none: str) -> list[Json]:
    pages = max(1, math.ceil(len(rows) / PAGE_ROWS))
    page %= pages
    shown = rows[page * PAGE_ROWS : (page + 1) * PAGE_ROWS]
    more = Row(f"Page {page + 1} of {pages}", {"Next": f"page {page + 1}"})
    lines = [*shown, more] if pages > 1 else shown or [Row(if_none, {})]
    return [header(title), *map(_row, lines)]


def chooser(text: str, choices: dict[str, str], chosen: str) -> Json:
    options = _options(choices)
    initial = next(option for option in options if option["text"]["text"] == chosen)
    menu = {"type": "static_select", "action_id": "home", "options": options}
    return _row(Row(text, {})) | {"accessory": menu | {"initial_option": initial}}


def control(mrkdwn: str, label: str, value: str) -> Json:
    return section(mrkdwn) | {"accessory": button(label, "home", value)}


def picker(mrkdwn: str, of: Literal["channel", "person"], name: str) -> Json:
    """A menu that Slack fills. What is picked comes back after `name`."""
    menu: Json = {"type": "users_select", "placeholder": plain_text(f"Choose a {of}")}
    if of == "channel":
        menu |= {"type": "conversations_select", "filter": {"include": ["public", "private"]}}
    return section(mrkdwn) | {"accessory": menu | {"action_id": name}}


def text_box(label: str, name: str, text: str, most: int) -> Json:
    """What is typed comes back after `name`, on Enter."""
    box = {"type": "plain_text_input", "action_id": name, "max_length": most}
    box |= {"initial_value": text} if text else {}
    return {"type": "input", "label": plain_text(label), "element": box, "dispatch_action": True}


def _row(row: Row) -> Json:
    # Plain text, so that nothing stored can become a link or a mention.
    block: Json = {"type": "section", "text": plain_text(row.text[:2_900])}
    options = _options(row.choices)
    if len(options) == 1:
        block["accessory"] = {"type": "button", "action_id": "home", **options[0]}
    elif options:
        block["accessory"] = {"type": "overflow", "action_id": "home", "options": options}
    return block


def _options(choices: dict[str, str]) -> list[Json]:
    return [{"text": plain_text(label), "value": value} for label, value in choices.items()]
