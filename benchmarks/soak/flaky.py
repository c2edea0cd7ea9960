"""Slack and DynamoDB on a bad day."""

import time

from werkzeug.wrappers import Request, Response

from benchmarks.soak.faults import Faults
from lucy.local.aws import AwsServer
from lucy.local.serving import json_response
from lucy.local.slack import Workspace
from lucy.local.slack.records import Json

OUTAGE_SECONDS = 2
"""Long enough to use up the SDK's own retries, which hide a single throttled call."""


class FlakySlack(Workspace):
    def __init__(self, faults: Faults, outage_seconds: int) -> None:
        super().__init__()
        self._faults, self._outage_seconds, self._down_until = faults, outage_seconds, 0.0

    def call(self, method: str, args: Json) -> Json:
        if time.monotonic() >= self._down_until and self._faults.strikes("Slack outages"):
            self._down_until = time.monotonic() + self._outage_seconds
        if time.monotonic() < self._down_until:
            raise ConnectionError
        if self._faults.strikes("Slack calls throttled"):
            return {"ok": False, "error": "ratelimited", "retry_after": 1}
        if self._faults.strikes("Slack requests dropped"):
            raise ConnectionError
        result = super().call(method, args)
        if self._faults.strikes("Slack replies dropped"):
            raise ConnectionError
        return result


class FlakyAws(AwsServer):
    def __init__(self, faults: Faults) -> None:
        self._faults, self._down_until = faults, 0.0
        super().__init__()

    def _answer(self, request: Request) -> Response:
        if request.headers.get("x-amz-target", "").startswith("DynamoDB") and self._is_throttled():
            request.get_data()
            return json_response({"__type": "ThrottlingException", "message": "Slow down."}, 400)
        return super()._answer(request)

    def _is_throttled(self) -> bool:
        if self._faults.strikes("DynamoDB outages"):
            self._down_until = time.monotonic() + OUTAGE_SECONDS
        is_down = time.monotonic() < self._down_until
        return is_down or self._faults.strikes("DynamoDB calls throttled")
