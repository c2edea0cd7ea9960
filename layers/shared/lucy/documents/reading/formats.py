"""Which reader a file gets, by its name."""

from pathlib import PurePosixPath

from lucy.documents.reading.delimited import read_delimited
from lucy.documents.reading.limits import Unreadable, capped, decoded
from lucy.documents.reading.pdf import read_pdf
from lucy.documents.reading.word import read_docx
from lucy.documents.reading.workbook import read_xlsx

_TABLES = {".csv": read_delimited, ".tsv": read_delimited, ".xlsx": read_xlsx, ".xlsm": read_xlsx}
_PROSE = {".pdf": read_pdf, ".docx": read_docx}
_SAVE_AS = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "XLSX or CSV"),
    **dict.fromkeys((".doc", ".odt", ".pages"), "DOCX or PDF"),
    **dict.fromkeys((".ppt", ".pptx", ".odp"), "PDF"),
    **dict.fromkeys((".heic", ".heif"), "JPEG or PNG"),
    **dict.fromkeys((".zip", ".gz", ".7z", ".rar"), "separate files"),
}


def read_text(name: str, content: bytes) -> str:
    """A file's content as text for the model. Raises `Unreadable`."""
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in _SAVE_AS:
        raise Unreadable(f"I do not read {suffix} files. Send it as {_SAVE_AS[suffix]}.")
    if not content:
        text = ""
    elif suffix in _TABLES:
        text = capped(table.as_text() for table in _TABLES[suffix](content))
    elif suffix in _PROSE:
        text = capped(_PROSE[suffix](content))
    else:
        text = capped([decoded(content).replace("\r\n", "\n").replace("\r", "\n")])
    if not text.strip():
        raise Unreadable("It is empty.")
    return text.rstrip("\n")


def clean_table(name: str, content: bytes) -> bytes | None:
    """The file as plain CSV, if it is one readable table. One sheet of several would mislead."""
    reader = _TABLES.get(PurePosixPath(name).suffix.lower())
    try:
        tables = reader(content) if reader else []
    except Unreadable:
        return None
    return tables[0].as_csv().encode() if len(tables) == 1 else None
