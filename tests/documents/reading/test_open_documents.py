"""ODT and ODP files, as LibreOffice would display them."""

import pytest

from lucy.documents.reading.limits import Unreadable
from world.files import read, zipped

SPACES = 'xmlns="urn:text" xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"'
STYLES = """
<font-face-decls><font-face name="F1" font-family="Symbol"/></font-face-decls>
<automatic-styles>
  <style family="text" name="Old"><text-properties text-line-through-style="solid"/></style>
  <style family="text" name="Older" parent-style-name="Old"/>
  <style family="text" name="Up"><text-properties text-position="33% 58%"/></style>
  <style family="text" name="Flat"><text-properties text-position="0% 100%"/></style>
  <style family="text" name="Off"><text-properties display="none"/></style>
  <style family="text" name="Greek"><text-properties font-name="F1"/></style>
  <style family="drawing-page" name="Off"><drawing-page-properties visibility="hidden"/></style>
  <list-style name="L">
    <list-level-style-number level="1" num-format="1" num-suffix="." start-value="7"/>
    <list-level-style-number level="2" num-format="a" display-levels="2"/>
  </list-style>
</automatic-styles>"""


def lines(body, kind="text", shared="", more=None):
    content = f"<all {SPACES}>{STYLES}<body><{kind}>{body}</{kind}></body></all>"
    files = {"content.xml": content, "styles.xml": f"<all>{shared}</all>", **(more or {})}
    return read("a.odt" if kind == "text" else "a.odp", zipped(files)).text.split("\n")


def cell(text, more=""):
    return f"<table-cell {more}><p>{text}</p></table-cell>"


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ('<span style-name="Older">55</span>48', "~~55~~48"),
        ('10<span style-name="Up">6</span>', "10^6"),
        ('10<span style-name="Flat">6</span>', "106"),
        ('1<span style-name="Off">2</span>', "1[hidden: 2]"),
        ('5 <span style-name="Greek">\uf06d</span>g', "5 μg"),
        ('1<s c="1000000000"/>2<tab/>3', "1        2\t3"),
        ('<a href="https://example.com">a</a>', "a (https://example.com)"),
        ("<draw:frame><draw:image/><desc>Logo</desc></draw:frame>", "[picture, not shown: Logo]"),
    ],
)
def test_a_run_says_what_it_shows(content, line):
    assert lines(f"<p>{content}</p>") == [line]


def test_lists_go_on_or_begin_again_as_they_say():
    one = "<list-item><p>x</p></list-item>"
    body = (
        f'<list style-name="L" id="a">{one}<list-item><list>{one}{one}</list></list-item></list>'
        f'<list style-name="L">{one}</list>'
        f'<list style-name="L" continue-list="a">{one}</list>'
        '<list style-name="L"><list-item start-value="20"><p>x</p><p>more</p></list-item></list>'
    )
    assert lines(body) == ["7. x", "  7.a x", "  7.b x", "7. x", "8. x", "20. x", "more"]


def test_headings_are_numbered_and_a_page_header_comes_first():
    shared = (
        '<styles><outline-style><outline-level-style level="1" num-format="I"/></outline-style>'
        "</styles><master-styles><master-page><header><p>Draft</p></header></master-page>"
        "</master-styles>"
    )
    assert lines("<h>a</h><h>b</h>", shared=shared) == ["[page header] Draft", "# I a", "# II b"]


def test_tracked_changes_are_said_to_be_pending():
    who = "<change-info><creator>Bo</creator></change-info>"
    body = (
        f'<tracked-changes><changed-region id="1"><deletion>{who}<p>30</p></deletion>'
        f'</changed-region><changed-region id="2"><insertion>{who}</insertion></changed-region>'
        '</tracked-changes><p><change change-id="1"/><change-start change-id="2"/>75'
        '<change-end change-id="2"/> days</p>'
    )
    remark, line = lines(body)
    assert "pending" in remark
    assert line == "~~30~~[deleted by Bo][inserted by Bo: 75] days"


def test_notes_comments_and_boxes_stand_apart():
    body = (
        '<p><annotation name="c"><creator>Ann</creator><p>Why?</p></annotation>40'
        '<annotation-end name="c"/><note note-class="endnote"><note-citation>1</note-citation>'
        "<note-body><p>Net</p></note-body></note>"
        "<draw:frame><draw:text-box><p>20</p></draw:text-box></draw:frame></p>"
    )
    assert lines(body) == [
        "40[endnote 1] [comment 1]",
        "[text box] 20",
        "[endnote 1] Net",
        '[comment 1 by Ann, on "40"] Why?',
    ]


def test_merged_and_repeated_cells_shift_nothing():
    top = cell("a", 'number-rows-spanned="2"') + cell("1", 'number-columns-repeated="2"')
    body = (
        f"<table><table-header-rows><table-row>{top}</table-row></table-header-rows>"
        f"<table-row><covered-table-cell/><table-cell/>{cell(2)}</table-row>"
        '<table-row number-rows-repeated="1000000000"><table-cell/></table-row></table>'
    )
    assert lines(body) == ["| a | 1 | 1 |", "| a [merged with above] |  | 2 |"]


def test_a_presentation_gives_its_slides_charts_and_notes():
    body = (
        '<draw:page style-name="Off"><draw:frame><draw:object href="./C"/></draw:frame>'
        '<draw:frame class="title"><draw:text-box><p>Sales</p></draw:text-box></draw:frame>'
        "<notes><draw:frame><draw:text-box><p>Say 5</p></draw:text-box></draw:frame></notes>"
        "</draw:page>"
    )
    table = f"<table><table-row>{cell('Q1')}{cell('NaN')}{cell(4.5)}</table-row></table>"
    chart = f"<all><body><chart><chart>{table}</chart></chart></body></all>"
    assert lines(body, "presentation", more={"C/content.xml": chart}) == [
        *("[Slide 1, hidden from the show]", "# Sales"),
        *("[chart] | Q1 |  | 4.5 |", "[speaker notes] Say 5"),
    ]


@pytest.mark.parametrize("owner", ["series", "axis"])
def test_a_charts_figures_keep_their_percent_sign(owner):
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    styles = (
        f'<automatic-styles xmlns:s="{urn}:style:1.0" xmlns:n="{urn}:datastyle:1.0">'
        '<n:percentage-style s:name="N"><n:number/><n:text>%</n:text></n:percentage-style>'
        f'<s:style s:name="{owner}" s:data-style-name="N"/></automatic-styles>'
    )
    figures = cell("Q1") + cell(0.125, 'value="0.125"') + cell(3, 'value="3"')
    chart = (
        f'<all>{styles}<body><chart><chart><axis name="primary-y" style-name="axis"/>'
        '<series style-name="series" values-cell-range-address="local-table.$B$1:.$B$1"/>'
        f"<table><table-row>{figures}</table-row></table></chart></chart></body></all>"
    )
    body = '<p><draw:frame><draw:object href="./C"/></draw:frame></p>'
    assert lines(body, more={"C/content.xml": chart}) == ["[chart] | Q1 | 12.5% | 3 |"]


def test_a_refusal_names_its_cause():
    vast = cell(1, 'number-columns-repeated="1000000000"')
    with pytest.raises(Unreadable, match="1,000,000 cells"):
        lines(f"<table><table-row>{vast}</table-row></table>")
    with pytest.raises(Unreadable, match="password"):
        lines("", more={"META-INF/manifest.xml": "<encryption-data/>"})
