"""Tools that are not on a thread's list: `find_tools` and `run_found_tool` reach them."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import Field

from lucy.completion import Call
from lucy.dialogue import ToolSpec
from lucy.pipeline.actions import words_of
from lucy.text.terms import terms
from lucy.tools.tool import Arguments, Tool, tool

if TYPE_CHECKING:
    from lucy.agent.run import Run

MATCHES = 5
MOST_CHARACTERS = 12_000
"""Past this, no further match is described."""

RUN_FOUND_TOOL = ToolSpec(
    "run_found_tool",
    "Run a tool from the results of find_tools. Call any other tool directly.",
    {
        "type": "object",
        "properties": {"name": {"type": "string"}, "arguments": {"type": "object"}},
        "required": ["name", "arguments"],
    },
)


class FindTools(Arguments):
    query: str = Field(max_length=500, description="A tool's name, or an app and an action")


@tool("read", "look for a tool")
def find_tools(arguments: FindTools, run: "Run") -> str:
    """Find more tools."""
    toolbox = run.toolbox
    named = toolbox.get(arguments.query.strip())
    lines: list[str] = []
    for each in [named] if named else rank(arguments.query, toolbox.tools)[:MATCHES]:
        if sum(map(len, lines)) < MOST_CHARACTERS:
            lines.append(each.described)
    if not lines:
        apps = f" The connected apps are: {', '.join(toolbox.servers)}." if toolbox.servers else ""
        return f"No tool matches. Try other words, or use one that you have.{apps}"
    return "\n".join([f"Use {RUN_FOUND_TOOL.name} to run one of these.", *lines])


def specs(unlisted: Iterable[Tool]) -> list[ToolSpec]:
    """These give topics, not names: a small model would try to call any name that it sees."""
    topics = ", ".join(dict.fromkeys(each.topic for each in unlisted))
    description = f"Find more tools: for the connected apps, and for {topics}."
    return [replace(find_tools.spec, description=description), RUN_FOUND_TOOL]


def unwrapped(call: Call) -> Call:
    """The call that a `run_found_tool` stands for. That is what every rule and receipt sees."""
    given = (call.name == RUN_FOUND_TOOL.name and call.parsed()) or {}
    name, arguments = given.get("name"), given.get("arguments") or {}
    if not isinstance(name, str) or given.keys() - {"name", "arguments"}:
        return call
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return replace(call, name=name, arguments=text, is_wrapped=True)


def as_written(call: Call) -> Call:
    """The reverse, for the model's own history."""
    if not call.is_wrapped:
        return call
    given = json.dumps({"name": call.name, "arguments": call.parsed() or {}}, ensure_ascii=False)
    return Call(call.id, RUN_FOUND_TOOL.name, given)


def rank(query: str, tools: Sequence[Tool]) -> list[Tool]:
    """Rare words count for more than common ones, and a name for more than a description."""
    described = [(_stems(each.name), _stems(each.description)) for each in tools]
    scores = [0.0] * len(tools)
    for word in _stems(query):
        hits = [3 * (word in name) + (word in description) for name, description in described]
        rarity = math.log(1 + len(tools) / (1 + sum(map(bool, hits))))
        scores = [score + rarity * hit for score, hit in zip(scores, hits, strict=True)]
    order = sorted(range(len(tools)), key=lambda at: (-scores[at], len(tools[at].name)))
    return [tools[at] for at in order if scores[at]]


def _stems(text: str) -> set[str]:
    return set(terms(" ".join((text, *words_of(text)))))
