"""A scripted chat-completions server. Like a real one, it refuses a malformed history."""

import itertools
import json
import re
from dataclasses import dataclass, field

from werkzeug.wrappers import Response

from lucy.local.serving import LoopbackServer

UTILITY = "test/utility"


@dataclass
class Asked:
    body: dict
    headers: dict
    raw: bytes = b""

    @property
    def model(self):
        return self.body["model"]

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def results(self):
        return [m["content"] for m in self.messages if m["role"] == "tool"]

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]

    @property
    def is_well_formed(self):
        """Every call has a unique id, JSON arguments and its result straight after it."""
        waiting, seen = [], set()
        for message in self.messages:
            if message["role"] == "tool":
                if not waiting or waiting.pop(0) != message["tool_call_id"]:
                    return False
            elif waiting or not (message["content"] or message.get("tool_calls")):
                return False
            for call in message.get("tool_calls", []):
                json.loads(call["function"]["arguments"])
                if call["id"] in seen or not re.fullmatch(r"[\w-]{1,64}", call["function"]["name"]):
                    return False
                seen.add(call["id"])
                waiting.append(call["id"])
        return not waiting and self.messages[-1]["role"] in ("user", "tool")

    def text(self, *roles):
        """What the model was shown, in the given roles or in all."""
        contents = [m["content"] or "" for m in self.messages if not roles or m["role"] in roles]
        return "\n".join(c if isinstance(c, str) else json.dumps(c) for c in contents)


@dataclass
class Answer:
    text: str | None = None
    finish: str = "stop"
    cost: float | None = 0.001
    extra: dict = field(default_factory=dict)


def calls(*wanted, text=None, **more):
    """An answer that calls tools, each given as a name and its arguments."""
    made = [
        {
            "id": f"call_{number}",  # Repeated from step to step, as some providers do.
            "type": "function",
            "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
        }
        for number, (name, a) in enumerate(wanted)
    ]
    return Answer(text, "tool_calls", extra={"tool_calls": made, **more.pop("extra", {})}, **more)


def use(name, arguments, then="Done."):
    """A script that calls one tool, and answers once it has the result."""
    return lambda asked: then if asked.messages[-1]["role"] == "tool" else calls((name, arguments))


@dataclass
class Fault:
    status: int
    message: str = "it broke"
    retry_after: int | None = None
    inside_200: bool = False

    def response(self):
        body = json.dumps({"error": {"code": self.status, "message": self.message}})
        headers = {"retry-after": str(self.retry_after)} if self.retry_after else {}
        status = 200 if self.inside_200 else self.status
        return Response(body, status, headers, content_type="application/json")


def in_turn(*answers):
    """A script that gives these answers one by one, and the last from then on."""
    remaining = itertools.chain(answers, itertools.repeat(answers[-1]))
    return lambda _: next(remaining)


class ScriptedModel(LoopbackServer):
    def __init__(self, wire):
        self._wire = wire
        self.script = lambda _: "Noted."
        self.utility = lambda _: "{}"
        self.asked = []
        self.asked_utility = []
        self.malformed = []
        super().__init__(self._receive)

    def _receive(self, request):
        raw = request.get_data()
        asked = Asked(json.loads(raw), {k.lower(): v for k, v in request.headers}, raw)
        try:
            return self._wire.carry("model", lambda: self._answer(asked))
        except ConnectionError:
            return Response(status=503)

    def _answer(self, asked):
        if not asked.is_well_formed:
            self.malformed.append(asked)
            return Fault(400, "malformed history").response()
        is_utility = asked.model == UTILITY
        (self.asked_utility if is_utility else self.asked).append(asked)
        answer = (self.utility if is_utility else self.script)(asked)
        if isinstance(answer, Response):
            return answer
        if isinstance(answer, Fault):
            return answer.response()
        answer = Answer(answer) if isinstance(answer, str) else answer
        message = {"role": "assistant", "content": answer.text, **answer.extra}
        usage = {"prompt_tokens": 1000, "completion_tokens": 100, "cost": answer.cost}
        choice = {"message": message, "finish_reason": answer.finish}
        body = {"model": asked.model, "choices": [choice], "usage": usage}
        return Response(json.dumps(body), content_type="application/json")
