"""PPTX files, slide by slide."""

from datetime import date

import pptx
import pytest
from lxml import etree
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.oxml.ns import qn

from world.files import read, saved

PLACE = (0, 0, 900_000, 900_000)


@pytest.fixture
def show():
    return pptx.Presentation()


def slide(show, title="", layout=1):
    added = show.slides.add_slide(show.slide_layouts[layout])
    added.shapes.title.text = title
    return added


def lines(show):
    return read("a.pptx", saved(show.save)).text.split("\n")


def test_slides_come_in_the_order_of_the_show(show):
    slide(show, "Later").element.set("show", "0")
    moved = slide(show, "First")
    moved.notes_slide.notes_text_frame.text = "Say 5"
    moved.shapes.add_group_shape().shapes.add_textbox(*PLACE).text = "Unaudited"
    show.element.sldIdLst.insert(0, show.element.sldIdLst[1])
    assert lines(show) == [
        *("[Slide 1]", "# First", "Unaudited", "[speaker notes] Say 5"),
        *("[Slide 2, hidden from the show]", "# Later"),
    ]


def test_a_count_goes_on_past_deeper_paragraphs_only(show):
    frame = slide(show).placeholders[1].text_frame
    frame.text = "a\ndeeper\nb\nplain\nagain"
    frame.paragraphs[1].level = 1
    for each in frame.paragraphs[::2]:
        settings = each._p.get_or_add_pPr()
        etree.SubElement(settings, qn("a:buAutoNum"), type="romanLcParenBoth", startAt="4")
    assert lines(show)[1:] == ["(iv) a", "  - deeper", "(v) b", "- plain", "(iv) again"]


def test_struck_raised_and_hidden_text_is_marked(show):
    box = slide(show).shapes.add_textbox(*PLACE)
    for text, look in (("55", {"strike": "sngStrike"}), ("10", {}), ("6", {"baseline": "30000"})):
        run = box.text_frame.paragraphs[0].add_run()
        run.text = text
        run.font._element.attrib.update(look)
    box.element.nvSpPr.cNvPr.set("hidden", "1")
    assert lines(show)[1:] == ["[hidden] ~~55~~10^6"]


def test_merged_cells_shift_nothing(show):
    table = slide(show).shapes.add_table(2, 3, *PLACE).table
    table.cell(0, 0).merge(table.cell(1, 1))
    table.cell(0, 0).text, table.cell(0, 2).text, table.cell(1, 2).text = "a", "1", "2"
    assert lines(show)[1:] == ["| a | 1 |", "| a [merged with above] | 2 |"]


def test_a_chart_gives_its_figures_with_their_units_and_gaps(show):
    figures = CategoryChartData(number_format="0.0%")
    figures.categories = [date(2024, 1, 31), date(2024, 2, 29)]
    figures.add_series("York", [None, 0.0725])
    figures.add_series("Hull", [-0.021, 0.3])
    chart = slide(show).shapes.add_chart(XL_CHART_TYPE.LINE, *PLACE, figures).chart
    chart.chart_title.text_frame.text = "Margin"
    assert lines(show)[1:] == [
        *("[chart]", "Title: Margin", "Kind: line", "| Category | York | Hull |"),
        *("| 2024-01-31 |  | -2.1% |", "| 2024-02-29 | 7.25% | 30.0% |", "[end of chart]"),
    ]


@pytest.mark.parametrize(
    "content",
    ["<text>Too low?</text>", "<txBody><p><r><t>Too low?</t></r></p></txBody>"],
    ids=["old", "threaded"],
)
def test_a_comment_names_its_author(show, content):
    for owner, kind, xml in (
        (show, "commentAuthors", '<author id="1" name="Ann"/>'),
        (slide(show), "comments", f'<cm authorId="1">{content}</cm>'),
    ):
        path = pptx.opc.packuri.PackURI(f"/ppt/{kind}.xml")
        part = pptx.opc.package.Part(path, "text/xml", None, f"<all>{xml}</all>".encode())
        owner.part.relate_to(part, f"urn:x/{kind}")
    assert lines(show)[1:] == ["[comment by Ann] Too low?"]


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ("b1 b2 a2 a1", "a1 a2 b1 b2"),
        ("b2 a2 a1 b1", "a1 b1 a2 b2"),
        ("a1 b1 b2 a2", "a1 b1 a2 b2"),
    ],
)
def test_shapes_are_read_by_where_they_stand(show, stored, expected):
    shapes = slide(show, "Sales").shapes
    for cell in stored.split():
        left, top = 2_000_000 * "ab".index(cell[0]), 1_000_000 * int(cell[1])
        shapes.add_textbox(left, top, 900_000, 900_000).text = cell
    assert lines(show)[2:] == expected.split()
