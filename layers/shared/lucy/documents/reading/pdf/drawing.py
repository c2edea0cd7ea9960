"""What is on a page besides its text: rules, pictures and drawings."""

import ctypes
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Any

import pypdfium2
from pypdfium2 import PdfMatrix, raw

from lucy.documents.reading.pdf.geometry import Box

MOST_OBJECTS = 50_000
_MOST_POINTS = 100_000
_DEEPEST = 15
_THICKEST_RULE = 3
_SMALLEST_DRAWING = 40
Outline = list[tuple[float, float]]


@dataclass
class Drawing:
    lines: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    blocks: list[Box] = field(default_factory=list)
    has_curves: bool = False
    is_cut: bool = False

    @property
    def has_chart(self) -> bool:
        """Bars are as thick as each other and start together. So are shaded rows, but in a pile."""
        bars = defaultdict(set)
        for box in self.blocks:
            bars["upright", round(box.top), round(box.width)].add(round(box.height))
            bars["level", round(box.left), round(box.height)].add(round(box.width))
        return self.has_curves or any(len(lengths) > 2 for lengths in bars.values())


def read_drawing(page: pypdfium2.PdfPage) -> Drawing:
    """Call it before the page's text is loaded, which it readies."""
    drawing, points = Drawing(), 0
    count = raw.FPDFPage_CountObjects(page)
    objects = (raw.FPDFPage_GetObject(page, index) for index in range(count))
    placed = _placed(objects, PdfMatrix(), 0)
    for kind, drawn, matrix in islice(placed, MOST_OBJECTS):
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            _keep(drawn)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            drawing.pictures.append(Box(*matrix.on_rect(0, 0, 1, 1)))
        elif kind != raw.FPDF_PAGEOBJ_PATH:
            continue
        elif (points := points + raw.FPDFPath_CountSegments(drawn)) > _MOST_POINTS:
            drawing.is_cut = True
        else:
            _add_path(drawing, drawn, matrix)
    drawing.is_cut |= next(placed, None) is not None
    return drawing


def _placed(
    objects: Iterator[Any], outer: PdfMatrix, depth: int
) -> Iterator[tuple[int, Any, PdfMatrix]]:
    """Each object with its kind, and for a path or an image the matrix that puts it on the page."""
    for drawn in objects:
        kind = raw.FPDFPageObj_GetType(drawn)
        if kind in (raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_SHADING):
            yield kind, drawn, outer
            continue
        raw.FPDFPageObj_GetMatrix(drawn, own := raw.FS_MATRIX())
        matrix = PdfMatrix.from_raw(own).multiply(outer)
        if kind != raw.FPDF_PAGEOBJ_FORM:
            yield kind, drawn, matrix
        elif depth < _DEEPEST:
            count = raw.FPDFFormObj_CountObjects(drawn)
            inner = [raw.FPDFFormObj_GetObject(drawn, index) for index in range(count)]
            yield from _placed(iter(inner), matrix, depth + 1)


def _keep(text: Any) -> None:
    """PDFium drops text with no ink: a lone space, or a glyph whose font it lacks. Outline it."""
    left, right, other = ctypes.c_float(), ctypes.c_float(), ctypes.c_float()
    raw.FPDFPageObj_GetBounds(text, left, other, right, other)
    if right.value - left.value < 0.01:
        raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_STROKE)
        raw.FPDFPageObj_SetStrokeWidth(text, 1)
        raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 0, 0)  # So that it is measured again


def _add_path(drawing: Drawing, path: Any, matrix: PdfMatrix) -> None:
    is_filled, is_stroked, width = ctypes.c_int(), ctypes.c_int(), ctypes.c_float()
    raw.FPDFPath_GetDrawMode(path, is_filled, is_stroked)
    raw.FPDFPageObj_GetStrokeWidth(path, width)
    pen = width.value * math.sqrt(abs(matrix.a * matrix.d - matrix.b * matrix.c))
    for outline in _outlines(path, matrix):
        if is_stroked and pen > _THICKEST_RULE and len(outline) == 2:
            _add(drawing, _band(outline, pen), is_filled=True, is_stroked=False)
        else:
            _add(drawing, outline, bool(is_filled), bool(is_stroked))


def _band(line: Outline, pen: float) -> Outline:
    """Some programs shade a row with one stroke of a wide pen, which strikes nothing out."""
    (x, y), (end_x, end_y) = line
    half = pen / 2 / (math.dist(*line) or 1)
    dx, dy = (y - end_y) * half, (end_x - x) * half
    return [(x + dx, y + dy), (end_x + dx, end_y + dy), (end_x - dx, end_y - dy), (x - dx, y - dy)]


def _outlines(path: Any, matrix: PdfMatrix) -> list[Outline]:
    outlines: list[Outline] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
    return outlines


def _add(drawing: Drawing, outline: Outline, is_filled: bool, is_stroked: bool) -> None:
    whole = Box.around(outline)
    if min(whole.width, whole.height) <= _THICKEST_RULE:
        if max(whole.width, whole.height) > _THICKEST_RULE:
            drawing.lines.append(whole)
        return
    straight, slanted = [], 0.0
    for side in map(Box.around, pairwise(outline)):
        if min(side.width, side.height) < 0.5:
            straight.append(side)
        else:
            slanted += side.width + side.height
    if slanted > (whole.width + whole.height) / 2:  # More than a box's rounded corners
        drawing.has_curves |= min(whole.width, whole.height) > _SMALLEST_DRAWING
        return
    if is_stroked:
        drawing.lines += straight
    if is_filled:
        drawing.blocks.append(whole)
