"""Lucy's own tools. Each may be used only where it is configured and allowed."""

from collections.abc import Collection, Sequence
from dataclasses import replace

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
    families: list[tuple[bool, str, Sequence[Tool]]] = [
        ("channel" in reach, "editing notes", memory.TOOLS),
        # A run cannot create schedules, or one could breed without end.
        (
            "channel" in reach and not request.schedule,
            "routines, monitors, schedules",
            schedules.TOOLS,
        ),
        ("channel" in reach, "decisions, dropping a to-do", todos.TOOLS),
        ("channel" in reach, "skills", [load_skill, save_skill]),
        ("channel" in reach, "Slack messages", [slack.read_slack]),
        (True, "files, spreadsheets, PDFs, charts", [*files.TOOLS, *documents.TOOLS]),
        ("web" in reach, "the web", web.offered(settings)),
        (True, "sums", arithmetic.TOOLS),
        ("sandbox" in reach, "commands", cmd.TOOLS),
        (request.is_quiet, "reporting a check", [schedules.report_check]),
        ("workspace" in reach, "Slack messages", [slack.search_slack, slack.send_slack_message]),
        ("email" in reach, "email", email.TOOLS),
        ("spaces" in reach, "publishing pages", spaces.TOOLS),
    ]
    return [
        replace(tool, topic=topic)
        for is_offered, topic, tools in families
        if is_offered
        for tool in tools
    ]
