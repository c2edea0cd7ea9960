"""Lucy's own tools. Each may be used only where it is configured and allowed."""

from collections.abc import Collection, Sequence

from lucy.config import Settings
from lucy.conversation import Message
from lucy.tools import (
    arithmetic,
    cmd,
    documents,
    email,
    files,
    memory,
    schedules,
    slack,
    spaces,
    todos,
    web,
)
from lucy.tools.skills import load_skill, save_skill
from lucy.tools.tool import Tool


def own_tools(request: Message, reach: Collection[str], settings: Settings) -> list[Tool]:
    families: list[tuple[bool, Sequence[Tool]]] = [
        ("channel" in reach, memory.TOOLS),
        # A run cannot create schedules, or one could breed without end.
        ("channel" in reach and not request.schedule, schedules.TOOLS),
        ("channel" in reach, [*todos.TOOLS, load_skill, save_skill, slack.read_slack]),
        (True, [*files.TOOLS, *documents.TOOLS]),
        ("web" in reach, web.offered(settings)),
        (True, arithmetic.TOOLS),
        ("sandbox" in reach, cmd.TOOLS),
        (request.is_quiet, [schedules.report_check]),
        ("workspace" in reach, [slack.search_slack, slack.send_slack_message]),
        ("email" in reach, email.TOOLS),
        ("spaces" in reach, spaces.TOOLS),
    ]
    return [tool for is_offered, tools in families if is_offered for tool in tools]
