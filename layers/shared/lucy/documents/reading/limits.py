"""What is too much to read, and how a file is refused."""

import errno
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MB = 2**20
LARGEST_FILE = 200 * MB
MOST_CHARACTERS = 1_000_000
MOST_PICTURES = 60
MOST_MEMBERS = 200
TOO_LARGE = f"It is larger than {LARGEST_FILE // MB} MB, the most that I read."
_OLE = b"\xd0\xcf\x11\xe0"


class Unreadable(Exception):
    """A file cannot be read. The message names the cause."""


def is_disk_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno == errno.ENOSPC


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Turn any error into `Unreadable`, since parsers raise nearly anything for a broken file."""
    try:
        yield
    except (Unreadable, MemoryError):
        raise
    except Exception as error:
        if is_disk_full(error):
            raise
        raise Unreadable(f"It is damaged, or not really {kind}.") from error


def opening(path: Path, size: int = 8) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def package(path: Path, most_unpacked: int) -> zipfile.ZipFile:
    """Open a format that is a ZIP inside. zipfile never unpacks past the sizes that it lists."""
    if opening(path).startswith(_OLE):  # Office wraps an encrypted file in its old container.
        raise Unreadable("It is password-protected, or in an old Office format.")
    archive = zipfile.ZipFile(path)
    # Pictures and films make a file large, and are never unpacked.
    markup = (each for each in archive.infolist() if each.filename.endswith((".xml", ".rels")))
    if sum(each.file_size for each in markup) > most_unpacked:
        archive.close()
        raise unpacks_to_over(most_unpacked)
    return archive


def unpacks_to_over(limit: int) -> Unreadable:
    return Unreadable(f"Unpacked it is over {limit // MB:,} MB, the most that I read.")
