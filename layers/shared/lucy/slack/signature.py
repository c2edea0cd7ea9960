"""Slack's request signature. The SDK's verifier would put the whole SDK on every cold start."""

import hashlib
import hmac
from collections.abc import Mapping

MOST_SKEW_SECONDS = 300


def is_signed(body: bytes, headers: Mapping[str, str], secret: str, now: float) -> bool:
    stamp = headers.get("x-slack-request-timestamp", "")
    if not (stamp.isascii() and stamp.isdigit() and len(stamp) <= 12):
        return False
    digest = hmac.new(secret.encode(), b"v0:%b:%b" % (stamp.encode(), body), hashlib.sha256)
    given = headers.get("x-slack-signature", "").encode(errors="replace")
    is_right = hmac.compare_digest(given, f"v0={digest.hexdigest()}".encode())
    return is_right and abs(now - int(stamp)) <= MOST_SKEW_SECONDS
