"""Getting an answer from a tier's model: time limits, retries, corrections and the fallback."""

import json
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from lucy import parallel
from lucy.clock import Clock
from lucy.completion import Completion
from lucy.config import Provider, vendors
from lucy.config.vendors import Dialect
from lucy.conversation import Json
from lucy.line import Line
from lucy.llm.bedrock import Bedrock
from lucy.llm.chat import ChatCompletions
from lucy.llm.endpoint import Endpoint
from lucy.llm.model import CALL_SECONDS, Model, ModelFailed, ModelRequest
from lucy.llm.replay import replayed
from lucy.llm.responses import Responses
from lucy.pipeline.faults import REJECTED, TIMED_OUT, UNAVAILABLE
from lucy.pipeline.secrets import mask
from lucy.telemetry import count, logger
from lucy.text.quotes import unquoted

ATTEMPTS_BEFORE_FALLBACK = 3
LONGEST_PAUSE_SECONDS = 120
MOST_CHARACTERS = 600

# The fields of an error that are read. Others, such as OpenRouter's `flagged_input`, quote people.
_REASONS = ("message", "msg", "error", "detail", "metadata", "raw", "loc")

Attempt = Callable[[ModelRequest], Completion]
Gate = Callable[[str, ModelRequest, Attempt], Completion]
"""Makes each attempt, given its model. It may change the request, or refuse by raising."""


def _open(_model: str, request: ModelRequest, attempt: Attempt) -> Completion:
    return attempt(request)


