"""Talking to an MCP server through the official SDK, which takes a second to import."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client

from lucy.config.servers import Server
from lucy.conversation import Json
from lucy.telemetry import log_failure

LIST_SECONDS = 10
MOST_TOOLS = 5_000
_NOT_RUN = (types.PARSE_ERROR, types.INVALID_REQUEST, types.METHOD_NOT_FOUND, types.INVALID_PARAMS)


class ServerFailed(Exception):
    """The server did not do it."""


class NoAnswer(Exception):
    """The call was sent and no result came, so it may or may not have run."""


def list_tools(server: Server) -> list[Json]:
    async def listing() -> list[Json]:
        tools: list[types.Tool] = []
        cursor = None
        async with asyncio.timeout(min(server.timeout, LIST_SECONDS)), _connect(server) as client:
            while len(tools) < MOST_TOOLS:
                page = await client.list_tools(cursor=cursor)
                tools += page.tools
                if (cursor := page.next_cursor) is None:  # An empty string is a cursor.
                    break
        kept = {"name", "description", "input_schema", "annotations"}
        return [tool.model_dump(mode="json", include=kept, exclude_none=True) for tool in tools]

    try:
        return asyncio.run(listing())
    except Exception as error:
        raise ServerFailed from error


def call_tool(server: Server, name: str, arguments: Json) -> str:
    is_sent = False
    result: types.CallToolResult | MCPError | None = None

    async def call() -> None:
        nonlocal is_sent, result
        async with asyncio.timeout(server.timeout), _connect(server) as client:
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
        if result.is_error:
            raise ServerFailed(_text(result))
        return _text(result)
    if not is_sent:
        raise ServerFailed(f"The {server.name} server could not be reached.")
    if result is not None and result.code in _NOT_RUN:
        raise ServerFailed(result.message)
    raise NoAnswer(result.message if result else f"No answer within {server.timeout:g} seconds.")


@asynccontextmanager
async def _connect(server: Server) -> AsyncIterator[Client]:
    async with httpx2.AsyncClient(headers=dict(server.headers), timeout=None) as http:
        transport = streamable_http_client(server.url, http_client=http)
        # Checking a result would list the tools again, and could fail a call that has run.
        async with Client(transport, validate_tool_results=False) as client:
            yield client


def _text(result: types.CallToolResult) -> str:
    texts = list(map(_block_text, result.content))
    if not texts and result.structured_content is not None:
        return json.dumps(result.structured_content, ensure_ascii=False)
    return "\n".join(texts)


def _block_text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text):
            return text
        case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink(name=name, uri=uri):
            return f"{name}: {uri}"
    return f"[{block.type} content, which cannot be shown]"
