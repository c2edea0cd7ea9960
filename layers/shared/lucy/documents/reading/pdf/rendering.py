"""A page as it looks."""

import math

import pypdfium2
from PIL import Image

from lucy.documents.reading.images import LONGEST_SIDE
from lucy.documents.reading.pdf.geometry import Box, View
from lucy.documents.reading.pdf.words import Word

_WIDTH = 1000
"""In pixels, for a page so long that it is cut into pieces, such as a till's receipt."""
_LONGEST = 16_000
_FAINTEST = 6
"""The least difference in grey that shows, of 255."""


def rendered(page: pypdfium2.PdfPage) -> Image.Image:
    short, long = sorted(page.get_size())
    is_strip = long > 2.5 * short
    scale = min(_WIDTH / short, _LONGEST / long) if is_strip else (LONGEST_SIDE - 0.5) / long
    image: Image.Image = page.render(scale=scale).to_pil().convert("RGB")
    return image


def is_blank(image: Image.Image) -> bool:
    return not any(image.convert("L").histogram()[:-_FAINTEST])


def mark_hidden(words: list[Word], view: View, page: pypdfium2.PdfPage) -> None:
    """Mark words that leave no trace: white on white, covered, clipped or off the page."""
    sheet = Box(*page.get_bbox())
    scale = min(1, LONGEST_SIDE / max(page.get_size()))
    upright = (360 - page.get_rotation()) % 360
    image = page.render(scale=scale, rotation=upright, grayscale=True, draw_annots=False).to_pil()
    unseen = []
    for word in words:
        box = view.box(word.box)
        left, right = (box.left - sheet.left) * scale, (box.right - sheet.left) * scale
        top, bottom = (sheet.bottom - box.bottom) * scale, (sheet.bottom - box.top) * scale
        edge = 1 if min(right - left, bottom - top) > 5 else 0  # Where what covers it may end
        left, top = max(int(left) + edge, 0), max(int(top) + edge, 0)
        right = min(math.ceil(right) - edge, image.width)
        bottom = min(math.ceil(bottom) - edge, image.height)
        if left >= right or top >= bottom:
            word.is_hidden = word.right > word.left
        elif word.size * scale > 3 and any(map(str.isalnum, word.text)):
            darkest, lightest = image.crop((left, top, right, bottom)).getextrema()
            unseen += [word] if lightest - darkest < _FAINTEST else []
    # A font that is neither in the file nor on this machine leaves no trace either.
    if all(word.text < "\u0250" for word in unseen):
        for word in unseen:
            word.is_hidden = True
