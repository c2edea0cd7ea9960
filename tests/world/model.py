"""A scripted chat-completions server."""

import itertools
import json
from dataclasses import dataclass, field

from werkzeug.wrappers import Response

from lucy.local.serving import LoopbackServer

UTILITY = "test/utility"


@dataclass
class Asked:
    body: dict
    headers: dict

    @property
    def model(self):
        return self.body["model"]

    @property
    def messages(self):
        return self.body["messages"]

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
        super().__init__(self._receive)

    def _receive(self, request):
        asked = Asked(json.loads(request.get_data()), {k.lower(): v for k, v in request.headers})
        try:
            return self._wire.carry("model", lambda: self._answer(asked))
        except ConnectionError:
            return Response(status=503)

    def _answer(self, asked):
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
