import pytest

from lucy.documents.writing import charts
from lucy.documents.writing.picture import Picture


@pytest.fixture
def drawn(monkeypatch):
    """Draw a chart, and return the lines of text that it holds and its remarks."""
    written = []

    def write(_picture, line, *_, **__):
        written.append("".join(glyph.text for run in line.runs for glyph in run.glyphs))

    monkeypatch.setattr(Picture, "write", write)
    monkeypatch.setattr(Picture, "png", lambda _: b"")

    def draw(kind, labels, values, name=""):
        made = charts.draw(charts.Chart("t", kind, labels, [(name, values)]))
        return written, " ".join(made.remarks)

    return draw


@pytest.mark.parametrize("kind", ["bar", "horizontal_bar", "pie"])
def test_figures_are_not_rounded(drawn, kind):
    written, _ = drawn(kind, list("abcde"), [99.991, 99.994, 0.01234, 1e-30, 1200.5])
    assert {"99.991", "99.994", "0.01234", "1e-30", "1,200.50"} <= set(written)


@pytest.mark.parametrize("kind", ["bar", "horizontal_bar", "line", "pie"])
def test_long_labels_and_names_are_written_whole(drawn, kind):
    *labels, name = ("Quarterly revenue " * 10 + end for end in ("north", "south", "in euros"))
    written, _ = drawn(kind, labels, [1, 2], name)
    assert all(each in " ".join(written) for each in [*labels, name])


def test_a_pie_lists_every_part_and_rounds_none_to_nothing(drawn):
    labels = [f"part {n}" for n in range(14)]
    written, _ = drawn("pie", labels, [1e6, *range(1, 13), None])
    assert {*labels, "12", "<0.1%", ">99.9%"} <= set(written)


def test_labels_that_a_line_has_no_room_for_are_named(drawn):
    labels = [f"2026-01-{n:02}T09:00:00Z" for n in range(1, 31)]
    written, remarks = drawn("line", labels, list(range(30)))
    assert (labels[0] in written, labels[1] in written, labels[1] in remarks) == (True, False, True)
    assert f"and {len(set(labels) - set(written)) - 5} more" in remarks


def test_bars_without_figures_are_named(drawn):
    assert "no room for their figures" in drawn("bar", list("abcdefghijkl"), [1e9 + 0.5] * 12)[1]
