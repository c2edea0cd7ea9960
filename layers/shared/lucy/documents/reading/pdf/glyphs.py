"""The characters on a page, in the order in which they are drawn."""

import ctypes
import math
import re
import statistics
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from lucy.documents.reading.pdf.geometry import Box, View

MOST_GLYPHS = 100_000
"""On one page. A page of small print has 10,000."""
UNKNOWN = "\ufffd"
_DOWNWARD = 270
_MEANT = {
    0x02: "-",  # PDFium's code for a hyphen that ends a line
    **str.maketrans({"−": "-", "\u200b": "", "\u2060": "", "\ufeff": ""}),
    # Word's bullets, ticks and boxes are private codes of its Symbol and Wingdings fonts.
    0xF020: " ",
    0xF0B7: "•",
    0xF0A7: "▪",
    0xF0FC: "✓",
    0xF0FB: "✗",
    0xF0A8: "☐",
    0xF0FE: "☑",
    0xF0FD: "☒",
}
_LAM_ALEF = re.compile("([\u0622\u0623\u0625\u0627])(\u0644)$")
"""Arabic's one required ligature, whose letters PDFium may give backwards."""
_LEADER = re.compile(r"(?:[._·…] ?){4,}")


class Style(NamedTuple):
    size: float
    degrees: float
    is_invisible: bool


@dataclass(slots=True)
class Glyph:
    text: str
    origin: tuple[float, float]
    box: Box
    style: Style
    order: int
    follows_space: bool
    """Whether a space is drawn before it. Some programs, such as TeX, only leave a gap."""


def read_glyphs(page: pypdfium2.PdfTextPage) -> list[Glyph]:
    glyphs: list[Glyph] = []
    for glyph in _characters(page.raw, min(page.count_chars(), MOST_GLYPHS)):
        if glyphs and _is_part_of(glyph, glyphs[-1]):
            last = glyphs[-1]
            last.text = _LAM_ALEF.sub(r"\2\1", last.text + " " * glyph.follows_space + glyph.text)
            last.box = Box.around(last.box.corners + glyph.box.corners)
        else:
            glyphs.append(glyph)
    _turn_downward(glyphs)
    return _without_leaders(glyphs)


def by_direction(glyphs: list[Glyph]) -> list[tuple[View, list[Glyph]]]:
    """The glyphs that run each way, the most first, with the view in which they are upright."""
    ways = defaultdict(list)
    for glyph in glyphs:
        ways[round(glyph.style.degrees / 15) % 24].append(glyph)
    return [
        (View(statistics.median_low(glyph.style.degrees for glyph in way)), way)
        for way in sorted(ways.values(), key=len, reverse=True)
    ]


def _characters(page: object, count: int) -> Iterator[Glyph]:
    x, y, box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
    styles: dict[int, Style] = {}
    follows_space = False
    for index in range(count):
        text = _text(page, index)
        if text.isspace():
            follows_space = follows_space or not raw.FPDFText_IsGenerated(page, index)
        elif text and (drawn := raw.FPDFText_GetTextObject(page, index)):
            raw.FPDFText_GetCharOrigin(page, index, x, y)
            raw.FPDFText_GetLooseCharBox(page, index, box)
            place = Box(box.left, box.bottom, box.right, box.top)
            if (key := ctypes.addressof(drawn.contents)) not in styles:
                styles[key] = _style(page, index, place)
            glyph = Glyph(text, (x.value, y.value), place, styles[key], index, follows_space)
            yield _where_inked(glyph, page) if "0" <= text <= "9" else glyph
            follows_space = False


def _where_inked(digit: Glyph, page: object) -> Glyph:
    """A font may have raised digits of its own, which claim the line's baseline and size."""
    bottom, other = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharBox(page, digit.order, other, other, bottom, other)
    (x, y), size = digit.origin, digit.style.size
    if not digit.style.degrees and bottom.value - y > 0.2 * size:
        digit.origin, digit.style = (x, bottom.value), digit.style._replace(size=0.7 * size)
    return digit


def _text(page: object, index: int) -> str:
    if raw.FPDFText_HasUnicodeMapError(page, index):
        return UNKNOWN  # PDFium would give the glyph's number as if it were a character.
    code: int = raw.FPDFText_GetUnicode(page, index)
    if 0x20 <= code < 0x7F:
        return chr(code)
    if code in _MEANT:
        return _MEANT[code]
    if 0xD800 <= code < 0xE000:  # Past U+FFFF, a character comes in two halves.
        pair = chr(code) + chr(raw.FPDFText_GetUnicode(page, index + 1) & 0xFFFF)
        whole = pair.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return whole[0] if code < 0xDC00 else ""
    text = chr(code) if code <= 0x10FFFF else UNKNOWN
    if 0xFB00 <= code < 0xFF00 or 0x2F00 <= code < 0x2FE0:  # Ligatures, and other shapes of letters
        return unicodedata.normalize("NFKC", text)
    return UNKNOWN if unicodedata.category(text) in ("Cc", "Co") and not text.isspace() else text


def _style(page: object, index: int, box: Box) -> Style:
    raw.FPDFText_GetMatrix(page, index, matrix := raw.FS_MATRIX())
    size = raw.FPDFText_GetFontSize(page, index)
    degrees = math.degrees(math.atan2(matrix.b * size, matrix.a * size))
    area = matrix.a * matrix.d - matrix.b * matrix.c
    size = abs(size * area) / (math.hypot(matrix.a, matrix.b) or 1)
    if size < box.height / 4:  # A font of bitmaps has a scale of its own.
        size = box.height
    mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(page, index))
    return Style(max(size, 0.1), degrees, mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def _is_part_of(glyph: Glyph, last: Glyph) -> bool:
    """The letters of a ligature or of an ActualText share a place. An accent is its letter's."""
    shares_place = glyph.origin == last.origin and glyph.style is last.style
    return shares_place or bool(unicodedata.combining(glyph.text[0]))


def _turn_downward(glyphs: list[Glyph]) -> None:
    """Chinese and Japanese may run down the page, in characters that each stand upright."""
    downward: dict[int, Glyph] = {}
    for above, below in pairwise(glyphs):
        if above.text >= "\u3000" <= below.text and not below.style.degrees:
            size, (x, y) = below.style.size, below.origin
            if abs(above.origin[0] - x) < 0.1 * size and 0.9 < (above.origin[1] - y) / size < 1.1:
                downward |= {above.order: above, below.order: below}
    for glyph in downward.values():
        size, (x, y) = glyph.style.size, glyph.origin
        glyph.style = glyph.style._replace(degrees=_DOWNWARD)
        glyph.box = Box(x, y, x + size, y + size)
        glyph.origin = x, y + size


def _without_leaders(glyphs: list[Glyph]) -> list[Glyph]:
    """Dots that lead to a number are no decimal point, and a line to write on is no text."""
    glyphs = [glyph for glyph in glyphs if not _LEADER.fullmatch(glyph.text)]
    kept, start = [], 0
    for leader in _LEADER.finditer("".join(glyph.text[0] for glyph in glyphs)):
        first, second = glyphs[leader.start() : leader.start() + 2]
        if math.dist(first.origin, second.origin) < 1.3 * first.style.size:  # Or each is a cell.
            kept += glyphs[start : leader.start()]
            start = leader.end()
    return kept + glyphs[start:]
