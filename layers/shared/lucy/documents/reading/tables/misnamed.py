"""Files that are not what their ending says, as banks and web apps export them."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name

from lucy.documents.reading.limits import Unreadable, opening, parsing
from lucy.documents.reading.parts import Member, Part, Source

_KINDS = {
    "pdf": rb"%PDF-",
    # Excel's old container, or the bare records of its first versions.
    "xls": rb"\xd0\xcf\x11\xe0|\x09[\x02\x04\x08]?[\x04\x06\x08\x10]",
    "xml": rb"(?s)(<\?xml.*)?<(\w+:)?Workbook\b",
    "eml": rb"(?i)MIME-Version:",
    "html": rb"(?i)(<\?xml[^>]*>\s*)?<(!doctype html|!--|(html|head|meta|body|style|table|div)\b)",
}
# By name, as in `formats`: each of these may hand a file to any other.
_READERS = {
    "csv": "delimited:read_delimited",
    "xlsx": "xlsx:read_xlsx",
    "xls": "xls:read_xls",
    "ods": "ods:read_ods",
    "xml": "xml_2003:read_xml_2003",
    "html": "html_sheet:read_html_sheet",
}
_REFUSED = {
    "zip": "a ZIP archive. Send it with a name that ends in .zip",
    "xlsb": "a binary workbook (XLSB), which I do not read. Send it as XLSX or CSV",
    "numbers": "a Numbers document, which I do not read. Send it as XLSX or CSV",
}
_BINARY = re.compile(rb"(?s)(?!\xff\xfe|\xfe\xff).*[\0-\x08]")
_INSIDE = {"xl/workbook.bin": "xlsb", "word/document.xml": "docx", "Index/Document.iwa": "numbers"}


def true_ending(path: Path) -> str:
    """What a file that is named as a table is. Whatever has no known opening is `csv`."""
    start = opening(path, 2_048)
    if start.startswith(b"PK\3\4"):
        with parsing("a workbook"), zipfile.ZipFile(path) as archive:
            names = set(archive.namelist())
        if other := next((ending for name, ending in _INSIDE.items() if name in names), None):
            return other
        if "content.xml" in names:
            return "ods"
        return "xlsx" if "_rels/.rels" in names or "_rels\\.rels" in names else "zip"
    if start.startswith(b"\xd0\xcf\x11\xe0") and _is_encrypted(path):
        raise Unreadable("It is password-protected.")
    # These openings are ASCII, with zeros between in UTF-16.
    start = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \r\n")
    return next((ending for ending, mark in _KINDS.items() if re.match(mark, start)), "csv")


def _is_encrypted(path: Path) -> bool:
    return "EncryptedPackage".encode("utf-16-le") in path.read_bytes()


def as_it_is(source: Source, ending: str) -> Iterator[Part]:
    if ending in _REFUSED:
        raise Unreadable(f"It is really {_REFUSED[ending]}.")
    if ending == "csv" and _BINARY.match(opening(source.path, 2_048)):
        raise Unreadable("It is damaged, or not really a workbook.")
    kind = {"csv": "plain text", "eml": "a web archive"}.get(ending, ending.upper())
    yield f"[Despite its name it is {kind}, and is read as that]"
    if ending in _READERS:
        yield from resolve_name(f"{__package__}.{_READERS[ending]}")(source)
    else:
        yield Member(f"{source.name}.{ending}", source.path)
