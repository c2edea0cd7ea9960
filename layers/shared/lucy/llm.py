"""Chat completions from any OpenAI-compatible endpoint, inside a deadline."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import openai
from pydantic import BaseModel, ValidationError

from lucy import parallel
from lucy.clock import Clock
from lucy.completion import Completion, Usage
from lucy.config import Provider
from lucy.conversation import Json
from lucy.pipeline.faults import REJECTED, TIMED_OUT, UNAVAILABLE, Fault, classify_error
from lucy.telemetry import logger

ATTEMPTS = 3
CALL_SECONDS = 240
LONGEST_PAUSE_SECONDS = 60


class ModelFailed(Exception):
    def __init__(self, fault: Fault, status: int = 0, retry_after: float = 0) -> None:
        super().__init__(fault.name)
        self.fault, self.code, self.retry_after = fault, status, retry_after


@dataclass(frozen=True)
class Request:
    tier: str
    messages: Sequence[Json]
    max_tokens: int


class Model:
    def __init__(self, provider: Provider, clock: Clock) -> None:
        self._provider, self._clock = provider, clock
        # The SDK's own retries and its ten-minute timeout could outlive the function.
        self._client = openai.OpenAI(base_url=provider.url, api_key=provider.key, max_retries=0)

    def complete(self, request: Request, deadline: float) -> Completion:
        """Ride out passing faults, then try the tier's fallback, then raise `ModelFailed`."""
        first = self._provider.models[request.tier]
        fallback = self._provider.fallbacks[request.tier]
        if fallback == first:
            return self._persist(first, request, deadline)
        try:
            # A third of the time is kept back, so that a hanging model leaves room for the other.
            return self._persist(first, request, deadline - (deadline - self._clock.now()) / 3)
        except ModelFailed as failure:
            if not failure.fault.spares_other_models:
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
                if not (fault.is_passing and attempt < ATTEMPTS and has_time):
                    raise
            self._clock.sleep(pause)

    def _attempt(self, model: str, request: Request, seconds: float) -> Completion:
        seconds = min(seconds, CALL_SECONDS)
        if seconds <= 0:
            raise ModelFailed(TIMED_OUT)
        # The SDK's timeout starts afresh with each byte, and OpenRouter sends blanks meanwhile.
        call = parallel.start(self._post, self._body(model, request), seconds)
        try:
            return _completion(call.result(seconds), model)
        except (TimeoutError, openai.APITimeoutError):
            raise ModelFailed(TIMED_OUT) from None
        except openai.APIStatusError as error:
            fault = classify_error(error.status_code, error.response.text)
            pause = error.response.headers.get("retry-after", "")
            raise ModelFailed(
                fault, error.status_code, int(pause) if pause.isdecimal() else 0
            ) from None
        except (openai.APIError, json.JSONDecodeError, ValidationError):
            raise ModelFailed(UNAVAILABLE) from None

    def _body(self, model: str, request: Request) -> Json:
        return {
            "model": model,
            "messages": request.messages,
            "max_completion_tokens": request.max_tokens,
        }

    def _post(self, body: Json, seconds: float) -> object:
        # The typed method would hide an error inside a 200, and walks the whole history in Python.
        options: Any = {"timeout": seconds}
        return self._client.post("/chat/completions", body=body, cast_to=object, options=options)


class _Message(BaseModel):
    content: str | list[Json] | None = None
    refusal: str | None = None
    reasoning_details: list[Json] | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None
    error: Json | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: Json | None = None
    cost: float | None = None


class _Response(BaseModel):
    choices: list[_Choice] | None = None
    model: str | None = None
    usage: _Usage | None = None
    error: Json | str | None = None


def _completion(body: object, asked: str) -> Completion:
    response = _Response.model_validate(body)
    choice = response.choices[0] if response.choices else None
    if response.error or choice is None or choice.error or choice.finish_reason == "error":
        raise _failure_inside_200(response.error or (choice and choice.error) or {})
    if choice.finish_reason == "content_filter":
        raise ModelFailed(REJECTED)
    content = choice.message.content or choice.message.refusal or ""
    if isinstance(content, list):
        content = "".join(str(part.get("text")) for part in content if part.get("type") == "text")
    usage = response.usage or _Usage()
    return Completion(
        text=content,
        model=response.model or asked,
        usage=Usage(
            input_tokens=usage.prompt_tokens or 0,
            output_tokens=usage.completion_tokens or 0,
            cached_tokens=(usage.prompt_tokens_details or {}).get("cached_tokens") or 0,
            dollars=usage.cost,
        ),
        reasoning_details=tuple(choice.message.reasoning_details or ()),
        is_cut_short=choice.finish_reason == "length",
    )


def _failure_inside_200(error: Json | str) -> ModelFailed:
    code = str(error.get("code")) if isinstance(error, dict) else ""
    status = int(code) if code.isdecimal() else 502
    return ModelFailed(classify_error(status, str(error)), status)
