"""The tools of the configured MCP servers. The SDK loads only when a server must be asked."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable
from functools import partial

from lucy import parallel
from lucy.access import Access
from lucy.config.servers import Server
from lucy.conversation import Json, Message
from lucy.pipeline.actions import literally, phrase
from lucy.pipeline.risk import risk_of
from lucy.pipeline.secrets import mask_configured
from lucy.store import tool_lists
from lucy.store.table import Table
from lucy.telemetry import log_failure
from lucy.tools.tool import OutcomeUnknown, Tool, ToolFailed

LIST_SECONDS = 3600
RETRY_SECONDS = 60
"""How long a server that is down is left alone."""
DESCRIPTION_CHARACTERS = 2_000


class Catalog:
    def __init__(self, table: Table, secrets: Collection[str]) -> None:
        self._table, self._secrets = table, secrets
        self._lists: dict[str, tuple[list[Tool] | None, float]] = {}

    def within(
        self, servers: Iterable[Server], request: Message, access: Access
    ) -> dict[str, list[Tool] | None]:
        """The tools of those servers that a request may use."""
        reached = (server for server in servers if server.name in access.servers)
        return self.tools(each for each in reached if each.serves(request.user, request.channel))

    def tools(self, servers: Iterable[Server]) -> dict[str, list[Tool] | None]:
        """Each server's tools by its name, or None for one that is down."""
        now, servers = self._table.clock.now(), list(servers)
        stale = [server for server in servers if self._lists.get(server.name, (None, 0))[1] <= now]
        fresh = parallel.each(self._fetch, stale)
        self._lists |= zip((server.name for server in stale), fresh, strict=True)
        return {server.name: self._lists[server.name][0] for server in servers}

    def _fetch(self, server: Server) -> tuple[list[Tool] | None, float]:
        digest = hashlib.sha256(f"{server.url} {server.headers}".encode()).hexdigest()
        now = self._table.clock.now()
        if (stored := tool_lists.load(self._table, digest)) is None:
            from lucy.clients import mcp_client

            try:
                stored = listing(server, self._secrets), now + LIST_SECONDS
            except mcp_client.ServerFailed as error:
                log_failure(f"MCP server {server.name} is down. {error}", error.__cause__ or error)
                return None, now + RETRY_SECONDS
            tool_lists.save(self._table, digest, *stored)
        return tools_of(server, stored[0]), stored[1]


def listing(server: Server, secrets: Collection[str]) -> list[Json]:
    from lucy.clients import mcp_client

    return list(json.loads(mask_configured(json.dumps(mcp_client.list_tools(server)), secrets)))


def tools_of(server: Server, listed: Iterable[Json]) -> list[Tool]:
    # A provider refuses the whole request over one doubled tool.
    tools = {each["name"]: _tool(server, each) for each in listed if _is_sound(each)}
    return list(tools.values())


def _is_sound(listed: Json) -> bool:
    return isinstance(listed["input_schema"].get("properties", {}), dict)


def _tool(server: Server, listed: Json) -> Tool:
    name = listed["name"]
    whole_name = f"{server.name}__{name}"
    schema = {"type": "object", "properties": {}} | listed["input_schema"]
    return Tool(
        name=_acceptable(whole_name),
        description=listed.get("description", "")[:DESCRIPTION_CHARACTERS],
        schema=schema,
        risk=server.risks.get(name) or risk_of(name, listed.get("annotations", {}), schema),
        wording=phrase(whole_name) or literally(whole_name),
        check=partial(_check, schema),
        run=partial(_call, server, name),
    )


def _acceptable(name: str) -> str:
    """A name that models accept. The hash keeps apart names that would become the same."""
    plain = re.sub(r"[^a-zA-Z0-9_-]", "_", name)
    if plain == name and len(name) <= 64:
        return name
    return f"{plain[:55]}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _check(schema: Json, arguments: Json) -> Json:
    import jsonschema
    import referencing

    kind = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
    try:
        # An empty registry, or the library would fetch any URL that a schema refers to.
        faults = kind(schema, registry=referencing.Registry()).iter_errors(arguments)
        fault = jsonschema.exceptions.best_match(faults)
    except Exception:  # noqa: BLE001  The schema is at fault, so the server has to judge.
        return arguments
    if fault:
        raise ToolFailed(f"Invalid arguments. {fault.json_path}: {fault.message}")
    return arguments


def _call(server: Server, name: str, arguments: Json, _run: object) -> str:
    from lucy.clients import mcp_client

    try:
        return mcp_client.call_tool(server, name, arguments)
    except mcp_client.ServerFailed as error:
        raise ToolFailed(str(error)) from error
    except mcp_client.NoAnswer as error:
        raise OutcomeUnknown(str(error)) from error
