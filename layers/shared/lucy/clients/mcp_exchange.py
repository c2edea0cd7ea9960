"""What an MCP server really sent, which the SDK hides or dresses up as errors of its own."""

import json
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

import httpx2
from mcp import types

from lucy.config.servers import Server
from lucy.pipeline.secrets import mask_configured

KEPT_BYTES = 65_536
BAD_REQUEST = (
    types.PARSE_ERROR,
    types.INVALID_REQUEST,
    types.METHOD_NOT_FOUND,
    types.INVALID_PARAMS,
)
_REFUSALS = {
    401: "it does not accept Lucy's credentials",
    403: "Lucy is not permitted to do that",
    429: "there have been too many requests",
}


@dataclass
class _Copied(httpx2.AsyncByteStream):
    """A response's body, whose start is copied as it is read."""

    stream: Any
    copy: bytearray

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self.stream:
            self.copy += chunk[: KEPT_BYTES - len(self.copy)]
            yield chunk

    async def aclose(self) -> None:
        await self.stream.aclose()


@dataclass
class Exchange:
    """What the server last sent. The SDK makes up errors, which look like a server's own."""

    status: int = 0
    retry_after: str = ""
    body: bytearray = field(default_factory=bytearray)
    tokens: set[str] = field(default_factory=set, repr=False)
    """Those that it was sent. A person's own are known nowhere else, so they are masked here."""

    async def sending(self, request: httpx2.Request) -> None:
        self.tokens.add(request.headers.get("authorization", "").rpartition(" ")[2])
        if _awaits_a_result(request):
            self.status, self.body = 0, bytearray()

    async def answered(self, response: httpx2.Response) -> None:
        if _awaits_a_result(response.request):
            self.status = response.status_code
            self.retry_after = response.headers.get("retry-after", "")
            response.stream = _Copied(response.stream, self.body)

    def masked(self, text: str) -> str:
        return mask_configured(text, self.tokens)

    def is_bad_request(self) -> bool:
        """Whether the server itself answered that it could not take the request."""
        text = self.body.decode(errors="replace")
        events = (line.removeprefix("data:") for line in text.splitlines())
        for sent in map(value_of, (text, *events)):
            match sent:
                case {"error": {"code": code}} if code in BAD_REQUEST:
                    return self.status < 300
        return False

    def refusal(self, server: Server) -> str:
        """The message for a 4xx, after which nothing ran. Empty for the rest and a 408 time-out."""
        if not 400 <= self.status < 500 or self.status == 408:
            return ""
        why = f": {_REFUSALS[self.status]}" if self.status in _REFUSALS else ""
        wait = f" It asks to wait {self.retry_after} s." if self.retry_after.isdecimal() else ""
        return f"The {server.name} server refused with HTTP {self.status}{why}.{wait}"

    def failure(self, server: Server) -> str:
        """The message for a server that failed, refused or could not be reached."""
        if self.status >= 500:
            return f"The {server.name} server failed with HTTP {self.status}."
        what = "did not answer as an MCP server" if self.status else "could not be reached"
        return self.refusal(server) or f"The {server.name} server {what}."


def _awaits_a_result(request: httpx2.Request) -> bool:
    """Whether a result is due. A notification, such as a running call's cancellation, gets none."""
    return request.method == "POST" and {"id", "method"} <= json.loads(request.content).keys()


def value_of(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
