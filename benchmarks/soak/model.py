"""A scripted model: it files the tickets asked for, then echoes every unanswered marker."""

import json
import re
from collections.abc import Callable

from werkzeug.wrappers import Request, Response

from benchmarks.rig.answers import answer
from benchmarks.soak.faults import Faults
from benchmarks.soak.tracker import FILED
from lucy.local.serving import LoopbackServer, json_response
from lucy.local.slack.records import Json

MAIN, UTILITY = "soak/main", "soak/utility"
USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "cost": 0.0001}
MARKER = re.compile(r"ref\d{5}")


class EchoModel(LoopbackServer):
    def __init__(self, faults: Faults, while_thinking: Callable[[str], None]) -> None:
        """`while_thinking` is given the marker of the task's request."""
        self._faults, self._while_thinking = faults, while_thinking
        self.task_of: dict[str, str] = {}
        """For each marker, that of the request with which it was last shown."""
        super().__init__(self._answer)

    def _answer(self, request: Request) -> Response:
        body = json.loads(request.get_data())
        if body["model"] == UTILITY:
            return answer(body, {"content": "{}"}, USAGE)
        turn = _unanswered(body["messages"])
        # Only its last line is the person's own. Any before it are context.
        lines = [m["content"].splitlines()[-1] for m in turn if m["role"] == "user"]
        asked = {marker: line for line in lines for marker in MARKER.findall(line)}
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
                return answer(body, {"content": None, "tool_calls": [_call(marker)]}, USAGE)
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


def _call(marker: str) -> Json:
    arguments = json.dumps({"title": title_of(marker)})
    function = {"name": "tracker__create_ticket", "arguments": arguments}
    return {"id": f"call_{marker}", "type": "function", "function": function}
