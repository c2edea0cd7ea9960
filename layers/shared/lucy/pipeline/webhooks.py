"""A webhook's secret, the three ways in which a sender proves that it has it, and its body."""

import base64
import hashlib
import hmac
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

MOST_BYTES = 256 * 1024
MOST_SKEW_SECONDS = 300
_PREFIX = "whsec_"


@dataclass(frozen=True)
class Proven:
    """A request from someone who has the secret."""

    name: str
    """The same for each delivery of one event."""
    is_named_by_its_sender: bool = True
    """If not, the same body may well come again later as another event."""


def secret_of(signing_secret: str, owner: str, trigger: str, name: str) -> str:
    """It is worked out and never stored, so no table or export has it. A new owner gets another."""
    digest = hmac.digest(
        signing_secret.encode(), f"hook/{owner}/{trigger}/{name}".encode(), "sha256"
    )
    return _PREFIX + base64.b64encode(digest).decode()


def prove(headers: Mapping[str, str], body: bytes, secret: str, now: float) -> Proven | None:
    if "webhook-signature" in headers:
        return _by_the_standard(headers, body, secret, now)
    if signature := headers.get("x-hub-signature-256"):
        # GitHub does not sign its delivery's id, so a copy could come under any other.
        wanted = f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"
        return Proven(_digest(body)) if _is_equal(signature, wanted) else None
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not _is_equal(token.strip(), secret):
        return None
    key = headers.get("idempotency-key")
    return Proven(_digest(_bytes(key))) if key else Proven(_digest(body), False)


def _by_the_standard(
    headers: Mapping[str, str], body: bytes, secret: str, now: float
) -> Proven | None:
    name, stamp = headers.get("webhook-id", ""), headers.get("webhook-timestamp", "")
    is_a_time = stamp.isascii() and stamp.isdigit() and len(stamp) <= 12
    if not (name and is_a_time and abs(now - int(stamp)) <= MOST_SKEW_SECONDS):
        return None
    key = base64.b64decode(secret.removeprefix(_PREFIX))
    digest = hmac.digest(key, _bytes(f"{name}.{stamp}.") + body, "sha256")
    wanted = f"v1,{base64.b64encode(digest).decode()}"
    is_signed = any(_is_equal(each, wanted) for each in headers["webhook-signature"].split())
    return Proven(_digest(_bytes(name))) if is_signed else None


def content_of(headers: Mapping[str, str], body: bytes) -> tuple[str, Any]:
    """The body as text for the model, and as values for a filter. GitHub's event is put first."""
    text = body.decode("utf-8-sig", errors="replace")
    is_a_form = headers.get("content-type", "").startswith("application/x-www-form-urlencoded")
    # curl calls whatever it is given a form, so JSON is tried first.
    if (values := _json(text)) is None and is_a_form and "=" in text:
        form = dict(parse_qsl(text, keep_blank_values=True))
        values = _json(form.get("payload", "")) or form
    if isinstance(values, dict) and "x-github-event" in headers:
        values = {"github_event": headers["x-github-event"]} | values
    return text if values is None else _compact(values), values


def fitted(text: str, values: Any, most: int) -> str:
    """JSON that is too long loses the ends of its lists first, so that later fields stay."""
    for members in (20, 5, 1):
        if len(text) > most and isinstance(values, dict | list):
            text = _compact(_shortened(values, members))
    return text


def _shortened(values: Any, most: int) -> Any:
    if isinstance(values, dict):
        return {name: _shortened(value, most) for name, value in values.items()}
    if not isinstance(values, list):
        return values
    rest = [f"[{len(values) - most} more are left out]"] if len(values) > most else []
    return [*(_shortened(each, most) for each in values[:most]), *rest]


def _compact(values: Any) -> str:
    return _bytes(json.dumps(values, ensure_ascii=False, separators=(",", ":"))).decode()


def _json(text: str) -> Any:
    """None for what is not JSON, or nests too deeply to be walked."""
    try:
        values = json.loads(text)
    except (ValueError, RecursionError):
        return None
    level = [values]
    for _ in range(64):
        inner = (
            each.values() if isinstance(each, dict) else each
            for each in level
            if isinstance(each, dict | list)
        )
        if not (level := [value for values_ in inner for value in values_]):
            return values
    return None


def _is_equal(given: str, wanted: str) -> bool:
    return hmac.compare_digest(_bytes(given), wanted.encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")
