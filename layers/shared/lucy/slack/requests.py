"""What all of Slack's requests share: a signature, and ids and text that must have their shape."""

import hashlib
import hmac
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from lucy.conversation import Json

MOST_SKEW_SECONDS = 300


class Malformed(Exception):
    """The request is signed, but is nothing that Slack would send."""


@contextmanager
def or_malformed() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Malformed from error


def envelope_in(body: bytes) -> Json:
    with or_malformed():
        envelope: Json = json.loads(body)
    return envelope


def as_id(value: str) -> str:
    return _shaped(r"[A-Za-z0-9_-]{1,32}", value)


def as_ts(value: str) -> str:
    return _shaped(r"[0-9]{1,12}\.[0-9]{1,9}", value)


def as_text(value: Any) -> str:
    # JSON can hold half of a surrogate pair, which nothing downstream can encode.
    return str.encode(value, errors="replace").decode()


def _shaped(shape: str, value: str) -> str:
    """The value, if it has the shape of an id. Ids become parts of keys."""
    if not re.fullmatch(shape, value):
        raise ValueError("not an id")
    return value


def is_signed(body: bytes, headers: Mapping[str, str], secret: str, now: float) -> bool:
    """The SDK has a verifier, but it would put the whole SDK on every cold start."""
    stamp = headers.get("x-slack-request-timestamp", "")
    if not (stamp.isascii() and stamp.isdigit() and len(stamp) <= 12):
        return False
    digest = hmac.new(secret.encode(), b"v0:%b:%b" % (stamp.encode(), body), hashlib.sha256)
    given = headers.get("x-slack-signature", "").encode(errors="replace")
    is_right = hmac.compare_digest(given, f"v0={digest.hexdigest()}".encode())
    return is_right and abs(now - int(stamp)) <= MOST_SKEW_SECONDS
