"""The thread's files as the model is shown them: masked, in pages, and with any failure's cause."""

import base64
import time
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from lucy import parallel
from lucy.conversation import File
from lucy.dialogue import Image
from lucy.documents.reading.limits import Unreadable
from lucy.documents.reading.parts import Picture, Reading
from lucy.session.records import Attachments
from lucy.slack.files import NoFile
from lucy.store.workspace import Kept
from lucy.text.cutting import start_of
from lucy.text.data import as_data
from lucy.tools.thread_files import no_such, provenance_of, thread_files
from lucy.tools.tool import ON_FILES, Arguments, Family, Result, ToolContext, failing_on, tool
from lucy.workspace import LONGEST_SECONDS, OPENING_SECONDS, AnyFile, Workspace

IMAGE_FOLLOWS = "The image follows these results."
PAGE_CHARACTERS = 15_000
"""At four bytes a character, a page still fits a tool's result."""
TOTAL_CHARACTERS = 40_000
MOST_FILES = 10
MOST_IMAGES = 8
_NOT_OPENED = "[not opened: too much at once. read_file opens it]"


class Page(Arguments):
    name: str
    start: int = Field(0, ge=0, description="The character to read from")
    picture: int = Field(1, ge=1, description="The first scanned page or piece of an image to see")


@tool("read", "read a file", seconds=lambda _: LONGEST_SECONDS, **ON_FILES)
def read_file(arguments: Page, context: ToolContext) -> Result:
    """Read a file, canvas or voice clip in this thread, or more of one, or look at an image."""
    files = thread_files(context)
    # A stub goes by its id until Slack has been asked for its name.
    by_id = {each.id: each for each in files.values() if isinstance(each, File) and each.id}
    if (file := (by_id | files).get(arguments.name)) is None:
        raise no_such("file", list(files))
    with failing_on(NoFile, Unreadable):
        reading = context.workspace.read(file)
        if arguments.picture > max(1, len(reading.pictures)):
            raise Unreadable(f"It has only {len(reading.pictures)} pictures.")
        text = page(reading.text, arguments.start) if arguments.picture == 1 else ""
    follows = IMAGE_FOLLOWS if reading.pictures and not (text and arguments.start) else ""
    return Result(
        "\n".join(filter(None, (text and as_data("a file", text), follows))),
        provenance=provenance_of(file),
        supplied=text if isinstance(file, File) and not file.is_hers else "",
    )


def page(text: str, start: int, size: int = PAGE_CHARACTERS) -> str:
    if start and start >= len(text):
        raise Unreadable(f"It has only {len(text):,} characters.")
    if start + size >= len(text):
        return text[start:]
    end = start + len(start_of(text[start:], size))
    mark = f"[cut at character {end:,} of {len(text):,}. read_file with start={end} reads on]"
    return text[start:end].removesuffix("\n") + f"\n{mark}"


@dataclass(frozen=True)
class Opened:
    """A file, and how much of it is wanted."""

    name: str
    reading: Reading
    first_picture: int = 1


def read_attachments(workspace: Workspace, files: Sequence[File]) -> Attachments:
    """They are parsed one at a time, since each may take much memory."""
    to_copy = [each for each in files[:MOST_FILES] if each.form != "clip"]
    copies = dict(zip(to_copy, workspace.copy_each(to_copy), strict=True))
    opened, too_late = [], time.monotonic() + OPENING_SECONDS
    for number, file in enumerate(files):
        is_left = number >= MOST_FILES or time.monotonic() > too_late
        reading = Reading(_NOT_OPENED) if is_left else told(workspace, file, copies.get(file))
        opened.append(Opened(file.name, reading))
    return shown(workspace, opened)


def told(workspace: Workspace, file: AnyFile, copy: Kept | NoFile | None = None) -> Reading:
    try:
        if isinstance(copy, NoFile):
            raise copy
        return workspace.read(file, copy)
    except (NoFile, Unreadable) as error:
        return Reading(workspace.masked(f"[could not be read. Tell the asker why: {error}]"))


def shown(workspace: Workspace, files: Sequence[Opened]) -> Attachments:
    """The files share the room for text, and that for pictures."""
    texts = sum(bool(each.reading.text) for each in files)
    characters = min(PAGE_CHARACTERS, TOTAL_CHARACTERS // max(1, min(texts, MOST_FILES)))
    share = max(1, MOST_IMAGES // max(1, sum(bool(each.reading.pictures) for each in files)))
    blocks: list[str] = []
    seen: list[tuple[str, Picture]] = []
    for file in files:
        name, rest = workspace.masked(file.name), file.reading.pictures[file.first_picture - 1 :]
        taken = rest[: min(share, MOST_IMAGES - len(seen))]
        seen += [(", ".join(filter(None, (name, each.label))), each) for each in taken]
        lines = [page(file.reading.text, 0, characters)]
        if left := len(rest) - len(taken):
            more = f"read_file with picture={file.first_picture + len(taken)} shows more"
            lines.append(f"[Pictures not shown here: {left}. {more}]")
        if text := "\n".join(filter(None, lines)):
            blocks.append(f"=== {name} ===\n{text}")
    images = parallel.each(lambda each: _image(workspace, *each), seen)
    return Attachments("\n\n".join(blocks), tuple(images))


def _image(workspace: Workspace, name: str, picture: Picture) -> Image:
    encoded = base64.b64encode(workspace.objects.get(picture.path.as_posix())).decode()
    return Image(workspace.masked(name), f"data:image/{picture.kind};base64,{encoded}")


FAMILY = Family([read_file], topic="files")
