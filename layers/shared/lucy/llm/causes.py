"""A provider's reason for a refusal, made fit for a log."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

from lucy.llm.model import ModelFailed, ModelRequest
from lucy.pipeline.secrets import mask

MOST_CHARACTERS = 600
QUOTE_CHARACTERS = 16
"""Text this long that is also in the conversation counts as a quotation, and is not logged."""

# The fields of an error that are read. Others, such as OpenRouter's `flagged_input`, quote people.
_REASONS = ("message", "msg", "error", "detail", "metadata", "raw", "loc")


def cause_of(failure: ModelFailed, request: ModelRequest, secrets: Collection[str]) -> str:
    """The provider's reason, however deep it is nested, without secrets or anybody's words."""
    reasons = list(_reasons(failure.body, depth=10))
    if failure.is_mid_answer:  # A parser's error goes on to quote what the model wrote.
        reasons = [each.partition(":")[0] for each in reasons]
    reason = " ".join(dict.fromkeys(reasons))  # Each reason once, in order.
    masked = mask(reason[: 20 * MOST_CHARACTERS], secrets)[:MOST_CHARACTERS]
    return " ".join(_unquoted(masked, _conversation(request)).split())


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


def _unquoted(text: str, conversation: str) -> str:
    quoted: set[int] = set()
    for at in range(len(text) - QUOTE_CHARACTERS + 1):
        if text[at : at + QUOTE_CHARACTERS] in conversation:
            quoted.update(range(at, at + QUOTE_CHARACTERS))
    stretches = groupby(range(len(text)), lambda at: at in quoted)
    return "".join(
        "[quoted]" if is_quoted else "".join(text[at] for at in places)
        for is_quoted, places in stretches
    )
