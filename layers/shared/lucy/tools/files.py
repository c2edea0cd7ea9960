"""Reading the files of the thread."""

from typing import TYPE_CHECKING

from pydantic import Field

from lucy.agent.attachments import page
from lucy.agent.thread_files import thread_files
from lucy.documents.reading import Unreadable, is_image, read_image
from lucy.slack.files import NoFile, download
from lucy.text.data import as_data
from lucy.tools.tool import Arguments, Tool, ToolFailed, tool

if TYPE_CHECKING:
    from lucy.agent.run import Run

IMAGE_FOLLOWS = "The image follows these results."


class Reading(Arguments):
    name: str
    start: int = Field(0, ge=0, description="The character to read from")


@tool("read", "read a file")
def read_file(arguments: Reading, run: "Run") -> str:
    """Read a file in this thread, or more of one that was cut, or look at an image in it."""
    files = thread_files(run)
    if (file := files.get(arguments.name)) is None:
        names = as_data("the thread's files", "\n".join(files) or "(none)")
        raise ToolFailed(f"This thread has no file of that name.\n{names}")
    try:
        content = download(file, run.settings)
        if not is_image(file.name):
            return as_data("a file", page(file, content, run.settings, arguments.start))
        read_image(content)  # So that a broken one fails here, with its cause.
    except (NoFile, Unreadable) as error:
        raise ToolFailed(str(error)) from None
    return IMAGE_FOLLOWS


TOOLS: tuple[Tool, ...] = (read_file,)
