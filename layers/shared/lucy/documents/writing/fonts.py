"""Loads the fonts, and chooses the one that can print a character."""

import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any

import pymupdf_fonts
import uharfbuzz as hb

from lucy.documents.writing.made import remark

REGULAR, BOLD, ITALIC, BOLD_ITALIC, MONO = "figo", "figbo", "figit", "figbi", "fimo"
_CJK = "cjk"
_FALLBACKS = (REGULAR, "notos", _CJK, "symbol2", "symbol1", "math")
BOX = "□"


@cache
def load(face: str) -> Any:
    """Return the HarfBuzz font, scaled to 1,000 units an em as PDF's widths are."""
    if face == _CJK:
        data = (files("lucy.documents.writing") / "noto/NotoSansCJK-Regular.ttc").read_bytes()
    else:
        data = bytes(pymupdf_fonts.myfont(face))
    font = hb.Font(hb.Face(data))  # The first face, which in the CJK collection is the Japanese.
    font.scale = (1000, 1000)
    return font


def face_for(character: str, wanted: str) -> str | None:
    if unicodedata.category(character) in ("Cf", "Cc") or "\ufe00" <= character <= "\ufe0f":
        return wanted  # Joiners and the like guide the shaper, and are not drawn.
    faces = (wanted, *_FALLBACKS)
    return next((face for face in faces if load(face).get_nominal_glyph(ord(character))), None)


def gaps(text: str) -> list[str]:
    """A remark on the characters that cannot be printed, if there are any."""
    missing = (f"{c} (U+{ord(c):04X})" for c in dict.fromkeys(text) if not face_for(c, REGULAR))
    return remark(f"No font has these, so they print as {BOX}", missing, most=20)
