"""The text of a DOCX, with its headings, lists and tables in their places."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from lucy.documents.reading.limits import checked_archive, parsing

# python-docx's own `text` skips tracked insertions and form fields, so its XML is read instead.
_BLOCKS = "./w:p | ./w:tbl | ./w:sdt/w:sdtContent/w:p | ./w:sdt/w:sdtContent/w:tbl"
_RUNS = (
    ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]"
)


def read_docx(content: bytes) -> Iterator[str]:
    import docx
    from docx.enum.style import WD_STYLE_TYPE

    with parsing("a DOCX document"):
        document = docx.Document(checked_archive(content))

        @cache
        def style(key: str | None) -> str:
            return document.styles.get_by_id(key, WD_STYLE_TYPE.PARAGRAPH).name or ""

        for block in document.element.body.xpath(_BLOCKS):
            if block.tag.endswith("}tbl"):
                yield from (" | ".join(map(_cell, row.tc_lst)) for row in block.tr_lst)
            elif text := _words(block):
                yield _marker(block, style(block.style) if block.style else "") + text


def _marker(paragraph: Any, style: str) -> str:
    if heading := re.fullmatch(r"Heading (\d)", style):
        return "#" * int(heading[1]) + " "
    return "- " if style.startswith("List") or paragraph.xpath("./w:pPr/w:numPr") else ""


def _cell(cell: Any) -> str:
    return " ".join(map(_words, cell.xpath(".//w:p")))


def _words(paragraph: Any) -> str:
    return "".join(run.text for run in paragraph.xpath(_RUNS)).strip()
