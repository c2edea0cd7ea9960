"""Lucy's own tools. Each is offered only where it is configured and allowed."""

from typing import TYPE_CHECKING

from lucy.tools.skills import load_skill
from lucy.tools.tool import Tool

if TYPE_CHECKING:
    from lucy.agent.run import Run


def own_tools(run: "Run") -> list[Tool]:
    is_inside = "workspace" in run.task.opened.reach
    families = [
        (is_inside, [load_skill]),
    ]
    return [tool for is_offered, tools in families if is_offered for tool in tools]
