"""Images, as cameras, scanners and screens save them."""

import random
from itertools import pairwise
from pathlib import Path

import pytest
from PIL import ExifTags, Image

from lucy.documents.reading import images
from lucy.documents.reading.limits import Unreadable
from world.files import read, saved

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)


def opened(picture):
    with Image.open(picture.path) as image:
        assert image.format.lower() == picture.kind
        return image.convert("RGB")


def seen(image, kind, **options):
    (picture,) = read("a.png", saved(lambda out: image.save(out, kind, **options))).pictures
    return opened(picture)


def near(colour):
    return pytest.approx(colour, abs=8)


@pytest.mark.parametrize("kind", ["png", "jpeg", "gif", "webp", "bmp", "tiff"])
def test_an_image_is_known_by_its_content_and_comes_with_no_text(kind):
    reading = read("a.jpg", saved(Image.new("RGB", (30, 20), RED).save, kind))
    (picture,) = reading.pictures
    assert (reading.text, picture.label, opened(picture).size) == ("", "", (30, 20))
    assert opened(picture).getpixel((5, 5)) == near(RED)


@pytest.mark.parametrize("kind", ["jpeg", "png", "webp", "tiff"])
def test_a_photo_is_turned_upright_and_loses_its_metadata(kind):
    image, exif = Image.new("RGB", (64, 32), BLUE), Image.Exif()
    image.paste(RED, (0, 0, 32, 32))
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Make: "Phone"})
    (picture,) = read("a.jpg", saved(lambda out: image.save(out, kind, exif=exif))).pictures
    assert opened(picture).size == (32, 64)
    assert opened(picture).getpixel((16, 8)) == near(RED)
    assert b"Phone" not in picture.path.read_bytes()


def test_a_heic_is_turned_upright_once():
    content = Path(__file__).with_name("sideways.heic").read_bytes()
    (picture,) = read("IMG_0001.HEIC", content).pictures
    assert opened(picture).size == (32, 64)
    assert opened(picture).getpixel((16, 8)) == near(RED)


@pytest.mark.parametrize(
    ("mode", "colour", "kind", "shown"),
    [
        ("RGBA", (0, 0, 0, 0), "png", WHITE),
        ("LA", (0, 128), "png", (127, 127, 127)),
        ("I;16", 0x8000, "png", (127, 127, 127)),
        ("I;16B", 0x8000, "tiff", (127, 127, 127)),
        ("F", 0.5, "tiff", (127, 127, 127)),
        ("CMYK", (0, 255, 255, 0), "jpeg", RED),
        ("P", RED, "png", RED),
        ("1", 1, "tiff", WHITE),
    ],
)
def test_colours_are_as_a_screen_shows_them(mode, colour, kind, shown):
    assert seen(Image.new(mode, (8, 8), colour), kind).getpixel((4, 4)) == near(shown)


def test_a_transparent_colour_of_a_palette_is_white():
    assert seen(Image.new("P", (8, 8), RED), "gif", transparency=0).getpixel((4, 4)) == WHITE


def test_a_large_image_is_shrunk_to_the_stated_size():
    noise = Image.frombytes("L", (2000, 1000), random.Random(0).randbytes(2_000_000))
    (picture,) = read("a.bmp", saved(noise.save, "bmp")).pictures
    assert picture.path.stat().st_size <= 400_000
    assert opened(picture).width <= 1568


@pytest.mark.parametrize(("print_height", "count"), [(33, 1), (11, 2)], ids=["phone", "desktop"])
def test_a_screen_of_a_phones_shape_is_cut_only_if_its_print_is_small(print_height, count):
    screen = Image.new("L", (1179, 2556), 255)
    for top in range(0, 2500, 2 * print_height):
        screen.paste(0, (20, top, 900, top + print_height))
    assert len(read("a.png", saved(screen.save, "png")).pictures) == count


@pytest.mark.parametrize("is_wide", [False, True])
def test_a_long_screenshot_is_cut_between_its_lines_at_full_size(is_wide):
    page = Image.new("L", (300, 5000), 255)
    for line in range(200):  # Each line has a shade of its own.
        page.paste(line, (20, 25 * line + 5, 280, 25 * line + 20))
    turn = (lambda x: x.transpose(Image.Transpose.TRANSPOSE)) if is_wide else (lambda x: x)
    reading = read("a.png", saved(turn(page).save, "png"))

    assert reading.text == "[it is long, so it is cut into 4 overlapping parts]"
    assert [picture.label for picture in reading.pictures] == [f"part {n} of 4" for n in "1234"]
    pieces = [turn(opened(picture)).convert("L") for picture in reading.pictures]
    assert all(piece.width == 300 and piece.height <= 1568 for piece in pieces)
    shades = [piece.crop((99, 0, 100, piece.height)).tobytes() for piece in pieces]
    assert all(each[0] == each[-1] == 255 for each in shades)
    assert set(b"".join(shades)) == {*range(200), 255}
    assert all(len(set(a) & set(b)) > 1 for a, b in pairwise(shades))


def frames(kind, count):
    first, *rest = (Image.new("RGB", (8, 8), BLUE if n else RED) for n in range(count))
    return saved(lambda out: first.save(out, kind, save_all=True, append_images=rest))


@pytest.mark.parametrize("kind", ["gif", "png", "webp"])
def test_an_animation_says_that_only_its_first_frame_is_given(kind):
    reading = read("a.gif", frames(kind, 2))
    assert reading.text == "[an animation, of which only the first frame is given]"
    assert [opened(picture).getpixel((4, 4)) for picture in reading.pictures] == [near(RED)]


def test_a_tiff_gives_its_pages_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(images, "MOST_PICTURES", 2)
    reading = read("fax.tif", frames("tiff", 3))
    shown = [(picture.label, opened(picture).getpixel((4, 4))) for picture in reading.pictures]
    assert shown == [("page 1", RED), ("page 2", BLUE)]
    assert (
        reading.text == "[3 pages, given as pictures]\n[cut: only the first 2 pictures are given]"
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"<html>Sign in</html>", "not really an image"),
        (lambda: saved(Image.linear_gradient("L").save, "png")[:200], "damaged"),
        (lambda: saved(Image.new("1", (7100, 7100)).save, "png"), "50 megapixels"),
    ],
)
def test_a_refusal_of_an_image_names_its_cause(make, cause):
    with pytest.raises(Unreadable, match=cause):
        read("a.png", make())
