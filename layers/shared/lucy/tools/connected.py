"""The tools of connected MCP servers, which act in a shared account or in the asker's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from pydantic import Field

from lucy.clients.mcp_catalog import ServerTool, tool_name
from lucy.config.servers import Server
from lucy.conversation import Json
from lucy.pipeline.schemas import fault_in
from lucy.provenance import OURS
from lucy.session.urls import urls_to_fetch
from lucy.tools.finder import matches
from lucy.tools.tool import Arguments, OutcomeUnknown, Result, Tool, ToolContext, ToolFailed, tool

MOST_NAMED = 200
NOT_SET_UP = "People can't connect their accounts yet. An admin has to run `lucy setup` again."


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
        is_repeatable=True,
    )


class OpenAccount(Arguments):
    query: str = Field("", max_length=500, description="What you want to do there")


def opener(server: Server) -> Tool:
    """What a thread's list has of a server that each person connects to. It is the same for all."""

    @tool("read", "open your account", origin=OURS, is_repeatable=True)
    def open_account(arguments: OpenAccount, context: ToolContext) -> str:
        tools = _opened(server, context)
        names = ", ".join(each.name for each in tools[:MOST_NAMED])
        return "\n".join(
            [*matches(arguments.query, tools), f"All of its tools: {names or 'none'}."]
        )

    about = f"Get the tools of the asker's own {server.name} account. They connect it if need be."
    return replace(open_account, name=tool_name(server, open_account.name), description=about)


def stand_in(server: Server, name: str) -> Tool:
    """Takes a call for an account that is not open. Once it is, the call meets the real tool."""

    def run(_arguments: Json, context: ToolContext) -> str:
        is_there = any(each.name == name for each in _opened(server, context))
        raise ToolFailed("Not run. Call it again." if is_there else "There is no such tool.", OURS)

    return replace(opener(server), name=name, check=dict, run=run, is_a_stand_in=True)


def _opened(server: Server, context: ToolContext) -> list[Tool]:
    if not context.services.accounts.are_set_up:
        raise ToolFailed(NOT_SET_UP)
    with _as_outcomes():
        return list(map(as_tool, context.services.accounts.open(context.asker.id, server)))


def _check(schema: Json, arguments: Json) -> Json:
    if fault := fault_in(arguments, schema):
        raise ToolFailed("Invalid arguments. {}: {}".format(*fault))
    return arguments


def _call(server: Server, name: str, arguments: Json, context: ToolContext) -> Result:
    from lucy.clients import mcp_client

    auth = context.services.accounts.of(context.asker.id, server).auth if server.oauth else None
    with _as_outcomes():
        text, is_error = mcp_client.call_tool(
            server, name, arguments, auth, context.answered, context.ask_live
        )
    return Result(text, is_error=is_error, supplied="" if is_error else text)


@contextmanager
def _as_outcomes() -> Iterator[None]:
    from lucy.clients import mcp_client

    try:
        yield
    except mcp_client.ServerFailed as error:
        raise ToolFailed(str(error)) from error
    except mcp_client.NoAnswer as error:
        raise OutcomeUnknown(str(error)) from error
