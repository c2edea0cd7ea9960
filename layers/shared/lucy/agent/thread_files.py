"""The files of a task's thread."""

from contextlib import suppress
from typing import TYPE_CHECKING

from lucy.conversation import File
from lucy.slack import history
from lucy.slack.client import SlackFailed
from lucy.slack.text import files_of

if TYPE_CHECKING:
    from lucy.agent.run import Run


def thread_files(run: "Run") -> dict[str, File]:
    """By name, oldest first, hers included. Of two with one name, the later counts."""
    # A line that joined from the top of a DM is not in the thread.
    found = [(m.ts, m.files) for task in run.session.tasks.values() for m in task.words]
    with suppress(SlackFailed):
        messages = history.replies(run.services.slack, run.session.thread)
        found += [(message["ts"], files_of(message)) for message in messages]
    return {
        file.name: file for _, files in sorted(found, key=lambda each: each[0]) for file in files
    }
