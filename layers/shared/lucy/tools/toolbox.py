"""The tools that one task may use, and which of them the model is shown."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from lucy.tools.finder import find_tools
from lucy.tools.tool import Tool

MOST_OFFERED = 20


class Toolbox:
    def __init__(self, own: Sequence[Tool], by_server: Mapping[str, list[Tool] | None]) -> None:
        self.servers = [name for name, tools in by_server.items() if tools]
        self.connected = [tool for tools in by_server.values() for tool in tools or ()]
        self._own = list(own)
        if len(self.connected) > MOST_OFFERED:
            apps = f"{find_tools.description} Connected: {', '.join(self.servers)}."
            self._own.append(replace(find_tools, description=apps))
        self._by_name = {tool.name: tool for tool in (*self.connected, *self._own)}

    def get(self, name: str) -> Tool | None:
        return self._by_name.get(name)

    def offered(self, loaded: Iterable[str]) -> list[Tool]:
        """`loaded` is what searches have found, oldest first. The newest stay on offer."""
        if len(self.connected) <= MOST_OFFERED:
            return [*self._own, *self.connected]
        newest = dict.fromkeys(name for name in reversed(list(loaded)) if name in self._by_name)
        kept = sorted(list(newest)[: MOST_OFFERED - 1])
        return [*self._own, *(self._by_name[name] for name in kept)]
