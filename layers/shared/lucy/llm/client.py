"""Chat completions from any OpenAI-compatible endpoint, inside a deadline."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any

import openai
from pydantic import ValidationError

from lucy import parallel
from lucy.clock import Clock
from lucy.completion import Completion
from lucy.config import Provider
from lucy.conversation import Json
from lucy.llm.response import ModelFailed, read_completion
from lucy.pipeline.faults import REJECTED, TIMED_OUT, UNAVAILABLE, classify_error
from lucy.telemetry import logger

CALL_SECONDS = 240
ATTEMPTS_BEFORE_FALLBACK = 3
LONGEST_PAUSE_SECONDS = 120
_CACHE = {"type": "ephemeral"}
ATTRIBUTION = {"HTTP-Referer": "https://lucy.example", "X-OpenRouter-Title": "Lucy"}

# Endpoints differ in what they take. Once a model's refusal names one of these, it gets the
# field's other form: none, `max_tokens`, or an effort of "none", which tools need at OpenAI.
_QUIRKS = ("prompt_cache_key", "max_completion_tokens", "reasoning_effort")


@dataclass(frozen=True)
class Request:
    tier: str
    messages: Sequence[Json]
    max_tokens: int
    tools: Sequence[Json] = ()
    attempts: int = 5
    """At the last model left. The pauses between them double from one second."""
    session: str = ""
    """Lets the provider keep a conversation with the machine that has it cached."""
    wait: Callable[[Future[object], float], object] = Future.result
    """How to wait for the answer. What it raises, other than a time-out, ends the call."""
    pause: Callable[[float], None] | None = None
    """The same for the pause between attempts."""


class Model:
    def __init__(self, provider: Provider, clock: Clock) -> None:
        self._provider, self._clock = provider, clock
        # The SDK's own retries and its ten-minute timeout could outlive the function.
        self._client = openai.OpenAI(
            base_url=provider.url,
            api_key=provider.key,
            max_retries=0,
            default_headers=ATTRIBUTION if provider.is_openrouter else None,
        )
        self._quirks: set[tuple[str, str]] = set()

    def complete(self, request: Request, deadline: float) -> Completion:
        """Ride out passing faults, then try the tier's fallback, then raise `ModelFailed`."""
        first = self._provider.models[request.tier]
        fallback = self._provider.fallbacks[request.tier]
        if fallback == first:
            return self._persist(first, request, deadline)
        try:
            # A third of the time is kept back, so that a hanging model leaves room for the other.
            briefly = replace(request, attempts=min(request.attempts, ATTEMPTS_BEFORE_FALLBACK))
            return self._persist(first, briefly, deadline - (deadline - self._clock.now()) / 3)
        except ModelFailed as failure:
            if failure.dollars or not failure.fault.spares_other_models:
                raise
        return self._persist(fallback, request, deadline)

    def _persist(self, model: str, request: Request, deadline: float) -> Completion:
        attempt = 0
        while True:
            attempt += 1
            try:
                return self._attempt(model, request, deadline - self._clock.now())
            except ModelFailed as failure:
                fault = failure.fault
                logger.warning("Model fault", model=model, fault=fault.name, status=failure.code)
                pause = max(failure.retry_after, 2 ** (attempt - 1))
                has_time = pause <= min(LONGEST_PAUSE_SECONDS, deadline - self._clock.now() - 1)
                if not (fault.is_passing and attempt < request.attempts and has_time):
                    raise
            (request.pause or self._clock.sleep)(pause)

    def _attempt(self, model: str, request: Request, seconds: float) -> Completion:
        seconds = min(seconds, CALL_SECONDS)
        if seconds <= 0:
            raise ModelFailed(TIMED_OUT)
        # The SDK's timeout starts afresh with each byte, and OpenRouter sends blanks meanwhile.
        call = parallel.start(self._post, self._body(model, request), seconds)
        try:
            return read_completion(request.wait(call, seconds), model)
        except (TimeoutError, openai.APITimeoutError):
            raise ModelFailed(TIMED_OUT) from None
        except openai.APIStatusError as error:
            fault = classify_error(error.status_code, error.response.text)
            if fault is REJECTED and self._learn_quirk(model, error.response.text):
                return self._attempt(model, request, seconds)
            pause = error.response.headers.get("retry-after", "")
            raise ModelFailed(
                fault, error.status_code, int(pause) if pause.isdecimal() else 0
            ) from None
        except (openai.APIError, json.JSONDecodeError, ValidationError):
            raise ModelFailed(UNAVAILABLE) from None

    def _body(self, model: str, request: Request) -> Json:
        quirks = {field for each, field in self._quirks if each == model}
        limit = "max_tokens" if "max_completion_tokens" in quirks else "max_completion_tokens"
        session = "session_id" if self._provider.is_openrouter else "prompt_cache_key"
        body: Json = {
            "model": model,
            limit: request.max_tokens,
            session: "" if session in quirks else request.session,
            "reasoning_effort": "none" if "reasoning_effort" in quirks else "",
            "tools": request.tools,
            "messages": request.messages,
        }
        # Anthropic's models cache only what is marked: the shared prefix, and the thread so far.
        if request.session and (self._provider.is_openrouter or "claude" in model):
            prefix, *rest = request.messages
            marked = {"type": "text", "text": prefix["content"], "cache_control": _CACHE}
            body["messages"] = [prefix | {"content": [marked]}, *rest]
            body["cache_control"] = _CACHE if self._provider.is_openrouter else None
        return {field: value for field, value in body.items() if value}

    def _learn_quirk(self, model: str, refusal: str) -> bool:
        new = {(model, field) for field in _QUIRKS if field in refusal} - self._quirks
        self._quirks |= new
        return bool(new)

    def _post(self, body: Json, seconds: float) -> object:
        # The typed method would hide an error inside a 200, and walks the whole history in Python.
        options: Any = {"timeout": seconds}
        return self._client.post("/chat/completions", body=body, cast_to=object, options=options)
