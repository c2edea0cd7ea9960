"""Files in Slack as the model is shown them: masked, capped, and with each failure's cause."""

from collections.abc import Sequence

from lucy import parallel
from lucy.config import Settings
from lucy.conversation import File
from lucy.dialogue import Image
from lucy.documents.reading import Unreadable, is_image, read_image, read_text
from lucy.pipeline.secrets import mask
from lucy.session.records import Attachments
from lucy.slack.files import NoFile, download

PAGE_CHARACTERS = 15_000
"""At four bytes a character, a page still fits a tool's result."""
TOTAL_CHARACTERS = 40_000
MOST_FILES = 10
MOST_IMAGES = 4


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
