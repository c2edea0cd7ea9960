"""Which reader a file gets, and what all that it finds comes to."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from pkgutil import resolve_name

from lucy.documents.reading.limits import (
    LARGEST_FILE,
    MB,
    MOST_CHARACTERS,
    MOST_PICTURES,
    Unreadable,
)
from lucy.documents.reading.parts import Member, Part, Picture, Reader, Source, Table

# By name, so that a format's library loads only when a file needs it.
_READERS = {
    "tables.delimited:read_delimited": "csv tsv tab psv",
    "tables.delimited:read_maybe_delimited": "txt",
    "tables.records:read_json": "json jsonl ndjson",
    "tables.xlsx:read_xlsx": "xlsx xlsm xltx",
    "tables.xls:read_xls": "xls",
    "tables.ods:read_ods": "ods",
    "prose.docx:read_docx": "docx docm dotx",
    "prose.pptx:read_pptx": "pptx pptm ppsx",
    "prose.odt:read_odt": "odt odp",
    "prose.rtf:read_rtf": "rtf",
    "prose.html:read_html": "html htm xhtml",
    "prose.mail:read_mail": "eml",
    "pdf:read_pdf": "pdf",
    "images:read_image": "png jpg jpeg gif webp bmp tif tiff heic heif",
    "archive:read_zip": "zip",
}
_BY_ENDING = {ending: reader for reader, endings in _READERS.items() for ending in endings.split()}
_SAVE_AS = {
    **dict.fromkeys(("xlsb", "numbers"), "XLSX or CSV"),
    **dict.fromkeys(("doc", "pages"), "DOCX or PDF"),
    **dict.fromkeys(("ppt", "keynote"), "PPTX or PDF"),
    **dict.fromkeys(("gz", "tgz", "tar", "7z", "rar"), "a ZIP"),
    "msg": "EML or PDF",
}


@dataclass(frozen=True)
class Reading:
    text: str
    tables: tuple[Table, ...] = ()
    pictures: tuple[Picture, ...] = ()


def read(name: str, path: Path, folder: Path) -> Reading:
    """All that a file holds, with its tables and pictures in `folder`. Raises `Unreadable`."""
    lines, tables, pictures, size = [], [], [], 0
    for part in _parts(Source(name, path, folder)):
        match part:
            case str() if size <= MOST_CHARACTERS:
                lines.append(part)
                size += len(part) + 1
            case Table():
                tables.append(part)
            case Picture():
                pictures.append(part)
    text = "\n".join(lines).rstrip()
    if not (text or pictures):
        raise Unreadable("It is empty.")
    if size > MOST_CHARACTERS + 1:
        text = f"{text[:MOST_CHARACTERS]}\n[cut: only {MOST_CHARACTERS:,} characters are read]"
    return Reading(text, tuple(tables), tuple(pictures[:MOST_PICTURES]))


def _parts(source: Source) -> Iterator[Part]:
    ending = PurePosixPath(source.name).suffix.lower().removeprefix(".")
    if ending in _SAVE_AS:
        raise Unreadable(f"I do not read .{ending} files. Send it as {_SAVE_AS[ending]}.")
    if not (size := source.path.stat().st_size):
        raise Unreadable("It is empty.")
    if size > LARGEST_FILE:
        raise Unreadable(f"It is larger than {LARGEST_FILE // MB} MB, the most that I read.")
    reader: Reader = resolve_name(f"{__package__}.{_BY_ENDING.get(ending, 'plain:read_plain')}")
    for part in reader(source):
        if isinstance(part, Member):
            yield f"=== {part.name} ==="
            try:
                yield from _parts(replace(source, name=part.name, path=part.path))
            except Unreadable as error:
                yield f"[could not be read: {error}]"
        else:
            yield part
