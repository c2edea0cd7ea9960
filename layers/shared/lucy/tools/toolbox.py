"""Every family of tools, and those of them that one request may use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING

from lucy.access import Access
from lucy.clients.mcp_catalog import ServerTool, server_of
from lucy.completion import WRAPPER, Call
from lucy.config import Settings
from lucy.config.servers import Server
from lucy.conversation import Request
from lucy.dialogue import ToolSpec, estimate_tokens
from lucy.pipeline.actions import literally
from lucy.pipeline.mrkdwn import inert
from lucy.pipeline.risk import only_reads
from lucy.session.tasks import Task
from lucy.text.english import listed
from lucy.tools import (
    adding_knowledge,
    arithmetic,
    channels,
    cmd,
    documents,
    email,
    files,
    knowledge,
    memory,
    people,
    privately,
    schedules,
    skills,
    slack,
    spaces,
    spending,
    tables,
    todos,
    triggers,
    web,
)
from lucy.tools.connected import as_tool, opener, stand_in
from lucy.tools.finder import RUN_FOUND_TOOL, finder
from lucy.tools.tool import Tool

if TYPE_CHECKING:
    from lucy.services import Services

FAMILIES = (
    memory.FAMILY,
    knowledge.FAMILY,
    adding_knowledge.FAMILY,
    schedules.FAMILY,
    triggers.FAMILY,
    todos.FAMILY,
    skills.FAMILY,
    channels.FAMILY,
    slack.FAMILY,
    people.FAMILY,
    privately.FAMILY,
    files.FAMILY,
    tables.FAMILY,
    documents.FAMILY,
    web.SEARCHING,
    web.FAMILY,
    arithmetic.FAMILY,
    cmd.FAMILY,
    schedules.CHECKING,
    email.FAMILY,
    spaces.FAMILY,
    spending.FAMILY,
)
"""Every family, in the order in which the model is told of them."""
_OWN = {tool.name: tool for family in FAMILIES for tool in family.tools}

MOST_OFFERED = 20
MOST_OFFERED_TOKENS = 2_500
"""Limits on the MCP tools in a thread's list. A server that does not fit is searched instead."""


class Toolbox:
    """The tools that one request may use: her own, and those of `connected`, by server."""

    def __init__(
        self,
        request: Request,
        access: Access,
        settings: Settings,
        connected: Mapping[str, Sequence[ServerTool]],
    ) -> None:
        families = [each for each in FAMILIES if each.is_available(request, access, settings)]
        self._own = [tool for family in families for tool in family.tools]
        self._listed = [t for t in self._own if t.is_everyday or t.is_wanted_by(request)]
        if access.collections:
            self._listed.insert(0, knowledge.search_knowledge)
        self._personal = [s for s in settings.servers if s.oauth and s.name in connected]
        self._unopened = [each for each in self._personal if not connected[each.name]]
        self._connected = {name: list(map(as_tool, its)) for name, its in connected.items() if its}
        for server in self._personal:
            self._connected[server.name] = [opener(server), *self._connected.get(server.name, ())]
        tools = [*self._own, *chain.from_iterable(self._connected.values())]
        topics = dict.fromkeys(family.topic for family in families if family.topic)
        self._finder = finder(tools, list(self._connected), topics)
        self._servers = {each.name for each in settings.servers}
        self._by_name = {tool.name: tool for tool in (*tools, self._finder)}

    def get(self, name: str) -> Tool | None:
        if name not in self._by_name and (server := server_of(name, self._unopened)):
            return stand_in(server, name)
        return self._by_name.get(name)

    def marked(self, call: Call) -> Call:
        """The call with what the receipt and later tasks have to know of its tool."""
        is_private = call.name in _OWN and _OWN[call.name].is_private
        # Even the description of an account's tool can tell of that account.
        finds_theirs = call.name == self._finder.name and self._personal != self._unopened
        reads_theirs = bool(self._personal) and call.name in _OWN and _OWN[call.name].is_personal
        is_personal = (
            finds_theirs or reads_theirs or server_of(call.name, self._personal) is not None
        )
        change = self._change_by(call)
        return replace(call, change=change, is_private=is_private, is_personal=is_personal)

    def _change_by(self, call: Call) -> str:
        """What a call would change, in words. One to an unknown tool might have been a write."""
        name = str((call.parsed() or {}).get("name")) if call.name == WRAPPER else call.name
        if tool := self._by_name.get(name) or _OWN.get(name):
            return "" if tool.risk == "read" else tool.wording
        is_connected = name.partition("__")[0] in self._servers and not self.get(name)
        return literally(name) if is_connected or not only_reads(name) else ""

    def short_list(self) -> list[ToolSpec]:
        """The everyday tools, the smallest servers' tools, and the two that reach the others."""
        connected: list[ToolSpec] = []
        for tools in sorted(self._connected.values(), key=len):
            if len(connected) + len(tools) <= MOST_OFFERED:
                more = [*connected, *(tool.spec for tool in sorted(tools, key=attrgetter("name")))]
                connected = more if estimate_tokens(more) <= MOST_OFFERED_TOKENS else connected
        return [
            *(tool.spec for tool in self._listed),
            *connected,
            self._finder.spec,
            RUN_FOUND_TOOL,
        ]


def toolbox_of(services: "Services", task: Task) -> Toolbox:
    request, access, settings = task.request, task.opened.access, services.settings
    servers = servers_for(request, access, settings)
    shared = services.catalog.tools([each for each in servers if not each.oauth])
    own = services.accounts.tools(request.user, [each for each in servers if each.oauth])
    return Toolbox(request, access, settings, shared | own)


def when_needed(services: "Services", task: Task) -> Callable[[], Toolbox]:
    """A task's toolbox, made only if a tool is called, and again if that opens an account."""
    made = cache(lambda _openings: toolbox_of(services, task))
    return lambda: made(services.accounts.openings)


def servers_for(request: Request, access: Access, settings: Settings) -> list[Server]:
    """The servers that a task was opened with, less any that has been closed to it since."""
    opened_with = (each for each in settings.servers if each.name in access.servers)
    return [each for each in opened_with if each.serves(request.user, request.channel)]


def prompt_blocks(settings: Settings) -> dict[str, str]:
    configured = (family for family in FAMILIES if family.is_configured(settings))
    return {name: text for family in configured for name, text in family.prompt(settings).items()}


def abilities(request: Request, access: Access, settings: Settings) -> list[str]:
    """What she can do for the sender, as mrkdwn phrases to follow "I can"."""
    families = (each for each in FAMILIES if each.is_available(request, access, settings))
    able = [family.ability for family in families if family.ability]
    if access.servers:
        able.append(f"work in {listed(list(map(inert, access.servers)))}")
    return able
