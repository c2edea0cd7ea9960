"""Lucy's own tools. Each is offered only where it is configured and allowed."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lucy.tools import cmd, documents, email, files, memory, schedules, slack, spaces, todos, web
from lucy.tools.skills import load_skill, save_skill
from lucy.tools.tool import Tool

if TYPE_CHECKING:
    from lucy.agent.run import Run


def own_tools(run: "Run") -> list[Tool]:
    request, reach = run.task.request, run.task.opened.reach
    families: list[tuple[bool, Sequence[Tool]]] = [
        (True, [*files.TOOLS, *documents.TOOLS]),
        ("web" in reach, web.offered(run.settings)),
        ("sandbox" in reach, cmd.TOOLS),
        (
            "channel" in reach,
            [load_skill, save_skill, *memory.TOOLS, *todos.TOOLS, slack.read_slack],
        ),
        # A run cannot create schedules, or one could breed without end.
        ("channel" in reach and not request.schedule, schedules.TOOLS),
        (request.is_quiet, [schedules.report_check]),
        ("workspace" in reach, [slack.search_slack, slack.send_slack_message]),
        ("email" in reach, email.TOOLS),
        ("spaces" in reach, spaces.TOOLS),
    ]
    return [tool for is_offered, tools in families if is_offered for tool in tools]
