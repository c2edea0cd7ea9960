"""A ticket tracker, served on loopback by the official MCP SDK."""

import json

import anyio
from mcp import types
from mcp.server.lowlevel import Server

from world.asgi import AsgiServer

KEY = "7d1e5c3a-90b2-4e6f-a481-2c9f0b7d3e55"
PAGE = 3
READ = {"read_only_hint": True}
WRITE = {"read_only_hint": False, "destructive_hint": False}


def listed(name, argument, hints=None, description=""):
    schema = {
        "type": "object",
        "properties": {argument: {"type": "string"}},
        "required": [argument],
    }
    annotations = hints and types.ToolAnnotations(**hints)
    return types.Tool(
        name=name, description=description, input_schema=schema, annotations=annotations
    )


TOOLS = (
    listed("search_tickets", "query", READ),
    listed("create_ticket", "title", WRITE),
    listed("delete_ticket", "key", {"destructive_hint": True}),
    listed("frobnicate", "target"),
)


def search(query="open"):
    return "tracker__search_tickets", {"query": query}


def create(title="Renew"):
    return "tracker__create_ticket", {"title": title}


def delete(key="OPS-7"):
    return "tracker__delete_ticket", {"key": key}


class Tracker(AsgiServer):
    def __init__(self):
        super().__init__()
        server = Server("tracker", on_list_tools=self._list, on_call_tool=self._call)
        self.serve(server.streamable_http_app())

    def join(self, office, **entry):
        """Start afresh as the office's server. `entry` goes into its settings."""
        self._office, self.tools, self.ran, self.listings = office, list(TOOLS), [], 0
        self.answer = lambda name, _: "Ticket 7 is open." if "search" in name else "OK."
        server = {"url": self.url, "headers": {"Authorization": "Bearer ${TRACKER_KEY}"}, **entry}
        servers = json.dumps({"mcpServers": {"tracker": server}})
        office.configure(LUCY_MCP_CONFIG=servers, TRACKER_KEY=KEY)

    async def _list(self, context, params):
        assert context.request.headers["authorization"] == f"Bearer {KEY}"
        cursor = params and params.cursor
        self.listings += cursor is None
        size = max(PAGE, len(self.tools) // 3)
        start = 0 if cursor is None else int(cursor or size)
        end = start + size
        # The first cursor is the empty string, which the protocol allows.
        following = None if end >= len(self.tools) else str(end) if start else ""
        return types.ListToolsResult(tools=self.tools[start:end], next_cursor=following)

    async def _call(self, _context, params):
        def run():
            self.ran.append((params.name, *params.arguments.values()))
            return self.answer(params.name, params.arguments)

        answer = await anyio.to_thread.run_sync(self._office.wire.carry, "tool", run)
        is_error = isinstance(answer, Exception)
        content = [types.TextContent(type="text", text=str(answer))]
        return types.CallToolResult(content=content, is_error=is_error)
