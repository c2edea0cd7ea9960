"""Reading a message's files with an ear for a stop, and the pictures that a step asked for."""

import time
from dataclasses import replace

from lucy.agent.shift import STOP_CHECK_SECONDS, StopHeard
from lucy.completion import Completion
from lucy.conversation import Request, Stop, Words
from lucy.provenance import source_of
from lucy.services import Services
from lucy.session.records import Attachments, Shown
from lucy.slack.files import looked_up
from lucy.slack.text import told_apart
from lucy.store import inbox
from lucy.tools import files
from lucy.tools.thread_files import thread_files
from lucy.tools.tool import ToolContext

STOPPED = "[The files were not opened. read_file opens them]"


def attached_to(services: Services, message: Request) -> Attachments:
    checked = time.monotonic()

    def heed_stop() -> None:
        nonlocal checked
        if time.monotonic() - checked >= STOP_CHECK_SECONDS:
            checked, waiting = time.monotonic(), inbox.waiting(services.table, message.inbox)
            if any(isinstance(each, Stop) and each.user == message.user for each in waiting):
                raise StopHeard

    if not (isinstance(message, Words) and message.files):
        return Attachments()
    workspace = services.workspace(message.inbox, message.user, heed_stop)
    source = source_of(message.channel, message.slack_ts)
    given = told_apart(looked_up(message.files, services.slack))
    try:
        return files.read_attachments(workspace, [replace(each, source=source) for each in given])
    except StopHeard:
        return Attachments(STOPPED)


def wanted_pictures(context: ToolContext) -> Shown | None:
    """Those that the last step asked to see. Most endpoints take no image in a result."""
    step, results = context.task.latest(Completion, Shown).record, context.task.results
    pages = dict.fromkeys(
        (page.name, page.picture)
        for call in (step.calls if isinstance(step, Completion) else ())
        if call.name == files.read_file.name and call.id in results
        if results[call.id].text.endswith(files.IMAGE_FOLLOWS)
        for page in [files.read_file.check(call.parsed() or {})]
    )
    if not pages:
        return None
    by_name, opened = thread_files(context), []
    for name, first in pages:
        if name in by_name:
            reading = files.told(context.workspace, by_name[name])
            reading = replace(reading, text="") if reading.pictures else reading
            opened.append(files.Opened(name, reading, first))
    return Shown(files.shown(context.workspace, opened))
