"""What each MCP server offers. The SDK is imported only when a server has to be asked."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from lucy import parallel
from lucy.clock import Clock
from lucy.config.servers import Server
from lucy.conversation import Json, Risk
from lucy.pipeline.actions import literally, phrase
from lucy.pipeline.risk import risk_of
from lucy.pipeline.secrets import mask_configured
from lucy.telemetry import log_failure

LIST_SECONDS = 3600
RETRY_SECONDS = 60
"""How long a server that is down is left alone."""
DESCRIPTION_CHARACTERS = 2_000


@dataclass(frozen=True)
class ServerTool:
    server: Server
    own_name: str
    """The server's name for it."""
    name: str
    """The model's name for it: `server__tool`."""
    description: str
    schema: Json
    risk: Risk
    wording: str
    approvers: frozenset[str]


class Catalog:
    """Keeps each server's list in memory, and shares it between containers by `load` and `save`."""

    def __init__(
        self,
        clock: Clock,
        secrets: Collection[str],
        load: Callable[[str], tuple[list[Json], float] | None],
        save: Callable[[str, list[Json], float], None],
    ) -> None:
        self._clock, self._secrets, self._load, self._save = clock, secrets, load, save
        self._lists: dict[str, tuple[list[ServerTool], float]] = {}

    def tools(self, servers: Sequence[Server]) -> dict[str, list[ServerTool]]:
        """Each server's tools by its name. A server that is down has none."""
        now = self._clock.now()
        stale = [server for server in servers if self._lists.get(server.name, ([], 0))[1] <= now]
        fresh = parallel.each(self._fetch, stale)
        self._lists |= zip((server.name for server in stale), fresh, strict=True)
        return {server.name: self._lists[server.name][0] for server in servers}

    def _fetch(self, server: Server) -> tuple[list[ServerTool], float]:
        """The server's tools, and the time until which that list is good."""
        digest = hashlib.sha256(f"{server.url} {server.headers}".encode()).hexdigest()
        now = self._clock.now()
        if (stored := self._load(digest)) is None:
            from lucy.clients import mcp_client

            try:
                stored = listing(server, self._secrets), now + LIST_SECONDS
            except mcp_client.ServerFailed as error:
                log_failure(f"MCP server {server.name} is down. {error}", error.__cause__ or error)
                return [], now + RETRY_SECONDS
            self._save(digest, *stored)
        return tools_of(server, stored[0]), stored[1]


def listing(server: Server, secrets: Collection[str], auth: Any = None) -> list[Json]:
    from lucy.clients import mcp_client

    listed = mcp_client.list_tools(server, auth)
    return list(json.loads(mask_configured(json.dumps(listed), secrets)))


def tools_of(server: Server, listed: Iterable[Json]) -> list[ServerTool]:
    # A provider refuses the whole request over one doubled tool.
    sound = {each["name"]: each for each in listed if _is_sound(each)}
    return [_tool(server, each, sound) for each in sound.values()]


def _is_sound(listed: Json) -> bool:
    return isinstance(listed["input_schema"].get("properties", {}), dict)


def _tool(server: Server, listed: Json, offered: Collection[str]) -> ServerTool:
    name = listed["name"]
    whole_name = f"{server.name}__{name}"
    schema = {"type": "object", "properties": {}} | listed["input_schema"]
    risk = server.risks.get(name) or risk_of(name, listed.get("annotations", {}), schema)
    return ServerTool(
        server,
        own_name=name,
        name=tool_name(server, name),
        description=listed.get("description", "")[:DESCRIPTION_CHARACTERS],
        schema=schema,
        risk=risk,
        wording=phrase(whole_name) or literally(whole_name),
        approvers=server.approvers_of(name, risk, offered),
    )


def server_of(name: str, servers: Iterable[Server]) -> Server | None:
    """The server that a tool of this name would belong to."""
    fitting = (each for each in servers if name.startswith(_plain(f"{each.name}__")[:55]))
    return max(fitting, key=lambda each: len(each.name), default=None)


def _plain(name: str) -> str:
    return re.sub(r"[^a-zA-Z0-9_-]", "_", name)


def tool_name(server: Server, own_name: str) -> str:
    """A name that models accept. The hash keeps apart names that would become the same."""
    plain = _plain(name := f"{server.name}__{own_name}")
    if plain == name and len(name) <= 64:
        return name
    return f"{plain[:55]}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"
