"""An image in a size and format that every model that can see accepts."""

import io
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from PIL import ExifTags, Image, ImageCms, ImageOps, ImageSequence

from lucy.documents.reading.limits import MOST_PICTURES, Unreadable, opening, parsing
from lucy.documents.reading.parts import Part, Picture, Source
from lucy.documents.reading.strips import pieces

LONGEST_SIDE = 1568
"""In pixels. Providers scale a larger image down to about this size anyway."""
LARGEST_SENT = 400_000
MOST_PIXELS = 50_000_000
MOST_WEBP_PIXELS = 25_000_000
"""Its decoder takes four times the memory of the others."""
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")


def read_image(source: Source) -> Iterator[Part]:
    with parsing("an image"), _opened(source) as image:
        frames = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        if image.format in ("GIF", "PNG", "WEBP") and getattr(image, "is_animated", False):
            yield "[an animation, of which only the first frame is given]"
        if image.format == "HEIF" and getattr(image, "n_frames", 1) > 1:
            yield "[several images, of which only the main one is given]"
        if frames > 1:
            yield f"[{frames:,} pages, given as pictures]"
        left = MOST_PICTURES
        for number, frame in enumerate(ImageSequence.Iterator(image) if frames > 1 else [image], 1):
            label = f"page {number}" if frames > 1 else ""
            pictures = list(pictures_of(_prepared(frame), source, label))
            if (count := len(pictures)) > 1:
                yield f"[{label or 'it'} is long, so it is cut into {count} overlapping parts]"
            yield from pictures[:left]
            if (left := left - count) < 0 or (not left and number < frames):
                yield f"[cut: only the first {MOST_PICTURES} pictures are given]"
                return


def pictures_of(image: Image.Image, source: Source, label: str) -> Iterator[Picture]:
    """An RGB or grey image as one picture, or as several if it is too long to be read in one."""
    boxes = pieces(image, LONGEST_SIDE)
    for number, box in enumerate(boxes, 1):
        (piece := image.crop(box)).thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
        content, kind = _encoded(piece)
        (path := source.new_file()).write_bytes(content)
        part = f"part {number} of {len(boxes)}" if len(boxes) > 1 else ""
        yield Picture(", ".join(filter(None, (label, part))), path, kind)


def _opened(source: Source) -> Image.Image:
    formats: tuple[str, ...] = _FORMATS
    if opening(source.path)[4:] == b"ftyp":
        import pi_heif  # Here, since it is slow to load and few files need it.

        pi_heif.register_heif_opener()
        formats = ("HEIF",)
    try:
        return Image.open(source.path, formats=formats)
    except Image.DecompressionBombError:
        raise _too_large(MOST_PIXELS) from None


def _too_large(most: int) -> Unreadable:
    return Unreadable(f"It has more than {most // 10**6} megapixels, the most that I look at.")


def _prepared(image: Image.Image) -> Image.Image:
    """Upright, on white, and with its shorter side no larger than is sent."""
    most = MOST_WEBP_PIXELS if image.format == "WEBP" else MOST_PIXELS
    if image.width * image.height > most:
        raise _too_large(most)
    scale = min(1, LONGEST_SIDE / min(image.size))
    image.draft(None, _scaled(image.size, scale))  # A JPEG can be decoded at a part of its size.
    image.load()
    small = _shrunk(image, _scaled(image.size, min(1, LONGEST_SIDE / min(image.size))))
    if orientation := image.getexif().get(ExifTags.Base.Orientation):
        small.getexif()[ExifTags.Base.Orientation] = orientation
        ImageOps.exif_transpose(small, in_place=True)
    return small


def _scaled(size: tuple[int, int], scale: float) -> tuple[int, int]:
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def _shrunk(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """A band at a time, so that a large image is never in memory twice."""
    is_grey = Image.getmodebase(image.mode) == "L"
    small = Image.new("L" if is_grey else "RGB", size)
    scale, white = image.height / size[1], _white(image)
    step = math.ceil(2_000_000 / image.width / scale)
    for start in range(0, size[1], step):
        end = min(start + step, size[1])
        top, bottom = max(int((start - 3) * scale), 0), min(int((end + 4) * scale), image.height)
        band = _on_white(image.crop((0, top, image.width, bottom)), white)
        box = (0, start * scale - top, image.width, min(end * scale, bottom) - top)
        small.paste(band.resize((size[0], end - start), Image.Resampling.LANCZOS, box), (0, start))
    return small


def _white(image: Image.Image) -> float:
    """The value of white in deep grey. Instruments seldom use all of their bits."""
    if image.mode[0] not in "IF":
        return 255
    brightest = image.resize((999, 999), Image.Resampling.NEAREST).convert("F").getextrema()[1]
    assert not isinstance(brightest, tuple)
    return next((x for x in (1, 255, 4095, 65535) if brightest <= x), brightest)


def _on_white(image: Image.Image, white: float) -> Image.Image:
    if image.mode[0] in "IF":
        return image.convert("F").point(lambda value: value * (255 / white)).convert("L")
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        with suppress(ImageCms.PyCMSError):
            inks, screen = io.BytesIO(profile), ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, inks, screen, outputMode="RGB") or image
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _encoded(image: Image.Image) -> tuple[bytes, Literal["png", "jpeg"]]:
    image.info.clear()  # Such as where it was taken
    # PNG keeps a screenshot's small print sharp. Packing it harder takes far longer, for little.
    image.save(out := io.BytesIO(), "png", compress_level=2)
    if out.tell() <= LARGEST_SENT:
        return out.getvalue(), "png"
    while True:
        for quality in (85, 70, 50):
            image.save(out := io.BytesIO(), "jpeg", quality=quality)
            if out.tell() <= LARGEST_SENT:
                return out.getvalue(), "jpeg"
        image = image.resize(_scaled(image.size, 0.8))
