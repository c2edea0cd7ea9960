"""Loads the fonts, and chooses the one that can print a character."""

import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any

import pymupdf_fonts
import uharfbuzz as hb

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


def unprintable(text: str) -> list[str]:
    return [each for each in dict.fromkeys(text) if face_for(each, REGULAR) is None]
