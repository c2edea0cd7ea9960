"""Lucy's own tools. Each may be used only where it is configured and allowed."""

from collections.abc import Sequence
from dataclasses import replace

from lucy.access import Access
from lucy.config import Settings
from lucy.conversation import Request, ScheduledRun, is_quiet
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


def own_tools(request: Request, access: Access, settings: Settings) -> list[Tool]:
    families: list[tuple[bool, str, Sequence[Tool]]] = [
        (access.includes("channel"), "editing notes", memory.TOOLS),
        # A run cannot create schedules, or one could breed without end.
        (
            access.includes("channel") and not isinstance(request, ScheduledRun),
            "routines, monitors, schedules",
            schedules.TOOLS,
        ),
        (access.includes("channel"), "decisions, dropping a to-do", todos.TOOLS),
        (access.includes("channel"), "skills", [load_skill, save_skill]),
        (access.includes("channel"), "Slack messages", [slack.read_slack]),
        (True, "files, spreadsheets, PDFs, charts", [*files.TOOLS, *documents.TOOLS]),
        (settings.has_web, "the web", web.offered(settings)),
        (True, "sums", arithmetic.TOOLS),
        (bool(settings.sandbox_function), "commands", cmd.TOOLS),
        (is_quiet(request), "reporting a check", [schedules.report_check]),
        (
            access.includes("workspace"),
            "Slack messages",
            [slack.search_slack, slack.send_slack_message],
        ),
        (access.includes("workspace") and bool(settings.mail_key), "email", email.TOOLS),
        (
            access.includes("workspace") and bool(settings.spaces_url),
            "publishing pages",
            spaces.TOOLS,
        ),
    ]
    return [
        replace(tool, topic=topic)
        for is_offered, topic, tools in families
        if is_offered
        for tool in tools
    ]
