"""Word's fields, which DOCX and RTF store alike: an instruction, then the result last shown."""

import re

from lucy.documents.reading.prose.numerals import whole
from lucy.documents.reading.prose.symbols import shown

_LINK = re.compile(
    r'\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\]\S*))(?:\s+\\l\s+"([^"]*)")?', re.IGNORECASE
)
_SYMBOL = re.compile(r'\s*SYMBOL\s+(\d{1,3})\s+\\f\s+"([^"]*)"', re.IGNORECASE)
# Entries for an index or a table of contents, and other fields that never show anything.
_SILENT = frozenset(("", "XE", "TC", "TA", "RD", "SET", "ASK", "ADVANCE", "PRIVATE", "ADDIN"))


def link_of(instruction: str) -> str:
    if not (found := _LINK.match(instruction)):
        return ""
    return (found[1] or found[2] or "") + (f"#{found[3]}" if found[3] else "")


def without_result(instruction: str) -> str:
    if found := _SYMBOL.match(instruction):
        return shown(chr(whole(found[1])), found[2])
    words = instruction.split()
    return "" if "".join(words[:1]).upper() in _SILENT else f"[field: {' '.join(words)}]"
