"""A reading as a page to be searched: its title and words, less what is said to the model."""

import re

from lucy.documents.reading.limits import Unreadable
from lucy.documents.reading.parts import Reading

_FOR_THE_MODEL = re.compile(r"(?:\[(?:To compute on:|It is not UTF-8).*\]\n)*(?:\[title\] (.*)\n)?")
_LEFT_OUT = re.compile(r"^\[((?:cut|could not be read):.*)\]$", re.MULTILINE)


def as_a_page(reading: Reading) -> tuple[str, str]:
    """The title that the file gives itself, if any, and its text. Raises `Unreadable`."""
    if reading.pictures and reading.has_only_remarks:
        raise Unreadable("It is a picture or a scan, with no text to search.")
    opening = _FOR_THE_MODEL.match(reading.text)
    assert opening
    return (opening[1] or "").strip(), reading.text[opening.end() :]


def left_out(name: str, reading: Reading) -> str:
    """What of the file a search will not find, if anything."""
    if name.lower().endswith(".pdf") and reading.pictures:
        return "its pictures and scanned pages are not searched"
    return found[1] if (found := _LEFT_OUT.search(reading.text)) else ""
