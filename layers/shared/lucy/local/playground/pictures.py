"""Which files are shown in the thread.

Their bytes decide, never their name. An SVG or a page can hold a script, so is only downloaded.
"""

import io
from dataclasses import dataclass

from PIL import Image

_TYPES = {"PNG": "image/png", "JPEG": "image/jpeg", "GIF": "image/gif", "WEBP": "image/webp"}


@dataclass(frozen=True)
class Picture:
    mimetype: str
    width: int
    height: int


def picture_in(content: bytes) -> Picture | None:
    try:
        with Image.open(io.BytesIO(content), formats=list(_TYPES)) as image:
            # A phone's photo is a JPEG with more frames, which Pillow names apart.
            return Picture(_TYPES.get(image.format or "", "image/jpeg"), *image.size)
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
