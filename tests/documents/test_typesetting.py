from hypothesis import given, settings
from hypothesis import strategies as st

from lucy.documents.writing import direction, typesetting


def test_right_to_left_text_is_reordered_around_its_numbers():
    runs = typesetting.line("אב 1,250 גד (ok)", 10).runs
    assert "".join(glyph.text for run in runs for glyph in run.glyphs) == ")ok( דג 1,250 בא"
    assert direction.levels("a (אב) 1") == [0, 0, 0, 1, 1, 0, 0, 2]


def test_arabic_letters_join():
    alone, joined = (typesetting.line(text, 10).runs[0].glyphs for text in ("ه", "ههه"))
    assert len({glyph.id for glyph in alone + joined}) == 4


@given(st.text("aW1 -\n.(東京。Яא", max_size=80))
@settings(deadline=None)
def test_wrapping_loses_no_character_and_stays_within_the_width(text):
    lines = typesetting.wrap([typesetting.Span(text)], 10, 60)
    shown = "".join(glyph.text for line in lines for run in line.runs for glyph in run.glyphs)
    assert sorted(shown.replace(" ", "")) == sorted("".join(text.split()))
    assert max(line.width for line in lines) < 65  # Kerning between pieces may add a little.
