"""Bringing what an earlier release stored up to date as it is read. Nothing is rewritten.

To change a stored shape, raise `FORMAT` and add a step here for the class that changed. An update
keeps an item's `format`, so a step must leave alone what is in the new shape already.
"""

import json
from collections.abc import Callable, Mapping

from lucy.conversation import Json, Message
from lucy.store.table import FORMAT


def _make_reasoning_opaque(completion: Json) -> Json:
    """Format 1 has no hash of the input, so Claude's reasoning from then is never sent again."""
    if not (details := completion.pop("reasoning_details", None)):
        return completion
    reasoning = {
        "value": {"reasoning_details": details},
        "is_bound": any(str(each.get("format")).startswith("anthropic") for each in details),
        "writer": f"chat {completion['model']}",
    }
    return completion | {"reasoning": reasoning}


STEPS: Mapping[int, Mapping[str, Callable[[Json], Json]]] = {
    2: {"Completion": _make_reasoning_opaque},
}
"""By the format that they lead to, and by class."""


def upgraded(kind: str, fields: Json, written_in: int) -> Json:
    """The fields of a log record or a `Message`, and of any message inside, as of today."""
    for version in range(written_in + 1, FORMAT + 1):
        steps = STEPS[version]
        if "message" in fields and "Message" in steps:
            fields = fields | {"message": steps["Message"](fields["message"])}
        if kind in steps:
            fields = steps[kind](fields)
    return fields


def message_in(item: Json, attribute: str = "message") -> Message:
    return Message.parse(upgraded("Message", json.loads(item[attribute]), int(item["format"])))
