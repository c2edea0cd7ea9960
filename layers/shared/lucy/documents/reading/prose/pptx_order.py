"""A slide stores its shapes from back to front. They are read by where they stand."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from lucy.documents.reading.package import NOTHING, Element
from lucy.documents.reading.prose.elements import child, get
from lucy.documents.reading.prose.numerals import whole

_DEEPEST = 12
_DOWN, _ACROSS = 1, 0


@dataclass(frozen=True)
class Place:
    corner: tuple[int, int]
    size: tuple[int, int]

    def span(self, way: int) -> tuple[float, float]:
        """Without its edges, since boxes are drawn larger than their words and often overlap."""
        return self.corner[way] + 0.1 * self.size[way], self.corner[way] + 0.9 * self.size[way]


_Placed = list[tuple[Place, Element]]


def place_of(shape: Element) -> Place | None:
    for path in (("spPr", "xfrm"), ("grpSpPr", "xfrm"), ("xfrm",)):
        if (corner := child(shape, *path, "off")) is not NOTHING:
            size = child(shape, *path, "ext")
            return Place(
                (whole(get(corner, "x")), whole(get(corner, "y"))),
                (whole(get(size, "cx")), whole(get(size, "cy"))),
            )
    return None


def in_reading_order(shapes: list[tuple[Place | None, Element]]) -> list[Element]:
    placed = [(place, shape) for place, shape in shapes if place]
    return _ordered(placed, 0) + [shape for place, shape in shapes if not place]


def _ordered(shapes: _Placed, depth: int) -> list[Element]:
    """Cards are read down and a list of prices across. The order of drawing tells which it is."""
    ways = (_DOWN, _ACROSS) if depth < _DEEPEST else ()
    partings = [sides for way in ways if (sides := _sides(shapes, way))]
    if not partings:
        return [shape for _, shape in shapes]
    sides = min(partings, key=lambda x: sum(a != b for a, b in pairwise(x)) - max(x))
    parts = defaultdict(list)
    for side, shape in zip(sides, shapes, strict=True):
        parts[side].append(shape)
    return [shape for side in sorted(parts) for shape in _ordered(parts[side], depth + 1)]


def _sides(shapes: _Placed, way: int) -> list[int]:
    """How many of the widest gaps lie before each shape, or nothing if there is no gap."""
    spans = [place.span(way) for place, _ in shapes]
    gaps, (_, reached) = {}, min(spans, default=(0, 0))
    for start, end in sorted(spans):
        if start > reached:
            gaps[start] = start - reached
        reached = max(reached, end)
    widest = max(gaps.values(), default=0)
    cuts = [start for start, gap in gaps.items() if gap > 0.9 * widest]
    return [bisect_right(cuts, start) for start, _ in spans] if cuts else []
