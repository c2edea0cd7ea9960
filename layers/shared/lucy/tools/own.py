"""Lucy's own tools. Each is offered only where it is configured and allowed."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lucy.tools import memory, schedules, todos
from lucy.tools.skills import load_skill, save_skill
from lucy.tools.tool import Tool

if TYPE_CHECKING:
    from lucy.agent.run import Run


def own_tools(run: "Run") -> list[Tool]:
    has_memory = "channel" in run.task.opened.reach
    request = run.task.request
    families: list[tuple[bool, Sequence[Tool]]] = [
        (has_memory, [load_skill, save_skill, *memory.TOOLS, *todos.TOOLS]),
        # A run cannot create schedules, or one could breed without end.
        (bool(run.task.opened.reach) and not request.schedule, schedules.TOOLS),
        (request.is_quiet, [schedules.report_check]),
    ]
    return [tool for is_offered, tools in families if is_offered for tool in tools]
