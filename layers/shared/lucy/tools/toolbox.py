"""The tools that one task may use, and the short list that a thread's model is offered."""

from collections.abc import Collection, Mapping, Sequence
from operator import attrgetter

from lucy.dialogue import ToolSpec, estimate_tokens
from lucy.tools import finder
from lucy.tools.tool import Tool

MOST_OFFERED = 20
MOST_OFFERED_TOKENS = 2_500
"""Of MCP tools. Every request pays for them, so a server that does not fit is searched instead."""

ByServer = Mapping[str, list[Tool] | None]


class Toolbox:
    def __init__(self, own: Sequence[Tool], by_server: ByServer) -> None:
        self.servers = [name for name, tools in by_server.items() if tools]
        self.tools = [*own, *(tool for tools in by_server.values() for tool in tools or ())]
        self._by_name = {tool.name: tool for tool in (*self.tools, finder.find_tools)}

    def get(self, name: str) -> Tool | None:
        return self._by_name.get(name)


def offered(own: Collection[Tool], by_server: ByServer) -> list[ToolSpec]:
    """The everyday tools, the smallest servers' tools, and the two that reach all the others."""
    connected: list[ToolSpec] = []
    for tools in sorted(filter(None, by_server.values()), key=len):
        if len(connected) + len(tools) <= MOST_OFFERED:
            more = [*connected, *(tool.spec for tool in sorted(tools, key=attrgetter("name")))]
            connected = more if estimate_tokens(more) <= MOST_OFFERED_TOKENS else connected
    everyday = [tool.spec for tool in own if tool.is_everyday]
    return [*everyday, *connected, *finder.specs(t for t in own if not t.is_everyday)]
