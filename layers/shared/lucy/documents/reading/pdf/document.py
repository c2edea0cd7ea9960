"""A PDF, page by page: as text where it has any, and as pictures where it is a scan."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field

import pypdfium2
from pypdfium2 import raw

from lucy.documents.reading.images import pictures_of
from lucy.documents.reading.limits import MOST_CHARACTERS, MOST_PICTURES, Unreadable, parsing
from lucy.documents.reading.parts import Member, Part, Source
from lucy.documents.reading.pdf.annotations import MOST_ANNOTATIONS, read_annotations
from lucy.documents.reading.pdf.drawing import Drawing, read_drawing
from lucy.documents.reading.pdf.geometry import Box
from lucy.documents.reading.pdf.glyphs import MOST_GLYPHS, UNKNOWN, Glyph, read_glyphs
from lucy.documents.reading.pdf.layout import Layout
from lucy.documents.reading.pdf.rendering import is_blank, rendered
from lucy.documents.reading.pdf.text import page_text

MOST_PAGES = 1000
MOST_FILES = 50
_STAMP = 200
"""The most characters that a scanner or a clerk adds to a scanned page."""
_REFUSALS = {
    raw.FPDF_ERR_PASSWORD: "It is password-protected. Send a copy without the password.",
    raw.FPDF_ERR_SECURITY: "It is encrypted in a way that I cannot open.",
}
_NO_TEXT = "a scan with no text"
_UNDECODED = "its text cannot be decoded"
_OCR = "a scan whose text is from OCR and may be wrong"
_STAMPED = "a scan or a picture with little text on it"


def read_pdf(source: Source) -> Iterator[Part]:
    with parsing("a PDF"), closing(_opened(source)) as document:
        if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            yield "[an XFA form, whose fields are not read. Print it to a PDF and send that]"
        reading, size = _Reading(source), 0
        for number in range(1, len(document) + 1):
            if number > MOST_PAGES or size > 0.98 * MOST_CHARACTERS:  # So that this cut is seen
                yield f"[cut: only {number - 1:,} of {len(document):,} pages are read]"
                break
            for part in filter(None, reading.page(document, number)):
                size += len(part) + 1 if isinstance(part, str) else 0
                yield part
        count = document.count_attachments()
        listed = [document.get_attachment(index) for index in range(min(count, MOST_FILES + 1))]
        yield from _members(listed + reading.files, source)


def _opened(source: Source) -> pypdfium2.PdfDocument:
    try:  # One that only forbids printing or copying opens with no password.
        document = pypdfium2.PdfDocument(source.path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _REFUSALS:
            raise Unreadable(_REFUSALS[error.err_code]) from None
        raise
    document.init_forms()
    return document


@dataclass
class _Reading:
    source: Source
    layout: Layout = field(default_factory=Layout)
    files: list[pypdfium2.PdfAttachment] = field(default_factory=list)
    pictures: int = 0

    def page(self, document: pypdfium2.PdfDocument, number: int) -> Iterator[Part]:
        yield f"[Page {number}]"
        try:
            with closing(document[number - 1]) as page:
                yield from self._parts(page, number)
        except pypdfium2.PdfiumError:
            yield "[this page is damaged, and could not be read]"

    def _parts(self, page: pypdfium2.PdfPage, number: int) -> Iterator[Part]:
        drawing, characters = read_drawing(page), page.get_textpage()
        glyphs, annotations = read_glyphs(characters), read_annotations(page)
        self.files += annotations.files
        if scan := _kind_of_scan(glyphs, drawing, Box(*page.get_bbox())):
            yield from self._scan(page, number, scan, drawing)
        if scan == _UNDECODED:
            glyphs = [glyph for glyph in glyphs if UNKNOWN not in glyph.text]
        looks = None if scan else page
        yield from page_text(glyphs, drawing, annotations, self.layout, looks)
        if not scan:
            yield from _left_out(glyphs, drawing)
        if characters.count_chars() > MOST_GLYPHS:
            yield f"[cut: only {MOST_GLYPHS:,} characters of this page are read]"
        if raw.FPDFPage_GetAnnotCount(page) > MOST_ANNOTATIONS:
            yield f"[cut: only {MOST_ANNOTATIONS:,} fields, links and comments of a page are read]"

    def _scan(
        self, page: pypdfium2.PdfPage, number: int, kind: str, drawing: Drawing
    ) -> Iterator[Part]:
        is_full = self.pictures >= MOST_PICTURES
        image = None if is_full and drawing.pictures else rendered(page)
        if image and kind == _NO_TEXT and is_blank(image):
            yield "[blank]"
        elif is_full or not image:
            yield f"[{kind}. Its picture is left out, since only {MOST_PICTURES} are given]"
        else:
            yield f"[{kind}, so it is given as a picture]"
            for picture in pictures_of(image, self.source, f"page {number}"):
                self.pictures += 1
                yield picture


def _kind_of_scan(glyphs: list[Glyph], drawing: Drawing, sheet: Box) -> str:
    """Why a page has to be looked at, or "" if its text will do."""
    if not glyphs:
        return _NO_TEXT
    if sum(UNKNOWN in glyph.text for glyph in glyphs) > len(glyphs) / 5:
        return _UNDECODED
    visible = sum(not glyph.style.is_invisible for glyph in glyphs)
    if drawing.pictures and visible < len(glyphs) / 2:
        return _OCR
    covered = sum(box.width * box.height for box in drawing.pictures)
    return _STAMPED if visible <= _STAMP and covered > sheet.width * sheet.height / 2 else ""


def _left_out(glyphs: list[Glyph], drawing: Drawing) -> Iterator[str]:
    if count := sum(min(box.width, box.height) > 4 for box in drawing.pictures):
        yield f"[{'a picture' if count == 1 else f'{count} pictures'} on this page, not shown]"
    if drawing.has_chart:
        yield "[a chart or a drawing on this page, of which only the text is given]"
    if drawing.is_cut:
        yield "[cut: too much is drawn on this page, so some rules, strikes or pictures are missed]"
    if any(UNKNOWN in glyph.text for glyph in glyphs):
        yield f"[{UNKNOWN} stands for a character that cannot be decoded]"


def _members(files: list[pypdfium2.PdfAttachment], source: Source) -> Iterator[Part]:
    for file in files[:MOST_FILES]:
        name = " ".join(file.get_name().split()) or "attachment"
        try:
            (path := source.new_file()).write_bytes(file.get_data())
        except pypdfium2.PdfiumError:
            yield f"[the attached file {name} is damaged]"
        else:
            yield Member(name, path)
    if len(files) > MOST_FILES:
        yield f"[cut: only {MOST_FILES} attached files are read]"
