"""Which reader a file gets, and what all that it finds comes to."""

from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from pkgutil import resolve_name

from lucy.documents.reading.limits import (
    LARGEST_FILE,
    MB,
    MOST_CHARACTERS,
    MOST_MEMBERS,
    MOST_PICTURES,
    TOO_LARGE,
    Unreadable,
    opening,
)
from lucy.documents.reading.parts import Member, Picture, Reader, Reading, Source, Table
from lucy.text.cutting import start_of

MOST_TABLES = 100
DEEPEST = 3
"""How many archives or mails may lie one within another."""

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
_MAY_HOLD_TABLES = ("tables.", "archive", "prose.mail")
_SAVE_AS = {
    **dict.fromkeys(("xlsb", "numbers"), "XLSX or CSV"),
    **dict.fromkeys(("doc", "pages"), "DOCX or PDF"),
    **dict.fromkeys(("ppt", "key"), "PPTX or PDF"),
    **dict.fromkeys(("gz", "tgz", "tar", "7z", "rar"), "a ZIP"),
    "msg": "EML or PDF",
}


def read(name: str, path: Path, folder: Path, is_hers: bool = False) -> Reading:
    """All that a file holds, with its tables and pictures in `folder`. Raises `Unreadable`."""
    found = _Found()
    source = Source(name, path, folder)
    found.take(source, _reader(source, is_hers=is_hers), ())
    return found.reading()


def may_hold_tables(name: str) -> bool:
    return _BY_ENDING.get(_ending(name), "").startswith(_MAY_HOLD_TABLES)


def is_a_picture(name: str) -> bool:
    return _BY_ENDING.get(_ending(name), "").startswith("images:")


def _ending(name: str) -> str:
    return PurePosixPath(name).suffix.lower().removeprefix(".")


def _reader(source: Source, *, is_hers: bool = False) -> Reader:
    ending = _ending(source.name)
    # Keynote shares its ending with cryptographic keys, but its files are ZIPs inside.
    if ending in _SAVE_AS and (ending != "key" or opening(source.path).startswith(b"PK\3\4")):
        raise Unreadable(f"I do not read .{ending} files. Send it as {_SAVE_AS[ending]}.")
    if not (size := source.path.stat().st_size):
        raise Unreadable("It is empty.")
    if size > LARGEST_FILE:
        raise Unreadable(TOO_LARGE)
    name = _BY_ENDING.get(ending, "plain:read_plain")
    name = "computed:read_computed" if is_hers and ending == "csv" else name
    reader: Reader = resolve_name(f"{__package__}.{name}")
    return reader


class _TooMuchWithin(Unreadable):
    """The limits hold for all that is within a file together, so this refuses the whole of it."""


@dataclass
class _Found:
    """What has been found in a file, and in the files within it."""

    lines: list[str] = field(default_factory=list)
    tables: dict[str, Table] = field(default_factory=dict)
    pictures: list[Picture] = field(default_factory=list)
    characters: int = 0
    members: int = 0
    unpacked: int = 0

    def take(self, source: Source, reader: Reader, within: tuple[str, ...]) -> None:
        """`within` names the files around this one, the outermost first."""
        names, has_a_table = (*within, source.name), False
        for part in reader(source):
            match part:
                case str():
                    self._say(part)
                case Table():
                    self._name(part, (*names, part.name) if has_a_table else names)
                    has_a_table = True
                case Picture():
                    label = ", ".join(filter(None, (*names[1:], part.label)))
                    self.pictures.append(replace(part, label=label))
                case Member():
                    self._open(replace(source, name=part.name, path=part.path), names)

    def reading(self) -> Reading:
        text = "\n".join(self.lines).rstrip()
        if not (text or self.pictures):
            raise Unreadable("It is empty.")
        tables, pictures = [*self.tables.values()][:MOST_TABLES], self.pictures[:MOST_PICTURES]
        above = [f"[To compute on: {table}]" for table in tables]
        if len(self.tables) > MOST_TABLES:
            above.append(f"[Only {MOST_TABLES} of {len(self.tables):,} tables can be computed on]")
        if len(self.pictures) > MOST_PICTURES:
            above.append(f"[Only {MOST_PICTURES} of its {len(self.pictures):,} pictures are given]")
        if self.characters > MOST_CHARACTERS + 1:
            cut = f"[cut: only the first {MOST_CHARACTERS:,} characters of a file are read]"
            text = f"{start_of(text, MOST_CHARACTERS).rstrip()}\n{cut}"
        return Reading("\n".join([*above, text]), tuple(tables), tuple(pictures))

    def _say(self, line: str) -> None:
        if self.characters <= MOST_CHARACTERS + 1:
            self.lines.append(line)
            self.characters += len(line) + 1

    def _name(self, table: Table, names: tuple[str, ...]) -> None:
        """SQL tells no names apart by case, and a disk takes no slash in one."""
        name = stem = ".".join([names[0], *(each.replace("/", "_") for each in names[1:])])
        for number in range(2, len(self.tables) + 2):
            name = f"{stem}.{number}" if name.lower() in self.tables else name
        self.tables[name.lower()] = replace(table, name=name)

    def _open(self, member: Source, within: tuple[str, ...]) -> None:
        self.members += 1
        self.unpacked += member.path.stat().st_size
        if self.members > MOST_MEMBERS:
            raise _TooMuchWithin(f"It holds over {MOST_MEMBERS} files, the most that I read.")
        if self.unpacked > LARGEST_FILE:
            raise _TooMuchWithin(f"Unpacked it is over {LARGEST_FILE // MB} MB, the most I read.")
        if len(within) > DEEPEST:
            raise _TooMuchWithin(f"It holds files within files over {DEEPEST} deep. Unpack it.")
        self._say(f"=== {' > '.join((*within[1:], member.name))} ===")
        try:
            self.take(member, _reader(member), within)
        except _TooMuchWithin:
            raise
        except Unreadable as error:
            self._say(f"[could not be read: {error}]")
