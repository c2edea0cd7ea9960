"""A scripted model behind all three APIs. It refuses whatever a real provider would."""

import itertools
import json
import re
from copy import deepcopy
from dataclasses import dataclass, field

from werkzeug.wrappers import Response

from lucy.local.serving import LoopbackServer
from world.apis import bedrock, chat, responses
from world.providers import Claude, Malformed, check

UTILITY, UTILITY_ON_BEDROCK = "test/utility", "test.utility"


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
        return [
            tool["function"]["name"] for tool in self.body.get("tools", []) if "function" in tool
        ]

    @property
    def sent(self):
        """The body as it came. `body` has it in the form of chat completions, whatever the API."""
        return json.loads(self.raw)

    @property
    def instructions(self):
        """The system prompt, and the guidance that opens later messages."""
        blocks = re.findall(r"<lucy-guidance>\n(.*?)\n</lucy-guidance>", self.text(), re.DOTALL)
        return "\n".join([self.text("system"), *blocks])

    @property
    def latest(self):
        """All that came with the last request: guidance, context and the words."""
        last = max(at for at, m in enumerate(self.messages) if m["role"] != "user")
        return "\n".join(message["content"] for message in self.messages[last + 1 :])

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
    tokens: int = 100
    """How many it claims to have written."""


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


def in_turn(*answers):
    """A script that gives these answers one by one, and the last from then on."""
    remaining = itertools.chain(answers, itertools.repeat(answers[-1]))
    return lambda _: next(remaining)


class ScriptedModel(LoopbackServer):
    """`provider` adds its own reasoning to each answer, and holds later requests to its rules."""

    def __init__(self, wire):
        self._wire = wire
        self.script = lambda _: "Noted."
        self.utility = lambda _: "{}"
        self.provider = Claude()
        self.asked = []
        self.asked_utility = []
        self.malformed = []
        """Why each request was refused that no provider should be sent. It fails the test."""
        self.refusals = []
        """The same for what only `provider` refuses, and she may learn from."""
        super().__init__(self._receive)

    def _receive(self, request):
        api = (
            bedrock
            if "/model/" in request.path
            else responses
            if "/responses" in request.path
            else chat
        )
        raw = request.get_data()
        headers = {name.lower(): value for name, value in request.headers}
        try:
            asked = Asked(api.heard(json.loads(raw), request.path), headers, raw)
            check(asked)
        except Malformed as error:
            self.malformed.append(str(error))
            return api.refused(Fault(400, str(error)))
        try:
            return self._wire.carry("model", lambda: self._answer(asked, api))
        except ConnectionError:
            return Response(status=503)

    def _answer(self, asked, api):
        if refusal := self.provider.refusal(asked):
            (self.refusals if self.provider.teaches else self.malformed).append(refusal)
            return api.refused(Fault(400, refusal))
        is_utility = asked.model in (UTILITY, UTILITY_ON_BEDROCK)
        (self.asked_utility if is_utility else self.asked).append(asked)
        answer = (self.utility if is_utility else self.script)(asked)
        if isinstance(answer, Response):
            return answer
        if isinstance(answer, Fault):
            return api.refused(answer)
        answer = Answer(answer) if isinstance(answer, str) else answer
        message = deepcopy({"role": "assistant", "content": answer.text, **answer.extra})
        self.provider.amend(asked, message)
        return api.told(asked, message, answer)
