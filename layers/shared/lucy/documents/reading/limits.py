"""What is too much to read, and how a file is refused."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

MOST_CHARACTERS = 1_000_000
MOST_CELLS = 1_000_000
MOST_UNPACKED = 50 * 2**20
_OLE = b"\xd0\xcf\x11\xe0"


class Unreadable(Exception):
    """A file cannot be read. The message names the cause."""


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Turn any error into `Unreadable`, since parsers raise nearly anything for a broken file."""
    try:
        yield
    except Unreadable:
        raise
    except Exception as error:
        raise Unreadable(f"It is damaged, or not really {kind}.") from error


def checked_archive(content: bytes) -> io.BytesIO:
    """Refuse an encrypted or oversized archive. zipfile never unpacks past the listed sizes."""
    if content.startswith(_OLE):  # Office wraps an encrypted file in its old container.
        raise Unreadable("It is password-protected, or in an old Office format.")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED:
            raise Unreadable(f"Unpacked it is over {MOST_UNPACKED // 2**20} MB, the most I read.")
    return io.BytesIO(content)


def capped(parts: Iterable[str]) -> str:
    """Join the parts, and stop asking for more once there is enough."""
    kept, size = [], 0
    for part in parts:
        kept.append(part)
        if (size := size + len(part) + 1) > MOST_CHARACTERS + 1:
            mark = f"[cut: only the first {MOST_CHARACTERS:,} characters of a file are read]"
            return "\n".join(kept)[:MOST_CHARACTERS] + f"\n{mark}"
    return "\n".join(kept)


def decoded(content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Unreadable(
            f"It is not UTF-8 text (line {line}). Save it as UTF-8, or as XLSX, DOCX or PDF."
        ) from None
    if "\0" in text:
        raise Unreadable("It is binary, not UTF-8 text. Save it as UTF-8, or as XLSX, DOCX or PDF.")
    return text
