"""A scripted model: it files the tickets asked for, then echoes every unanswered marker.

It also sets the triggers asked for, and in their runs echoes the markers of the events.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from werkzeug.wrappers import Request, Response

from benchmarks.rig.answers import answer
from benchmarks.soak.faults import Faults
from benchmarks.soak.tracker import FILED
from lucy.local.serving import LoopbackServer, json_response
from lucy.local.slack.records import Json

MAIN, UTILITY = "soak/main", "soak/utility"
USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "cost": 0.0001}
MARKER = re.compile(r"ref\d{5}")
EVENT = re.compile(r"evt\d{5}")
EMOJI, JOB = "ticket", "Name each of these events."
_ASKS_FOR_A_TRIGGER = re.compile(r"set a trigger for each (\w+) in (.+)")
_FILTERS = {"message": {"sender": "bots"}, "reaction": {"emoji": EMOJI}, "webhook": {}}
"""She is a bot herself, so the filter would let her own posts through."""


@dataclass(frozen=True)
class Group:
    """The events of one run."""

    markers: frozenset[str]
    size: int
    """With those that are not shown."""


class EchoModel(LoopbackServer):
    def __init__(self, faults: Faults, while_thinking: Callable[[str], None]) -> None:
        """`while_thinking` is given the marker of the task's request."""
        self._faults, self._while_thinking = faults, while_thinking
        self.task_of: dict[str, str] = {}
        """For each marker, that of the request with which it was last shown."""
        self.groups: set[Group] = set()
        super().__init__(self._answer)

    def _answer(self, request: Request) -> Response:
        body = json.loads(request.get_data())
        if body["model"] == UTILITY:
            return answer(body, {"content": "{}"}, USAGE)
        turn = _unanswered(body["messages"])
        # Only its last line is the person's own. Any before it are context.
        lines = [m["content"].splitlines()[-1] for m in turn if m["role"] == "user"]
        asked = {marker: line for line in lines for marker in MARKER.findall(line)}
        if wanted := _ASKS_FOR_A_TRIGGER.search(lines[-1]):
            return answer(body, _set_trigger(turn, *wanted.groups()), USAGE)
        if group := _group(turn):
            self.groups.add(group)
            asked = dict.fromkeys(sorted(group.markers), "")
        first = next(iter(asked), "")
        self.task_of |= dict.fromkeys(asked, first)
        if self._faults.strikes("model calls failed in passing"):
            return json_response({"error": {"message": "Overloaded."}}, 503)
        if self._faults.strikes("model calls failed for good"):
            return json_response({"error": {"message": "Out of credit."}}, 402)
        if first:
            self._while_thinking(first)
        filed = _filed(turn)
        for marker, line in asked.items():
            if "ticket" in line and title_of(marker) not in filed:
                ticket = {"title": title_of(marker)}
                return answer(body, _calling("tracker__create_ticket", ticket, marker), USAGE)
        return answer(body, {"content": f"That covers {', '.join(asked)}."}, USAGE)


def title_of(marker: str) -> str:
    """Not the marker itself, since her receipt quotes it."""
    return marker.replace("ref", "job")


def _unanswered(messages: list[Json]) -> list[Json]:
    replies = (
        at for at, m in enumerate(messages) if m["role"] == "assistant" and "tool_calls" not in m
    )
    return messages[max(replies, default=0) + 1 :]


def _filed(turn: list[Json]) -> set[str]:
    """Any other call is made again, even one whose outcome is unknown."""
    results = {m["tool_call_id"]: m["content"] for m in turn if m["role"] == "tool"}
    return {
        json.loads(call["function"]["arguments"])["title"]
        for message in turn
        for call in message.get("tool_calls", ())
        if results[call["id"]] == FILED
    }


def _group(turn: list[Json]) -> Group | None:
    """None unless it is a trigger's run. One that failed may still stand before it."""
    runs = [m["content"] for m in turn if m["role"] == "user" and JOB in m["content"]]
    if not runs:
        return None
    markers = frozenset(EVENT.findall(runs[-1]))
    left_out = sum(map(int, re.findall(r"(\d+) more events are left out", runs[-1])))
    return Group(markers, len(markers) + left_out)


def _set_trigger(turn: list[Json], source: str, channel: str) -> Json:
    if turn[-1]["role"] == "tool":
        return {"content": "That is set."}
    trigger = {"source": source, "text": JOB, "channel": channel, **_FILTERS[source]}
    return _calling("set_trigger", trigger, source)


def _calling(tool: str, arguments: Json, name: str) -> Json:
    function = {"name": tool, "arguments": json.dumps(arguments)}
    call = {"id": f"call_{name}", "type": "function", "function": function}
    return {"content": None, "tool_calls": [call]}
