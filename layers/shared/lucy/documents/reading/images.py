"""An image in a size and format that every model that can see accepts."""

import base64
import io

from lucy.documents.reading.limits import Unreadable, parsing

LONGEST_SIDE = 1568
"""In pixels. Providers scale a larger image down to about this size anyway."""
LARGEST_SENT = 400_000
MOST_PIXELS = 50_000_000
_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")
_TOO_LARGE = f"It has more than {MOST_PIXELS // 10**6} megapixels, the most that I look at."


def is_image(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def read_image(content: bytes) -> str:
    """The image as a data URL. Encoding it afresh drops metadata, such as where it was taken."""
    from PIL import Image, ImageOps

    with parsing("an image"):
        try:
            opened = Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP", "BMP"))
        except Image.DecompressionBombError:
            raise Unreadable(_TOO_LARGE) from None
        if opened.width * opened.height > MOST_PIXELS:
            raise Unreadable(_TOO_LARGE)
        opened.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        upright = ImageOps.exif_transpose(opened).convert("RGBA")
        image = Image.new("RGB", upright.size, "white")
        image.paste(upright, mask=upright)
        kind = "png"  # It keeps a screenshot's small print sharp.
        while True:
            image.save(out := io.BytesIO(), kind, quality=80)
            if out.tell() <= LARGEST_SENT:
                return f"data:image/{kind};base64,{base64.b64encode(out.getvalue()).decode()}"
            if kind == "jpeg":
                image = ImageOps.scale(image, 0.8)
            kind = "jpeg"
