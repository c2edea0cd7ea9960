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
from mcp.client.oauth import AuthorizationRequiredError, OAuthError
from mcp.client.streamable_http import streamable_http_client

from lucy.clients.mcp_oauth import in_words
from lucy.clients.mcp_questions import Ask, Questions, responses
from lucy.config.servers import Server
from lucy.conversation import Json
from lucy.pipeline.questions import BadForm
from lucy.pipeline.secrets import mask_configured
from lucy.question import Answer, Asks, Question, TurnedDown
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


def list_tools(server: Server, auth: httpx2.Auth | None = None) -> list[Json]:
    """`auth` is that of a person's own account. It raises `Asks` if they have to connect it."""
    exchange, listed = _Exchange(), list[Any]()
    # A server may offer a tool only to a client that can be asked things.
    questions = Questions(server.name, lambda: exchange.tokens, None)

    async def take_tools(message: MCPMessage[Any], call_next: SendNext) -> Json:
        """Take the tools before the SDK checks them: one bad entry would fail the whole page."""
        result = await call_next(message)
        if message.method != "tools/list":
            return result
        listed.extend(result["tools"])
        return result | {"tools": []}

    async def read_pages() -> None:
        cursor, seconds = None, min(server.timeout, LIST_SECONDS)
        connection = _connect(server, exchange, auth, questions, take_tools)
        async with asyncio.timeout(seconds), connection as client:
            while len(listed) < MOST_TOOLS:
                page = await client.list_tools(cursor=cursor)
                if (cursor := page.next_cursor) is None:  # An empty string is a cursor.
                    break

    try:
        asyncio.run(read_pages())
    except Exception as error:
        raise _unauthorised(error, server) or ServerFailed(exchange.failure(server)) from error
    return [tool for tool in map(_mended, json.loads(exchange.masked(json.dumps(listed)))) if tool]


def call_tool(
    server: Server,
    name: str,
    arguments: Json,
    auth: httpx2.Auth | None = None,
    answered: tuple[Question, Answer] | None = None,
    ask_live: Ask | None = None,
) -> tuple[str, bool]:
    """The result, and whether it is marked as an error. `ServerFailed` means that nothing ran.

    It raises `Asks` for a question, and is then called again with that and its answer.
    """
    is_sent, exchange = False, _Exchange()
    questions = Questions(server.name, lambda: exchange.tokens, ask_live)
    outcome: types.CallToolResult | Exception | None = None
    resumed: Json = {}
    if answered and answered[0].way == "resume":
        resumed = {"input_responses": responses(*answered), "request_state": answered[0].state}

    async def call() -> None:
        nonlocal is_sent, outcome
        connection = _connect(server, exchange, auth, questions, questions.pause)
        async with asyncio.timeout(server.timeout) as questions.timeout, connection as client:
            is_sent, exchange.status = True, 0
            try:
                outcome = await client.call_tool(name, arguments, **resumed)
            except (MCPError, OAuthError, Asks, BadForm) as error:
                outcome = error

    try:
        asyncio.run(call())
    except Exception as error:  # A fault in hanging up must not lose the result.
        if not is_sent and (refusal := _unauthorised(error, server)):
            raise refusal from error
        log_failure(f"MCP server {server.name} failed", error)
    if isinstance(outcome, types.CallToolResult):
        text, is_declined = (
            exchange.masked(_text(outcome)),
            answered and answered[1].action != "accept",
        )
        # A server need not mark it as an error that it then did nothing.
        if is_declined or questions.accepted_live < questions.asked_live:
            raise TurnedDown(text)
        return text, outcome.is_error
    if not is_sent:
        raise ServerFailed(exchange.failure(server))
    raise _instead_of_a_result(outcome, server, exchange, questions)


def _instead_of_a_result(
    error: Exception | None, server: Server, exchange: _Exchange, questions: Questions
) -> Exception:
    """What to raise for a call that was sent, by whether it is certain that it did nothing."""
    if isinstance(error, OAuthError) and exchange.status in (0, 401, 403):
        return _unauthorised(error, server) or error
    try:
        if isinstance(error, MCPError) and (question := questions.in_error(error)):
            return Asks(question)
    except BadForm as fault:
        return ServerFailed(f"The {server.name} server wants a page visited, but {fault}.")
    if isinstance(error, Asks):
        return error
    if isinstance(error, BadForm):
        return NoAnswer(f"The {server.name} server has a question that can't be shown: {error}.")
    said = exchange.masked(error.message) if isinstance(error, MCPError) else ""
    if (refusal := exchange.refusal(server)) or exchange.is_bad_request():
        why = said if isinstance(error, MCPError) and error.code in _BAD_REQUEST else ""
        return ServerFailed(f"{refusal} {why}".strip())
    if exchange.status >= 500:
        return NoAnswer(exchange.failure(server))
    return NoAnswer(said or f"No answer within {server.timeout:g} seconds.")


def _unauthorised(error: BaseException, server: Server) -> Asks | ServerFailed | None:
    """What to raise if a person's account is what failed."""
    if isinstance(error, BaseExceptionGroup):
        return next(filter(None, (_unauthorised(each, server) for each in error.exceptions)), None)
    if isinstance(error, AuthorizationRequiredError):
        challenge = error.challenge.params if error.challenge else None
        return Asks(Question(server.name, "connect", challenge=challenge))
    return ServerFailed(in_words(error, server)) if isinstance(error, OAuthError) else None


@asynccontextmanager
async def _connect(
    server: Server,
    exchange: _Exchange,
    auth: httpx2.Auth | None,
    questions: Questions,
    middleware: Any,
) -> AsyncIterator[Client]:
    hooks: Json = {"request": [exchange.sending], "response": [exchange.answered]}
    headers = {**dict(server.headers), "accept-encoding": "identity"}  # So that `body` is text.
    http = httpx2.AsyncClient(headers=headers, auth=auth, timeout=None, event_hooks=hooks)
    client = Client(
        streamable_http_client(server.url, http_client=http),
        # Checking a result would list the tools again, and could fail a call that has run.
        validate_tool_results=False,
        middleware=[middleware],
        elicitation_callback=questions.answer_live,
    )
    async with http, client:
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
