"""The tools of connected MCP servers."""

from functools import partial

from lucy.clients.mcp_catalog import ServerTool
from lucy.config.servers import Server
from lucy.conversation import Json
from lucy.session.urls import urls_to_fetch
from lucy.tools.tool import OutcomeUnknown, Result, Tool, ToolContext, ToolFailed


def as_tool(listed: ServerTool) -> Tool:
    check, call = partial(_check, listed.schema), partial(_call, listed.server, listed.own_name)
    return Tool(
        listed.name,
        listed.description,
        listed.schema,
        listed.risk,
        listed.wording,
        check,
        call,
        opens=urls_to_fetch,
        approvers=listed.approvers,
    )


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


def _call(server: Server, name: str, arguments: Json, _context: ToolContext) -> Result:
    from lucy.clients import mcp_client

    try:
        text, is_error = mcp_client.call_tool(server, name, arguments)
    except mcp_client.ServerFailed as error:
        raise ToolFailed(str(error)) from error
    except mcp_client.NoAnswer as error:
        raise OutcomeUnknown(str(error)) from error
    return Result(text, is_error=is_error, supplied="" if is_error else text)
