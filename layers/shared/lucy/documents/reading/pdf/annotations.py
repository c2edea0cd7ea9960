"""What is laid over a page: comments, links, marks, attached files and a form's fields."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pypdfium2
from pypdfium2 import raw

from lucy.documents.reading.pdf.geometry import Box

MOST_ANNOTATIONS = 2000
_NAMES = {
    raw.FPDF_ANNOT_HIGHLIGHT: "Highlight",
    raw.FPDF_ANNOT_CARET: "Insertion",
    raw.FPDF_ANNOT_STAMP: "Stamp",
    raw.FPDF_ANNOT_INK: "Handwriting",
    raw.FPDF_ANNOT_REDACT: "Mark for redaction",
}
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


@dataclass(frozen=True)
class Comment:
    kind: str
    author: str
    text: str
    over: list[Box]


@dataclass(frozen=True)
class Field:
    box: Box
    name: str
    hint: str
    """What the form's maker calls it, for those who cannot see the page."""
    value: str
    is_box: bool
    choice: str = ""
    """Which of its group a radio button is."""


@dataclass
class Annotations:
    comments: list[Comment] = field(default_factory=list)
    typed: list[tuple[Box, str]] = field(default_factory=list)
    links: list[tuple[Box, str]] = field(default_factory=list)
    struck: list[Box] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    files: list[pypdfium2.PdfAttachment] = field(default_factory=list)


def read_annotations(page: pypdfium2.PdfPage) -> Annotations:
    found = Annotations()
    for index in range(min(raw.FPDFPage_GetAnnotCount(page), MOST_ANNOTATIONS)):
        if annotation := raw.FPDFPage_GetAnnot(page, index):
            _add(found, annotation, page.pdf)
            raw.FPDFPage_CloseAnnot(annotation)
    return found


def _add(found: Annotations, annotation: Any, document: pypdfium2.PdfDocument) -> None:
    kind, text = raw.FPDFAnnot_GetSubtype(annotation), _entry(annotation, b"Contents")
    raw.FPDFAnnot_GetRect(annotation, rect := raw.FS_RECTF())
    box = Box.around([(rect.left, rect.top), (rect.right, rect.bottom)])
    if kind == raw.FPDF_ANNOT_WIDGET:
        found.fields += _field(document.formenv, annotation, box)
    elif kind == raw.FPDF_ANNOT_LINK:
        found.links += [(box, target)] if (target := _target(document, annotation)) else []
    elif kind == raw.FPDF_ANNOT_FREETEXT:
        found.typed += [(box, text)] if text else []
    elif kind == raw.FPDF_ANNOT_FILEATTACHMENT:
        file = raw.FPDFAnnot_GetFileAttachment(annotation)
        found.files += [pypdfium2.PdfAttachment(file, document)] if file else []
    elif kind != raw.FPDF_ANNOT_POPUP:  # A popup only shows another annotation's text.
        over = list(_marked(annotation))
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            found.struck += over or [box]
        if kind == raw.FPDF_ANNOT_STAMP:
            icon = _entry(annotation, b"Name")  # Acrobat gives a custom one a random name.
            text = text or ("" if icon.startswith("#") else icon)
        if text or kind in _NAMES:
            name = _NAMES.get(kind, "Comment")
            found.comments.append(Comment(name, _entry(annotation, b"T"), text, over))


def _marked(annotation: Any) -> Iterator[Box]:
    for index in range(min(raw.FPDFAnnot_CountAttachmentPoints(annotation), MOST_ANNOTATIONS)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, at := raw.FS_QUADPOINTSF())
        yield Box.around([(at.x1, at.y1), (at.x2, at.y2), (at.x3, at.y3), (at.x4, at.y4)])


def _target(document: pypdfium2.PdfDocument, annotation: Any) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    return _string(raw.FPDFAction_GetURIPath, document, action, encoding="utf-8") if action else ""


def _field(form: Any, widget: Any, box: Box) -> Iterator[Field]:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if kind == raw.FPDF_FORMFIELD_PUSHBUTTON:
        return
    if kind < 0:  # A program that merged pages may have kept a field and lost the form.
        name, hint, value = (_entry(widget, key) for key in (b"T", b"TU", b"V"))
        is_box = _entry(widget, b"FT") == "Btn" or bool(_entry(widget, b"AS"))
    else:
        name = _string(raw.FPDFAnnot_GetFormFieldName, form, widget)
        hint = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
        value, is_box = _string(raw.FPDFAnnot_GetFormFieldValue, form, widget), kind in _BOXES
    choice = ""
    if is_box:
        is_shown = _entry(widget, b"AS") not in ("", "Off")
        value = "ticked" if is_shown or raw.FPDFAnnot_IsChecked(form, widget) else "not ticked"
        if kind == raw.FPDF_FORMFIELD_RADIOBUTTON:
            choice = _string(raw.FPDFAnnot_GetFormFieldExportValue, form, widget)
    elif kind in _CHOICES:
        value = ", ".join(_chosen(form, widget)) or value
    elif kind == raw.FPDF_FORMFIELD_SIGNATURE:
        value = "[signed]" if raw.FPDFAnnot_HasKey(widget, b"V") else "[not signed]"
    if raw.FPDFAnnot_GetFlags(widget) & raw.FPDF_ANNOT_FLAG_HIDDEN:
        if not value:
            return
        value = f"[hidden: {value}]"
    yield Field(box, name, hint, value, is_box, choice)


def _chosen(form: Any, widget: Any) -> Iterator[str]:
    """As they are shown. A choice's value may be a code."""
    for index in range(min(raw.FPDFAnnot_GetOptionCount(form, widget), MOST_ANNOTATIONS)):
        if raw.FPDFAnnot_IsOptionSelected(form, widget, index):
            yield _string(raw.FPDFAnnot_GetOptionLabel, form, widget, index)


def _entry(annotation: Any, key: bytes) -> str:
    return _string(raw.FPDFAnnot_GetStringValue, annotation, key)


def _string(get: Callable[..., int], *of: object, encoding: str = "utf-16-le") -> str:
    """On one line. PDFium is asked once for the length, and again for the text."""
    buffer = ctypes.create_string_buffer(get(*of, None, 0))
    get(*of, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return " ".join(buffer.raw.decode(encoding, "replace").rstrip("\0").split())
