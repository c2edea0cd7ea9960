"""Where to cut an image that could not be read if it were shrunk, such as a whole web page."""

import math
import statistics
from itertools import groupby

from PIL import Image, ImageChops

_LONGEST_SHAPE = 2.5
"""Length over breadth. A phone's screen is up to 2.45, and two monitors are 3.55."""
_SMALLEST_PRINT = 8
"""The height in pixels of a line's ink that can still be read."""
_OVERLAP = 40
_SEARCHED = 200
"""How many of a piece's last rows of pixels are searched for a gap between lines."""
Box = tuple[int, int, int, int]


def pieces(image: Image.Image, longest: int) -> list[Box]:
    """The whole image, or boxes of about the same length that meet between lines of text."""
    is_tall, (breadth, length) = image.height > image.width, sorted(image.size)

    def box(start: int, end: int) -> Box:
        return (0, start, breadth, end) if is_tall else (start, 0, end, breadth)

    def quietest(start: int, end: int) -> int:
        changes = _changes(image.crop(box(start, end)), is_tall)[::-1]
        return end - 1 - changes.index(min(changes))

    if not _needs_cutting(image, longest / length):
        return [box(0, length)]
    boxes, start = [], 0
    while (rest := length - start) > longest:
        count = math.ceil(rest / (longest - _SEARCHED // 2))
        end = start + min(rest // count + _OVERLAP + _SEARCHED // 2, longest)
        end = quietest(end - _SEARCHED, end) + 1
        boxes.append(box(start, end))
        start = quietest(end - 2 * _OVERLAP, end - _OVERLAP)
    return [*boxes, box(start, length)]


def _needs_cutting(image: Image.Image, scale: float) -> bool:
    """A page from a desktop may have a phone's shape, but its print is a third of the size."""
    if scale > 0.8:
        return False
    if max(image.size) > _LONGEST_SHAPE * min(image.size):
        return True
    if image.height < image.width:
        return False
    changes = _changes(image, is_tall=True)
    quiet = min(changes) + (max(changes) - min(changes)) / 10
    runs = [len(list(rows)) for is_ink, rows in groupby(changes, lambda x: x > quiet) if is_ink]
    lines = [height for height in runs if height > 4]
    is_print = len(lines) > max(15, len(runs) / 2)
    return is_print and statistics.median(lines) * scale < _SMALLEST_PRINT


def _changes(band: Image.Image, is_tall: bool) -> list[float]:
    """How much each row of pixels changes along its way. A row between lines hardly does."""
    grey = band.convert("L") if is_tall else band.convert("L").transpose(Image.Transpose.TRANSPOSE)
    edges = ImageChops.difference(grey, ImageChops.offset(grey, 1, 0)).convert("F")
    return list(
        memoryview(edges.resize((1, grey.height), Image.Resampling.BOX).tobytes()).cast("f")
    )
