"""Lays text out as lines of glyphs. Charts and PDFs share it, so they print the same scripts."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import uharfbuzz as hb

from lucy.documents.writing import direction, fonts

# A line may break after a space or a hyphen, or between ideographs, but not before their stops.
_IDEOGRAPH = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(
    rf"\n|(?:[{_IDEOGRAPH}][、。，．！？：；）」』ー]*|[^ \n{_IDEOGRAPH}]+?(?:-(?=[^\W\d])"
    rf"|(?=[ \n{_IDEOGRAPH}]|$))) *| +"
)


@dataclass(frozen=True)
class Span:
    text: str
    face: str = fonts.REGULAR
    link: str = ""
    is_struck: bool = False


class Glyph(NamedTuple):
    id: int
    x: float
    y: float
    text: str


@dataclass(frozen=True)
class Run:
    """Consecutive glyphs of one face. Positions are measured from the start of the line."""

    span: Span
    face: str
    glyphs: list[Glyph]
    x: float
    width: float


@dataclass(frozen=True)
class Line:
    runs: list[Run]
    size: float
    width: float


class _Letter(NamedTuple):
    text: str
    span: Span
    face: str
    level: int


def line(text: str, size: float, face: str = fonts.REGULAR) -> Line:
    return _shape(_letters([Span(" ".join(text.split()), face)]), size)


def wrap(spans: Sequence[Span], size: float, width: float, most: int | None = None) -> list[Line]:
    """Break a paragraph into lines. If there are more than `most`, an ellipsis ends the last."""
    rows: list[list[_Letter]] = [[]]
    used = 0.0
    for word in _words(_letters(spans), size, width):
        is_break = word[0].text == "\n"
        if is_break or (rows[-1] and used + _shape(_trimmed(word), size).width > width):
            rows.append([])
            used = 0
        if not is_break:
            rows[-1] += word
            used += _shape(word, size).width
    if most and len(rows) > most:
        last, dots = rows[most - 1] + rows[most], _letters([Span("…")])
        while last and _shape(last + dots, size).width > width:
            last.pop()
        rows[most - 1 :] = [_trimmed(last) + dots]
    return [_shape(_trimmed(row), size) for row in rows]


def widest_word(spans: Sequence[Span], size: float) -> float:
    words = _words(_letters(spans), size, float("inf"))
    return max((_shape(word, size).width for word in words), default=0)


def _letters(spans: Sequence[Span]) -> list[_Letter]:
    styled = [(c, s) for s in spans for c in unicodedata.normalize("NFC", s.text.expandtabs(4))]
    levels = direction.levels("".join(character for character, _ in styled))
    letters = []
    for (character, span), level in zip(styled, levels, strict=True):
        shown = character if fonts.face_for(character, span.face) else fonts.BOX
        letters.append(_Letter(shown, span, fonts.face_for(shown, span.face) or span.face, level))
    return letters


def _trimmed(letters: list[_Letter]) -> list[_Letter]:
    return letters[: len("".join(each.text for each in letters).rstrip(" "))]


def _words(letters: list[_Letter], size: float, width: float) -> Iterator[list[_Letter]]:
    for match in _WORD.finditer("".join(each.text for each in letters)):
        word = letters[match.start() : match.end()]
        if len(word) * size <= width or _shape(_trimmed(word), size).width <= width:
            yield word
        else:  # Wider than a line, so it breaks anywhere.
            yield from ([letter] for letter in word)


def _shape(letters: list[_Letter], size: float) -> Line:
    groups = [list(group) for _, group in groupby(letters, _run_key)]
    runs, x, scale = [], 0.0, size / 1000
    for index in direction.left_to_right([group[0].level for group in groups]):
        first, text = groups[index][0], "".join(each.text for each in groups[index])
        buffer = hb.Buffer()
        buffer.add_codepoints(list(map(ord, text)))
        buffer.direction = "rtl" if first.level % 2 else "ltr"
        buffer.guess_segment_properties()
        # With ligatures, some viewers would not find "file" in the text.
        hb.shape(fonts.load(first.face), buffer, {"liga": False})
        starts = sorted({info.cluster for info in buffer.glyph_infos})
        unclaimed = {start: text[start:end] for start, end in pairwise([*starts, len(text)])}
        glyphs, start = [], x
        for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            meaning = unclaimed.pop(info.cluster, "") if place.x_advance else ""
            at = x + place.x_offset * scale, place.y_offset * scale
            glyphs.append(Glyph(info.codepoint, *at, meaning))
            x += place.x_advance * scale
        runs.append(Run(first.span, first.face, glyphs, start, x - start))
    return Line(runs, size, x)


def _run_key(letter: _Letter) -> tuple[object, ...]:
    """Return what the letters of one run share. HarfBuzz shapes one script at a time."""
    code = ord(letter.text)
    block = code // 128 if 0x900 <= code < 0x1000 else None  # Devanagari to Tibetan, by 128s.
    is_arabic = 0x600 <= code < 0x700
    return letter.span, letter.face, letter.level, block, is_arabic
