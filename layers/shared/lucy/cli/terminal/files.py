"""Files between the disk and the chat."""

import itertools
import re
from contextlib import suppress
from pathlib import Path

from lucy.conversation import NewFile
from lucy.documents.reading.limits import LARGEST_FILE
from lucy.local.errors import StackError


def load(typed: str) -> NewFile:
    """Read a file to attach. A path dragged into a terminal is quoted or has its spaces escaped."""
    try:
        spellings = (typed, typed.strip("'\""), re.sub(r"\\(.)", r"\1", typed))
        paths = (Path(each).expanduser() for each in spellings)
        if (path := next(filter(Path.is_file, paths), None)) is None:
            raise StackError(f"Cannot attach {typed!r}: there is no such file.")
        if path.stat().st_size > LARGEST_FILE:
            raise StackError(f"Cannot attach {typed!r}: it is over {LARGEST_FILE // 2**20} MB.")
        return NewFile(path.name.encode(errors="replace").decode(), path.read_bytes())
    except (OSError, RuntimeError) as error:
        raise StackError(f"Cannot attach {typed!r}: {error}.") from None


def save(folder: Path, name: str, content: bytes) -> Path:
    """Save a file. The model chose its name, so it may not leave the folder, hide or overwrite."""
    last = re.split(r"[/\\]", name)[-1]
    safe = Path(re.sub(r"[^\w. ()-]", "_", last).strip(". -") or "file")
    stem, suffix = safe.stem[:50], safe.suffix[:10]
    folder.mkdir(parents=True, exist_ok=True)
    numbers = itertools.count(2)
    path = folder / f"{stem}{suffix}"
    while True:
        with suppress(FileExistsError), path.open("xb") as file:
            file.write(content)
            return path
        path = folder / f"{stem}-{next(numbers)}{suffix}"
