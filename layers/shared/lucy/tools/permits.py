"""Permits: the calls that a routine's owner approves once, for all of its runs."""

import json
from typing import Any

from pydantic import Field

from lucy.conversation import Json, Permit
from lucy.tools.tool import Arguments, Tool, ToolContext, ToolFailed


class Wanted(Arguments):
    tool: str = Field(max_length=100, description="Its exact name")
    fixed: dict[str, Any] = Field(
        {}, description="Each argument that says where the call goes, with its one value"
    )
    free: list[str] = Field([], max_length=30, description="The arguments that vary between runs")


def permit_for(wanted: Wanted, context: ToolContext) -> Permit:
    if (tool := context.find_tool(wanted.tool)) is None or tool.risk == "read":
        raise ToolFailed(
            f"may_use: no tool named {wanted.tool!r} writes here. Reads need no permit."
        )
    if tool.approvers:
        raise ToolFailed(f"may_use: {tool.name} needs an approver each time, so leave it out.")
    named, known = {*wanted.fixed, *wanted.free}, tool.schema.get("properties") or {}
    faults = {
        "has no argument named": named - set(known or named),
        "needs these to be fixed or free:": set(tool.schema.get("required") or ()) - named,
        "needs these to be fixed, or left out:": tool.destinations.keys() & wanted.free,
        "cannot have these both fixed and free:": wanted.fixed.keys() & wanted.free,
    }
    for fault, names in faults.items():
        if names:
            why = f"may_use: {tool.name} {fault} {', '.join(sorted(names))}."
            raise ToolFailed(f"{why}\nThe tool: {tool.described}")
    return Permit(tool.name, _meant(tool, wanted.fixed, context), tuple(wanted.free))


def shown(permit: Permit) -> Json:
    """A permit as its card shows it."""
    free = {"with any": ", ".join(permit.free)} if permit.free else {}
    return {"tool": permit.tool, **({"only with": permit.fixed} if permit.fixed else {}), **free}


def previewed(may_use: list[Wanted], context: ToolContext) -> Json:
    """What a new routine's or trigger's card says of the permits that it asks for."""
    return {"may use": [shown(permit_for(each, context)) for each in may_use]} if may_use else {}


def covers(permit: Permit, tool: Tool, arguments: Json, context: ToolContext) -> bool:
    if permit.tool != tool.name:
        return False
    rest = {name: value for name, value in arguments.items() if name not in permit.free}
    # As JSON, since Python takes 1 for True.
    return _json(_meant(tool, rest, context)) == _json(permit.fixed)


def _meant(tool: Tool, arguments: Json, context: ToolContext) -> Json:
    """The arguments with each destination as what it means now, such as an id for a name."""
    return {
        name: tool.destinations[name](value, context) if name in tool.destinations else value
        for name, value in arguments.items()
    }


def _json(arguments: Json) -> str:
    return json.dumps(arguments, sort_keys=True)
