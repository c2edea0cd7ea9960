"""A bitmap that typeset lines can be drawn on.

Glyphs are filled from their outlines, since Pillow shapes Arabic only with a library Lambda lacks.
"""

import io
import math
from functools import lru_cache
from itertools import pairwise

from PIL import Image, ImageDraw

from lucy.documents.writing import fonts
from lucy.documents.writing.typesetting import Line

Point = tuple[float, float]
_FINE = 2  # Pillow draws no soft edges, so everything is drawn larger and then reduced.
INK = "#1f2933"


class Picture:
    def __init__(self, width: int, height: int) -> None:
        self._image = Image.new("RGB", (width * _FINE, height * _FINE), "white")
        self._draw = ImageDraw.Draw(self._image)

    def box(self, a: Point, b: Point, colour: str) -> None:
        (left, right), (top, bottom) = sorted((a[0], b[0])), sorted((a[1], b[1]))
        self._draw.rectangle([n * _FINE for n in (left, top, right, bottom)], colour)

    def stroke(self, a: Point, b: Point, colour: str, width: int = 1) -> None:
        self._draw.line([n * _FINE for n in (*a, *b)], colour, width * _FINE)

    def dot(self, at: Point, radius: float, colour: str) -> None:
        self._draw.circle((at[0] * _FINE, at[1] * _FINE), radius * _FINE, colour)

    def slice(self, at: Point, radius: float, start: float, end: float, colour: str) -> None:
        box = [(n + side * radius) * _FINE for side in (-1, 1) for n in at]
        self._draw.pieslice(box, start, end, colour, "white", _FINE)

    def write(self, line: Line, at: Point, align: float = 0, colour: str = INK) -> None:
        """Draw a line vertically centred on `at`. `align` is 0 for left, 0.5 centre, 1 right."""
        left, baseline = at[0] - align * line.width, at[1] + 0.35 * line.size
        size = round(line.size * _FINE)
        for run in line.runs:
            for glyph in run.glyphs:
                x, y = round((left + glyph.x) * _FINE), round((baseline - glyph.y) * _FINE)
                self._image.paste(colour, (x - size, y - 2 * size), _mask(run.face, glyph.id, size))

    def png(self) -> bytes:
        out = io.BytesIO()
        self._image.reduce(_FINE).save(out, "PNG")
        return out.getvalue()


@lru_cache(maxsize=512)
def _mask(face: str, glyph: int, size: int) -> Image.Image:
    """Return a glyph's mask: a square of 3 * `size`, with the origin at (`size`, 2 * `size`)."""
    pen, large = _Pen(), 4 * size
    fonts.load(face).draw_glyph_with_pen(glyph, pen)
    mask = Image.new("L", (3 * large, 3 * large))
    contours = sorted((c for c in pen.contours if len(c) > 2), key=lambda c: -abs(_area(c)))
    for contour in contours:
        is_hole = _area(contour) * _area(contours[0]) < 0  # A hole winds the other way.
        points = [((1 + x / 1000) * large, (2 - y / 1000) * large) for x, y in contour]
        ImageDraw.Draw(mask).polygon(points, 0 if is_hole else 255)
    return mask.reduce(4)


def _area(contour: list[Point]) -> float:
    return sum(a[0] * b[1] - b[0] * a[1] for a, b in pairwise([*contour, contour[0]]))


class _Pen:
    """Flattens an outline into polygons. HarfBuzz chooses the methods' names."""

    def __init__(self) -> None:
        self.contours: list[list[Point]] = []

    def moveTo(self, point: Point) -> None:  # noqa: N802
        self.contours.append([point])

    def lineTo(self, point: Point) -> None:  # noqa: N802
        self.contours[-1].append(point)

    def curveTo(self, *points: Point) -> None:  # noqa: N802
        controls, n = [self.contours[-1][-1], *points], len(points)
        for t in (step / 8 for step in range(1, 9)):
            weights = [math.comb(n, i) * t**i * (1 - t) ** (n - i) for i in range(n + 1)]
            x, y = (sum(w * p[k] for w, p in zip(weights, controls, strict=True)) for k in (0, 1))
            self.lineTo((x, y))

    qCurveTo = curveTo  # noqa: N815

    def closePath(self) -> None:  # noqa: N802
        """Do nothing, since Pillow closes each polygon."""
