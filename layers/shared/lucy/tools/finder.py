"""Tools that are not on a thread's list: `find_tools` and `run_found_tool` reach them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pydantic import Field

from lucy.completion import WRAPPER
from lucy.dialogue import ToolSpec
from lucy.pipeline.actions import words_of
from lucy.provenance import OURS
from lucy.text.terms import terms
from lucy.tools.tool import Arguments, Tool, ToolContext, tool

MATCHES = 5
MOST_CHARACTERS = 12_000
"""Past this, no further match is described."""

RUN_FOUND_TOOL = ToolSpec(
    WRAPPER,
    "Run a tool from the results of find_tools. Call any other tool directly.",
    {
        "type": "object",
        "properties": {"name": {"type": "string"}, "arguments": {"type": "object"}},
        "required": ["name", "arguments"],
    },
)


class FindTools(Arguments):
    query: str = Field(max_length=500, description="A tool's name, or an app and an action")


def finder(tools: Sequence[Tool], servers: Sequence[str], topics: Iterable[str]) -> Tool:
    """`find_tools` over these tools. It gives topics, as small models call any name they see."""

    @tool("read", "look for a tool", origin=OURS, is_repeatable=True)
    def find_tools(arguments: FindTools, context: ToolContext) -> str:
        if not (lines := matches(arguments.query, tools)):
            apps = f" The connected apps are: {', '.join(servers)}." if servers else ""
            return f"No tool matches. Try other words, or use one that you have.{apps}"
        return "\n".join(lines)

    about = f"Find more tools: for the connected apps, and for {', '.join(topics)}."
    return replace(find_tools, description=about)


def matches(query: str, tools: Sequence[Tool]) -> list[str]:
    """The lines that describe the best matches, if there are any."""
    named = [each for each in tools if each.name == query.strip()]
    lines: list[str] = []
    for each in named or rank(query, tools)[:MATCHES]:
        if sum(map(len, lines)) < MOST_CHARACTERS:
            lines.append(each.described)
    return lines and [f"Use {WRAPPER} to run one of these.", *lines]


def rank(query: str, tools: Sequence[Tool]) -> list[Tool]:
    """The tools that match, best first. Rare words and words in a name count for more."""
    described = [(_stems(each.name), _stems(each.description)) for each in tools]
    scores, wanted = [0.0] * len(tools), _stems(query)
    for word in wanted:
        hits = [3 * (word in name) + (word in description) for name, description in described]
        rarity = math.log(1 + len(tools) / (1 + sum(map(bool, hits))))
        scores = [score + rarity * hit for score, hit in zip(scores, hits, strict=True)]
    # Of equals, the one whose description opens with the words is about them.
    opens = [len(wanted & set(terms(each.description[:40]))) for each in tools]
    order = sorted(range(len(tools)), key=lambda at: (-scores[at], -opens[at], len(tools[at].name)))
    return [tools[at] for at in order if scores[at]]


def _stems(text: str) -> set[str]:
    return set(terms(" ".join((text, *words_of(text)))))
