"""Places on a page, as its reader holds it: x runs with the text, and y down its lines."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

_FARTHEST = 15_000
"""In points. No page is larger, though a line may be drawn far off it."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Iterable[tuple[float, float]]) -> "Box":
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def corners(self) -> list[tuple[float, float]]:
        return [(x, y) for x in (self.left, self.right) for y in (self.top, self.bottom)]

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom


class View:
    """The page, turned until text at an angle is upright. Turning twice gives the PDF's places."""

    def __init__(self, degrees: float) -> None:
        self.cos, self.sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

    def point(self, x: float, y: float) -> tuple[float, float]:
        return x * self.cos + y * self.sin, x * self.sin - y * self.cos

    def box(self, box: Box) -> Box:
        return Box.around(self.point(*corner) for corner in box.corners)


class Rule(NamedTuple):
    """A straight line: where it lies, and from where to where it runs."""

    at: float
    start: float
    end: float


@dataclass(frozen=True)
class Rules:
    level: list[Rule]
    upright: dict[int, list[Rule]]
    """Under each band of the page that they pass."""

    @classmethod
    def of(cls, lines: Iterable[Box]) -> "Rules":
        level, upright = [], []
        for line in lines:
            if line.width > 2 * line.height:
                level.append(Rule((line.top + line.bottom) / 2, line.left, line.right))
            elif line.height > 2 * line.width:
                upright.append(Rule((line.left + line.right) / 2, line.top, line.bottom))
        bands = defaultdict(list)
        for rule in _joined(upright):
            for band in range(_band(rule.start), _band(rule.end) + 1):
                bands[band].append(rule)
        return cls(_joined(level), bands)

    def across(self, top: float, bottom: float) -> list[Rule]:
        """The level rules between two heights."""
        return _between(self.level, top, bottom)

    def walls(self, y: float, left: float = -math.inf, right: float = math.inf) -> list[float]:
        """Where upright rules pass a height, from left to right."""
        near = _between(self.upright.get(_band(y), []), left, right)
        return [at for at, start, end in near if start <= y <= end]


def _band(y: float) -> int:
    return int(max(-_FARTHEST, min(y, _FARTHEST)) // 50)


def _between(rules: list[Rule], low: float, high: float) -> list[Rule]:
    return rules[bisect_left(rules, (low,)) : bisect_right(rules, (high, math.inf))]


def _joined(rules: list[Rule]) -> list[Rule]:
    """Many programs draw a table's rule anew for each cell."""
    whole: list[Rule] = []
    for rule in sorted(rule._replace(at=round(rule.at, 1)) for rule in rules):
        if whole and whole[-1].at == rule.at and rule.start <= whole[-1].end + 1:
            whole[-1] = whole[-1]._replace(end=max(rule.end, whole[-1].end))
        else:
            whole.append(rule)
    return whole
