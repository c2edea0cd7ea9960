"""The thread's files as the model is shown them: masked, capped, and with each failure's cause."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from pydantic import Field

from lucy import parallel
from lucy.config import Settings
from lucy.conversation import File, Thread
from lucy.dialogue import Image
from lucy.documents.reading import Unreadable, is_image, read_image, read_text
from lucy.pipeline.secrets import mask
from lucy.provenance import Provenance, source_of
from lucy.session.erased import Erasures
from lucy.session.records import Attachments
from lucy.session.tasks import Tasks
from lucy.slack import history
from lucy.slack.client import Slack, SlackFailed
from lucy.slack.files import NoFile, download
from lucy.slack.text import files_of
from lucy.text.data import as_data
from lucy.tools.tool import Arguments, Family, Result, ToolContext, ToolFailed, failing_on, tool

IMAGE_FOLLOWS = "The image follows these results."
PAGE_CHARACTERS = 15_000
"""At four bytes a character, a page still fits a tool's result."""
TOTAL_CHARACTERS = 40_000
MOST_FILES = 10
MOST_IMAGES = 4


class Reading(Arguments):
    name: str
    start: int = Field(0, ge=0, description="The character to read from")


@tool("read", "read a file")
def read_file(arguments: Reading, context: ToolContext) -> Result:
    """Read a file in this thread, or more of one that was cut, or look at an image in it."""
    files = thread_files(context.services.slack, context.thread, context.tasks)
    if (file := files.get(arguments.name)) is None:
        names = as_data("the thread's files", "\n".join(files) or "(none)")
        raise ToolFailed(f"This thread has no file of that name.\n{names}")
    with failing_on(NoFile, Unreadable):
        content = download(file, context.settings)
        provenance = Provenance(sources=(file.source,))
        if is_image(file.name):
            read_image(content)  # So that a broken one fails here, with its cause.
            return Result(IMAGE_FOLLOWS, provenance=provenance)
        text = page(file, content, context.settings, arguments.start)
    return Result(
        as_data("a file", text), provenance=provenance, supplied="" if file.is_hers else text
    )


def read_attachments(files: Sequence[File], settings: Settings) -> Attachments:
    images = [file for file in files if is_image(file.name)][:MOST_IMAGES]
    texts = [file for file in files if not is_image(file.name)][:MOST_FILES]
    share = min(PAGE_CHARACTERS, TOTAL_CHARACTERS // max(len(texts), 1))
    contents = {file: parallel.start(download, file, settings) for file in (*images, *texts)}
    told, seen = [], []
    for file in files:  # Parsed one at a time, since each may take much memory.
        try:
            if file in images:
                name = mask(file.name, settings.secrets)
                seen.append(Image(name, read_image(contents[file].result())))
                continue
            if file in texts:
                text = page(file, contents[file].result(), settings, 0, share)
            else:
                text = "[not opened: too many files at once. read_file opens it]"
        except (NoFile, Unreadable) as error:
            text = f"[could not be read. Tell the asker why: {error}]"
        told.append(f"=== {mask(file.name, settings.secrets)} ===\n{text}")
    return Attachments("\n\n".join(told), tuple(seen))


def page(
    file: File, content: bytes, settings: Settings, start: int, size: int = PAGE_CHARACTERS
) -> str:
    # Masked before the cut, which could otherwise leave half of a secret unrecognised.
    text = mask(read_text(file.name, content), settings.secrets)
    if start >= len(text):
        raise Unreadable(f"It has only {len(text):,} characters.")
    if (end := start + size) >= len(text):
        return text[start:]
    # Half a row would pass for a whole one, with a smaller number in it.
    end = text.rfind("\n", start + size // 2, end) + 1 or end
    mark = f"[cut at character {end:,} of {len(text):,}. read_file with start={end} reads on]"
    return text[start:end].removesuffix("\n") + f"\n{mark}"


def thread_files(slack: Slack, thread: Thread, tasks: Tasks) -> dict[str, File]:
    """The files by name, oldest first, hers included. Of two with one name, the later counts."""
    said = [each for task in tasks.values() for each in task.words]
    lucy = next((task.request.lucy for task in tasks.values()), "")
    # A line that joined from the top of a DM is not in the thread.
    found = [(each.edits or each.ts, each.user, each.files) for each in said]
    with suppress(SlackFailed):
        found += [(m["ts"], m.get("user", ""), files_of(m)) for m in history.replies(slack, thread)]
    files = (
        replace(file, source=source_of(thread.channel, ts), is_hers=user == lucy)
        for ts, user, its in sorted(found, key=lambda each: each[0])
        for file in its
    )
    deleted = Erasures.of(tasks).sources
    return {file.name: file for file in files if file.source not in deleted}


FAMILY = Family([read_file], topic="files")
