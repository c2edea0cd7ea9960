"""Bringing what an earlier release stored up to date as it is read. Nothing is rewritten.

To change a stored shape, raise `FORMAT` and add a step here under the record's class, or under
"Message" for any type of message. An update keeps an item's `format`, so a step for messages must
leave alone one that is in the new shape already.
"""

import json
from collections.abc import Callable, Mapping

from lucy.conversation import Json, Message, parse_message
from lucy.provenance import OTHERS, hashes_in
from lucy.store.changes import FORMAT
from lucy.store.kinds import Kind, within_of
from lucy.store.table import DAY

WINDOWS = Kind(
    "thread",
    "Hashes of recent writes, by which 0.1.0 knew a repeat",
    lambda item, person: within_of(item).rpartition("/")[0] in person.dms,
    DAY,
    prefix="write#",
)


def _make_reasoning_opaque(completion: Json) -> Json:
    """Wrap the reasoning. Format 1 has no hash of its input, so Claude's is never sent again."""
    if not (details := completion.pop("reasoning_details", None)):
        return completion
    reasoning = {
        "value": {"reasoning_details": details},
        "is_bound": any(str(each.get("format")).startswith("anthropic") for each in details),
        "writer": f"chat {completion['model']}",
    }
    return completion | {"reasoning": reasoning}


def _tell_requests_apart(message: Json) -> Json:
    if message["kind"] not in ("request", "canned"):
        return message
    if message["observation"]:
        return message | {"kind": "result", "output": message["observation"]}
    return message | {"kind": "run" if message["schedule"] else "words"}


def _type_the_access(record: Json) -> Json:
    """Replace `reach`, a list such as ["channel", "workspace", "mcp:hr", "era:0", "cited:C1"]."""
    reach = record.pop("reach")

    def marked(mark: str) -> list[str]:
        return [each.removeprefix(mark) for each in reach if each.startswith(mark)]

    scope = next((each for each in ("workspace", "channel") if each in reach), "thread")
    era = max(map(int, marked("era:")), default=0)
    access = {"scope": scope, "servers": marked("mcp:"), "cited": marked("cited:"), "era": era}
    return record | {"access": access}


def _keep_its_urls(run: Json) -> Json:
    """A schedule goes on opening the URLs that it has been opening."""
    return {"provenance": {"origin": OTHERS, "urls": hashes_in(run["text"]), "sources": ()}} | run


STEPS: Mapping[int, Mapping[str, Callable[[Json], Json]]] = {
    2: {"Completion": _make_reasoning_opaque},
    3: {
        "Message": _tell_requests_apart,
        "origin": lambda origin: origin | {"kind": "run"},
        "report": lambda report: report | {"kind": "result"},
        "Opened": _type_the_access,
        "Compacted": _type_the_access,
    },
    4: {
        "Opened": lambda opened: opened | {"may_have_parts": bool(opened["parts"])},
        "origin": _keep_its_urls,
    },
}
"""By the format that they lead to. `origin` is a schedule's message, and `report` is a job's.

What has no provenance needs no step: the default counts it as others' words."""


def upgraded(record: str, fields: Json, written_in: int) -> Json:
    """The fields of a log record in today's format, with the message inside it."""
    if "message" in fields:
        fields = fields | {"message": _stepped(fields["message"], written_in, "Message")}
    return _stepped(fields, written_in, record)


def read_message(fields: Json, written_in: int, place: str = "message") -> Message:
    return parse_message(_stepped(fields, written_in, place, "Message"))


def _stepped(fields: Json, written_in: int, *names: str) -> Json:
    for version in range(written_in + 1, FORMAT + 1):
        for name in names:
            if step := STEPS[version].get(name):
                fields = step(fields)
    return fields


def message_in(item: Json, attribute: str = "message") -> Message:
    return read_message(json.loads(item[attribute]), int(item["format"]), attribute)
