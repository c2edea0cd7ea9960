"""Bytes as text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import TextIO

from bs4 import UnicodeDammit

from lucy.documents.reading.limits import MB, MOST_CHARACTERS, Unreadable
from lucy.documents.reading.parts import Part, Source

_CONTROL = re.compile("[\x00-\x08\x0e-\x1a]")
_BEYOND_ASCII, _BETWEEN_CHARACTERS = re.compile(rb"[\x80-\xff]"), re.compile(rb'[\n"]')


@dataclass(frozen=True)
class Text:
    """A text file, which can be read any number of times without being held in memory."""

    path: Path
    encoding: str

    @classmethod
    def of(cls, path: Path, *, is_html: bool = False) -> "Text":
        found = UnicodeDammit(_telling_part(path), user_encodings=["utf-8"], is_html=is_html)
        start = (found.unicode_markup or "")[:8192]
        # Any bytes can be decoded somehow. A tenth of random ones are control characters.
        if not found.original_encoding or len(_CONTROL.findall(start)) > 1 + len(start) // 50:
            raise Unreadable("It is not text in an encoding that I know, nor a format that I read.")
        return cls(path, found.original_encoding)

    def open(self) -> TextIO:
        """Every line ends in a bare newline, and a byte order mark is passed over."""
        file = self.path.open(encoding=self.encoding, errors="replace")
        if file.read(1) != "\ufeff":
            file.seek(0)
        return file

    @property
    def remarks(self) -> list[str]:
        if self.encoding == "utf-8":
            return []
        return [f"[It is not UTF-8, and was read as {self.encoding}]"]


def _telling_part(path: Path) -> bytes:
    """The bytes around the first that is not ASCII, which is all of a small file.

    Given a large one whole, the library would take running out of memory for a wrong encoding.
    """
    if path.stat().st_size <= MB:
        return path.read_bytes()
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as content:
        first = found.start() if (found := _BEYOND_ASCII.search(content)) else 0
        end = _BETWEEN_CHARACTERS.search(content, first + MB)
        return content[max(0, first - MB) : end.start() if end else None]


def read_plain(source: Source) -> Iterator[Part]:
    text = Text.of(source.path)
    yield from text.remarks
    with text.open() as file:
        yield file.read(MOST_CHARACTERS + 1)
