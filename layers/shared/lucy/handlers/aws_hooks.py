"""What a function's AWS clients do beyond botocore's defaults."""

import os
import re
from collections.abc import Iterator
from typing import Any

from lucy.clock import Clock
from lucy.conversation import Json
from lucy.line import REUSE_SECONDS
from lucy.telemetry import LOGGABLE
from lucy.text.quotes import QUOTE_CHARACTERS, QUOTED, unquoted

MOST_CHARACTERS = 600
_CREDENTIALS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")


def renew_connections(client: Any, clock: Clock) -> None:
    """Have the client drop its connections before any can be stale. A dead one costs a time-out."""
    since = clock.now()

    def before_sending(**_: object) -> None:
        nonlocal since
        if clock.now() - since >= REUSE_SECONDS:
            since = clock.now()
            client.close()  # It only empties the pool: calls in flight go on.

    client.meta.events.register("before-send", before_sending)


def explain_errors(client: Any) -> None:
    """Give each of the client's errors a form of AWS's own message that may be logged."""

    def note(params: Json, context: Json, **_: object) -> None:
        context["sent"] = params

    def explain(parsed: Json, context: Json, **_: object) -> None:
        if message := parsed.get("Error", {}).get("Message"):
            parsed[LOGGABLE] = _without_values(message[:MOST_CHARACTERS], context["sent"])

    client.meta.events.register("before-parameter-build", note)
    client.meta.events.register("after-call", explain)


def _without_values(message: str, request: Json) -> str:
    """AWS may quote any value of a request, or what signed it. The stack's own names may stay."""
    names = {value for name, value in os.environ.items() if name.startswith("LUCY_")}
    values = {*_values(request), *(os.environ.get(name, "") for name in _CREDENTIALS)} - names
    message = unquoted(message, "\n".join(values))
    for short in (value for value in values if 2 < len(value) < QUOTE_CHARACTERS):
        message = re.sub(rf"(?<!\w){re.escape(short)}(?!\w)", QUOTED, message)
    return message


def _values(part: Any) -> Iterator[str]:
    if isinstance(part, dict | list):
        for each in part.values() if isinstance(part, dict) else part:
            yield from _values(each)
    elif isinstance(part, bytes):
        yield part.decode(errors="ignore")
    elif isinstance(part, str):
        yield part
