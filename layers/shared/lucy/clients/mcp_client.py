"""Talking to an MCP server through the official SDK, which takes a second to import."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import httpx2
from mcp import Client, MCPError, types
from mcp.client import MCPMessage, SendNext
from mcp.client.streamable_http import streamable_http_client

from lucy.config.servers import Server
from lucy.conversation import Json
from lucy.telemetry import log_failure, logger

LIST_SECONDS = 10
MOST_TOOLS = 5_000
KEPT_BYTES = 65_536
_BAD_REQUEST = (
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


class ServerFailed(Exception):
    """The server did not list its tools or carry out the call. The message says why."""


class NoAnswer(Exception):
    """The call was sent and no result came, so it may or may not have run."""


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
class _Exchange:
    """What the server last sent. The SDK makes up errors, which look like a server's own."""

    status: int = 0
    retry_after: str = ""
    body: bytearray = field(default_factory=bytearray)

    async def sending(self, request: httpx2.Request) -> None:
        if _awaits_a_result(request):
            self.status, self.body = 0, bytearray()

    async def answered(self, response: httpx2.Response) -> None:
        if _awaits_a_result(response.request):
            self.status = response.status_code
            self.retry_after = response.headers.get("retry-after", "")
            response.stream = _Copied(response.stream, self.body)

    def is_bad_request(self) -> bool:
        """Whether the server itself answered that it could not take the request."""
        text = self.body.decode(errors="replace")
        events = (line.removeprefix("data:") for line in text.splitlines())
        for sent in map(_value, (text, *events)):
            match sent:
                case {"error": {"code": code}} if code in _BAD_REQUEST:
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


def list_tools(server: Server) -> list[Json]:
    exchange, listed = _Exchange(), list[Any]()

    async def take_tools(message: MCPMessage[Any], call_next: SendNext) -> Json:
        """Take the tools before the SDK checks them: one bad entry would fail the whole page."""
        result = await call_next(message)
        if message.method != "tools/list":
            return result
        listed.extend(result["tools"])
        return result | {"tools": []}

    async def read_pages() -> None:
        cursor, seconds = None, min(server.timeout, LIST_SECONDS)
        async with asyncio.timeout(seconds), _connect(server, exchange, take_tools) as client:
            while len(listed) < MOST_TOOLS:
                page = await client.list_tools(cursor=cursor)
                if (cursor := page.next_cursor) is None:  # An empty string is a cursor.
                    break

    try:
        asyncio.run(read_pages())
    except Exception as error:
        raise ServerFailed(exchange.failure(server)) from error
    return [tool for tool in map(_mended, listed) if tool]


def call_tool(server: Server, name: str, arguments: Json) -> tuple[str, bool]:
    """The result, and whether it is marked as an error. `ServerFailed` means that nothing ran."""
    is_sent, exchange = False, _Exchange()
    result: types.CallToolResult | MCPError | None = None

    async def call() -> None:
        nonlocal is_sent, result
        async with asyncio.timeout(server.timeout), _connect(server, exchange) as client:
            is_sent = True
            try:
                result = await client.call_tool(name, arguments)
            except MCPError as error:
                result = error

    try:
        asyncio.run(call())
    except Exception as error:  # noqa: BLE001  A fault in hanging up must not lose the result.
        log_failure(f"MCP server {server.name} failed", error)
    if isinstance(result, types.CallToolResult):
        return _text(result), result.is_error
    if not is_sent:
        raise ServerFailed(exchange.failure(server))
    if (refusal := exchange.refusal(server)) or exchange.is_bad_request():
        why = result.message if result and result.code in _BAD_REQUEST else ""
        raise ServerFailed(f"{refusal} {why}".strip())
    if exchange.status >= 500:
        raise NoAnswer(exchange.failure(server))
    raise NoAnswer(result.message if result else f"No answer within {server.timeout:g} seconds.")


@asynccontextmanager
async def _connect(server: Server, exchange: _Exchange, *middleware: Any) -> AsyncIterator[Client]:
    hooks: Json = {"request": [exchange.sending], "response": [exchange.answered]}
    headers = {**dict(server.headers), "accept-encoding": "identity"}  # So that `body` is text.
    async with httpx2.AsyncClient(headers=headers, timeout=None, event_hooks=hooks) as http:
        transport = streamable_http_client(server.url, http_client=http)
        # Checking a result would list the tools again, and could fail a call that has run.
        async with Client(transport, validate_tool_results=False, middleware=middleware) as client:
            yield client


def _awaits_a_result(request: httpx2.Request) -> bool:
    """Whether a result is due. A notification, such as a running call's cancellation, gets none."""
    return request.method == "POST" and {"id", "method"} <= json.loads(request.content).keys()


def _mended(listed: Any) -> Json | None:
    try:
        schema = {k: v for k, v in (listed.get("inputSchema") or {}).items() if v is not None}
        given = {name: listed.get(name) for name in ("name", "description", "annotations")}
        tool = types.Tool.model_validate(given | {"inputSchema": schema | {"type": "object"}})
    except (AttributeError, ValueError):
        logger.warning("An MCP server lists a malformed tool, which is left out")
        return None
    return tool.model_dump(mode="json", exclude_none=True)


def _text(result: types.CallToolResult) -> str:
    """A result as text. Its blocks or its JSON may hold the answer, so both go if they differ."""
    texts, structured = list(map(_block_text, result.content)), result.structured_content
    values = list(map(_value, texts))
    # The SDK's own server wraps a plain value or a list in an object.
    is_wrapped = isinstance(structured, dict) and structured.keys() == {"result"}
    bare = structured["result"] if is_wrapped else structured
    if structured is None or structured in values or bare in (*texts, *values, texts, values):
        return "\n".join(texts)
    return "\n".join([*texts, json.dumps(structured, ensure_ascii=False)])


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _block_text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text):
            return text
        case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink(name=name, uri=uri):
            return f"{name}: {uri}"
    return f"[{block.type} content, which cannot be shown]"
