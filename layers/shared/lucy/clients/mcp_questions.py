"""The three ways in which a server asks a person something, each read into a `Question`."""

import asyncio
import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from mcp import MCPError, types
from mcp.client import MCPMessage, SendNext

from lucy.config.values import as_url
from lucy.conversation import Json
from lucy.pipeline.questions import BadForm, blanks_of
from lucy.pipeline.secrets import mask_configured
from lucy.question import LIVE_SECONDS, MOST_LIVE_QUESTIONS, Answer, Asks, Prompt, Question, Way

Ask = Callable[[Question], Answer]
"""Shows a question and waits for its answer, for `LIVE_SECONDS` at most."""


@dataclass
class Questions:
    """What one call is asked."""

    server: str
    secrets: Callable[[], Collection[str]]
    ask: Ask | None
    timeout: asyncio.Timeout | None = None
    asked_live: int = 0
    accepted_live: int = 0

    async def pause(self, message: MCPMessage[Any], call_next: SendNext) -> Json:
        """Middleware that ends a call at its question, where the SDK would wait for the answer."""
        result = await call_next(message)
        if result.get("resultType") == "input_required" and result.get("inputRequests"):
            requests = result["inputRequests"].items()
            if all(each.get("method") == "elicitation/create" for _, each in requests):
                asked = {key: each.get("params") or {} for key, each in requests}
                raise Asks(self._question("resume", asked, result.get("requestState")))
        return result

    def in_error(self, error: MCPError) -> Question | None:
        """The pages that a server wants visited before it takes the call."""
        if error.code != types.URL_ELICITATION_REQUIRED or not isinstance(error.data, dict):
            return None
        pages = error.data.get("elicitations")
        if not (isinstance(pages, list) and pages):
            return None
        return self._question("retry", {str(at): each for at, each in enumerate(pages)})

    async def answer_live(self, context: object, params: Any) -> types.ElicitResult:
        self.asked_live += 1
        if self.ask is None or self.timeout is None or self.asked_live > MOST_LIVE_QUESTIONS:
            return types.ElicitResult(action="cancel")
        try:
            asked = params.model_dump(mode="json", by_alias=True, exclude_none=True)
            question = self._question("live", {"": asked})
        except BadForm:
            return types.ElicitResult(action="cancel")
        # The server's own time does not run while it waits for a person.
        self.timeout.reschedule((self.timeout.when() or 0) + LIVE_SECONDS)
        answer = await asyncio.to_thread(self.ask, question)
        self.accepted_live += answer.action == "accept"
        return responses(question, answer)[""]

    def _question(self, way: Way, asked: Mapping[str, Any], state: str | None = None) -> Question:
        masked = json.loads(mask_configured(json.dumps(asked), self.secrets()))
        prompts = tuple(_prompt(key, params) for key, params in masked.items())
        blanks_of(prompts)  # Raises now, while that can still be told as the call's outcome.
        return Question(self.server, way, prompts, state)


def responses(question: Question, answer: Answer) -> dict[str, types.ElicitResult]:
    return {
        each.key: types.ElicitResult(action=answer.action, content=answer.contents.get(each.key))
        for each in question.prompts
    }


def _prompt(key: str, params: Any) -> Prompt:
    match params:
        case {"mode": "url", "url": str(url)}:
            return Prompt(key, str(params.get("message", "")), url=_fit_to_link(url))
        case {"requestedSchema": dict(schema)}:
            return Prompt(key, str(params.get("message", "")), schema)
    raise BadForm("it is malformed")


def _fit_to_link(url: str) -> str:
    """Printable ASCII, so that no letter can pass for another, and no bar hide the address."""
    try:
        if re.fullmatch(r"[!-{}~]{1,2000}", url):
            return as_url(url)
    except ValueError:
        pass
    raise BadForm("its link is not a plain https address")
