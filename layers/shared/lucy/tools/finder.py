"""Finding a tool among too many to offer at once."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import Field

from lucy.pipeline.actions import words_of
from lucy.pipeline.terms import terms
from lucy.tools.tool import Arguments, Result, Tool, tool

if TYPE_CHECKING:
    from lucy.agent.run import Run

MATCHES = 6


class FindTools(Arguments):
    query: str = Field(description="The app and the action, such as 'jira create issue'")


@tool("read", "look for a tool")
def find_tools(arguments: FindTools, run: "Run") -> Result:
    """Search the connected apps' tools, and load the best matches so that you can call them."""
    found = rank(arguments.query, run.toolbox.connected)[:MATCHES]
    if not found:
        apps = ", ".join(run.toolbox.servers)
        return Result(f"No tool matches. Try other words. The connected apps are: {apps}.")
    lines = [f"{each.name}: {each.description[:200]}" for each in found]
    return Result("\n".join(["Loaded:", *lines]), tuple(each.name for each in found))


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