class Models:
    def __init__(
        self, provider: Provider, clock: Clock, secrets: Collection[str], aws: Callable[[str], Any]
    ) -> None:
        """`aws` returns the client for an AWS service. Only Bedrock needs it."""
        self._provider, self._clock, self._secrets = provider, clock, secrets
        self._api = _adapter(provider, clock, aws)
        self._learned: dict[str, Dialect] = {}

    def complete(self, request: ModelRequest, deadline: float, gate: Gate = _open) -> Completion:
        """Retry passing faults, then try the tier's fallback, then raise `ModelFailed`.

        A time-out keeps a person waiting, so a request gets two at most.
        """
        first = self._provider.models[request.tier]
        fallback = self._provider.fallbacks[request.tier]
        if fallback == first:
            return self._persist(first, request, deadline, gate, time_outs=2)
        try:
            # A third of the time is kept back, so that a hanging model leaves room for the other.
            briefly = replace(request, attempts=min(request.attempts, ATTEMPTS_BEFORE_FALLBACK))
            sooner = deadline - (deadline - self._clock.now()) / 3
            return self._persist(first, briefly, sooner, gate, time_outs=1)
        except ModelFailed as failure:
            if failure.usage or not failure.fault.spares_other_models:
                raise
        logger.warning("Falling back", model=first, fallback=fallback)
        count("ModelFallbacks")
        return self._persist(fallback, request, deadline, gate, time_outs=1)

    def _persist(
        self, model: str, request: ModelRequest, deadline: float, gate: Gate, time_outs: int
    ) -> Completion:
        attempt = 0
        while True:
            attempt += 1
            try:
                return gate(model, request, partial(self._negotiate, model, deadline=deadline))
            except ModelFailed as failure:
                if failure.fault is TIMED_OUT:
                    time_outs -= 1
                pause = max(failure.retry_after, 2 ** (attempt - 1))
                has_time = pause <= min(LONGEST_PAUSE_SECONDS, deadline - self._clock.now() - 1)
                has_tries = attempt < request.attempts and time_outs > 0
                if not (failure.fault.is_passing and has_tries and has_time):
                    raise
            (request.pause or self._clock.sleep)(pause)

    def _negotiate(self, model: str, request: ModelRequest, deadline: float) -> Completion:
        """Make one attempt, resending it for as long as each refusal names something to correct."""
        provider, writer = self._provider, f"{self._provider.api} {model}"
        known = self._learned.get(model) or vendors.dialect_of(provider.vendor, provider.api, model)
        dialect, afresh = known, False
        parts, prefix = replayed(request, writer)
        body = self._api.body(model, request, parts, dialect)
        while True:
            try:
                completion = self._call(model, body, request, deadline)
                break
            except ModelFailed as failure:
                self._log(failure, model, request)
                # llama.cpp answers 500 when a chat template refuses.
                if failure.usage or not (failure.fault is REJECTED or failure.code == 500):
                    raise
                refused, refusal = body, str(failure.body)
                dialect = vendors.corrected(
                    dialect, refusal, asked_for_no_reasoning=request.is_side_call
                )
                body = self._api.body(model, request, parts, dialect)
                if body == refused and vendors.blames_reasoning(refusal):
                    afresh = True
                    parts, prefix = replayed(request, writer, afresh=True)
                    body = self._api.body(model, request, parts, dialect)
                # Forget a correction that did not help: the refusal may have quoted a person.
                self._learned[model] = known if body == refused else dialect
                if body == refused:
                    raise
        if reasoning := completion.reasoning:
            reasoning = replace(reasoning, writer=writer, prefix=prefix, voids_earlier=afresh)
        return replace(completion, reasoning=reasoning)

    def _call(self, model: str, body: Json, request: ModelRequest, deadline: float) -> Completion:
        """Stream on another thread, so that this one can enforce time limits and notice a stop."""
        seconds = min(deadline - self._clock.now(), CALL_SECONDS)
        if seconds <= 0:
            raise ModelFailed(TIMED_OUT, body="No time was left.")
        line, end = Line(), time.monotonic() + seconds
        silence = self._provider.silence_seconds
        answer = parallel.start(self._stream, model, body, line)
        try:
            while (left := min(end, line.last_heard + silence) - time.monotonic()) > 0:
                with suppress(TimeoutError):
                    return request.wait(answer, left)
        finally:
            line.hang_up()
        is_late = time.monotonic() >= end
        why = f"Not finished in {seconds:.0f} s." if is_late else f"Silent for {silence} s."
        raise ModelFailed(TIMED_OUT, body=why)

    def _stream(self, model: str, body: Json, line: Line) -> Completion:
        try:
            with closing(self._api.events(body, line)) as events:
                return self._api.completion(model, line.heard(events))
        except ModelFailed as failure:
            failure.is_mid_answer = line.has_heard
            raise
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            why = f"The answer is not in the API's form ({type(error).__name__})."
            raise ModelFailed(UNAVAILABLE, body=why) from None

    def _log(self, failure: ModelFailed, model: str, request: ModelRequest) -> None:
        failure.model, failure.cause = model, cause_of(failure, request, self._secrets)
        facts = {"fault": failure.fault.name, "status": failure.code, "cause": failure.cause}
        logger.warning("Model fault", model=model, extra=facts)


def _adapter(provider: Provider, clock: Clock, aws: Callable[[str], Any]) -> Model:
    if provider.api == "bedrock":
        return Bedrock(aws)
    endpoint = Endpoint(provider, clock)
    return Responses(endpoint) if provider.api == "responses" else ChatCompletions(endpoint)


def cause_of(failure: ModelFailed, request: ModelRequest, secrets: Collection[str]) -> str:
    """The provider's reason, however deep it is nested, without secrets or anybody's words."""
    reasons = list(_reasons(failure.body, depth=10))
    if failure.is_mid_answer:  # A parser's error goes on to quote what the model wrote.
        reasons = [each.partition(":")[0] for each in reasons]
    reason = " ".join(dict.fromkeys(reasons))  # Each reason once, in order.
    masked = mask(reason[: 20 * MOST_CHARACTERS], secrets)[:MOST_CHARACTERS]
    return " ".join(unquoted(masked, _conversation(request)).split())


def _reasons(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, dict):
        value = [value.get(name) for name in _REASONS]
    if isinstance(value, str):
        yield value
    elif isinstance(value, list) and depth:
        for each in value:
            yield from _reasons(each, depth - 1)


def _conversation(request: ModelRequest) -> str:
    calls = (call for part in request.parts for call in getattr(part, "calls", ()))
    return "\n".join([*(part.text for part in request.parts), *(call.arguments for call in calls)])
