"""XLSX, XLS and ODS: values as their formats display them, and all that lies beside the cells."""

import io
import zipfile
from datetime import date, datetime

import openpyxl
import pytest
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.chart import BarChart
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image as Drawing
from openpyxl.styles import Font
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from PIL import Image

from lucy.documents.reading.limits import Unreadable
from lucy.documents.reading.tables import xlsx
from lucy.documents.reading.tables.number_formats import NumberFormat
from world.files import read, saved, zipped

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
SHEET = "xl/worksheets/sheet1.xml"


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def parts_of(book):
    with zipfile.ZipFile(io.BytesIO(saved(book.save))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def with_rows(rows, *, asks_for_calculation=False):
    sheet = f'<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData></worksheet>'
    return with_sheet(sheet, asks_for_calculation=asks_for_calculation)


def with_sheet(sheet, *, asks_for_calculation=False):
    book = workbook()
    book.calculation.fullCalcOnLoad = asks_for_calculation
    return zipped(parts_of(book) | {SHEET: sheet})


def related(kind, target):
    return (
        f'<Relationships><Relationship Id="a" Type="x/{kind}" Target="{target}"/></Relationships>'
    )


def typed(reading, at=0):
    return reading.tables[at].path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("code", "stored", "displayed"),
    [
        ("General", "0.30000000000000004", "0.3"),
        ("0.00%", "0.0725", "7.25%"),
        ("0%", "0.125", "12.5%"),
        ('0.0"%"', "12.5", "12.5%"),
        ("#,##0", "1234.567", "1,234.567"),
        ("#,##0.00;[Red]#,##0.00", "-1234.5", "-1,234.50"),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "-12.3", "-$12.30"),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "0", "$0.00"),
        ("#,##0.00 [$€-407]", "5", "5.00 €"),
        ('$#,##0.0,,"M"', "1234567", "$1,234,567.0 [shown as $1.2M]"),
        ('[>=1000000]0,,"M";[>=1000]0,"K";0', "2500", "2500 [shown as 3K]"),
        ('0" days"', "3", "3 days"),
        ("00000", "501", "00501"),
        ('"INV-"0000', "42", "INV-0042"),
        ("[<=9999999]###-####;(###) ###-####", "2125551234", "(212) 555-1234"),
        ("# ??/16", "2.25", "2.25"),
        ("0.00E+00", "6.022E+23", "6.022E+23"),
        ('"Yes";;"No"', "0", "0 [shown as No]"),
        (";;;", "77", "77 [hidden by its format]"),
        ("[h]:mm", "1.5625", "37:30"),
        ("h:mm AM/PM", "0.75", "18:00"),
        ("[$-F800]dddd, mmmm dd, yyyy", "45000", "2023-03-15"),
        ("m/d/yy", "45000.5", "2023-03-15 12:00"),
        ("m/d/yy", "1", "1900-01-01"),
        ("m/d/yy", "0", "[day 0]"),
        ("m/d/yy", "1e30", "1e30"),
    ],
)
def test_a_number_is_displayed_by_its_format_with_all_its_digits(code, stored, displayed):
    assert NumberFormat(code).displayed(stored) == displayed


def test_a_workbook_keeps_its_ids_dates_units_and_exact_numbers():
    book = workbook(
        ["Spend"],
        [],
        ["ref", "on", "n", "rate", "cost"],
        [7, date(2024, 3, 1), 1.234, 0.0725, 1250.5],
        ["012", None, 5, 0.07, -3],
    )
    book.epoch = CALENDAR_MAC_1904
    for cells, code in (("A4:A4", "000"), ("D4:D5", "0.0%"), ("E4:E5", '"£"#,##0.00')):
        for (cell,) in book.active[cells]:
            cell.number_format = code
    reading = read("a.xlsx", saved(book.save))
    assert (
        "007 | 2024-03-01 | 1.234 | 7.25% | £1,250.50\n012 |  | 5 | 7.0% | -£3.00" in reading.text
    )
    assert (
        typed(reading)
        == "ref,on,n,rate (%),cost (£)\n007,2024-03-01,1.234,7.25,1250.5\n012,,5,7,-3\n"
    )


def test_a_currency_that_a_library_saved_by_number_keeps_its_sign():
    book = workbook(["n"], [-1234.5])
    book.active["A2"].number_format = BUILTIN_FORMATS[7]
    assert "-$1,234.50" in read("a.xlsx", saved(book.save)).text


def test_what_is_hidden_is_said_to_be_and_its_table_comes_last():
    book = workbook(["a", "floor"], ["x", 1], ["y", 2])
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["B"].hidden = True
    book.active.auto_filter.ref = "A1:B3"
    book.active.auto_filter.add_filter_column(0, ["x"])
    (old := book.create_sheet("Old", 0)).append(["old"])
    old.sheet_state, book.active = "hidden", 1
    reading = read("a.xlsx", saved(book.save))
    for said in ("[Hidden sheet: Old]", ": B (floor)]", "a filter is on", "y | 2 [hidden row 3]"):
        assert said in reading.text
    assert [typed(reading, 0), typed(reading, 1)] == ["a,floor\nx,1\ny,2\n", "old\n"]


def test_merged_cells_keep_their_columns_and_no_amount_counts_twice():
    book = workbook(
        ["Sales"],
        ["Region", "H1", None, "Fee"],
        [None, "Plan", "Actual"],
        ["North", 1, 2, 9],
        [None, 3, 4],
    )
    for span in ("A1:D1", "A2:A3", "B2:C2", "D2:D3", "A4:A5", "D4:D5"):
        book.active.merge_cells(span)
    reading = read("a.xlsx", saved(book.save))
    assert typed(reading) == "Region,H1 / Plan,H1 / Actual,Fee\nNorth,1,2,9\nNorth,3,4,\n"
    assert "North | 1 | 2 | 9 [merged over D4:D5]" in reading.text


def test_marks_comments_links_and_drawings_are_kept_or_named():
    raised, struck = InlineFont(vertAlign="superscript"), InlineFont(strike=True)
    runs = CellRichText("10", TextBlock(raised, "6"), " or ", TextBlock(struck, "5"))
    book = workbook(["a", "n"], [runs, 12], ["R&D", "#DIV/0!"], ["z", 1])
    sheet = book.active
    sheet["B2"].font = Font(strike=True)
    sheet["A3"].hyperlink = "https://example.com/a"
    sheet["B4"].comment, sheet["H9"].comment = Comment("Sure?", "Ann"), Comment("Alone", "Bo")
    sheet.add_chart(chart := BarChart())
    chart.title, sheet.oddHeader.left.text = "Prices", "Draft"
    sheet.add_image(Drawing(io.BytesIO(saved(Image.new("L", (2, 2)).save, "png"))))
    text = read("a.xlsx", saved(book.save)).text
    assert "10^6 or ~~5~~ | ~~12~~\nR&D [link: https://example.com/a] | #DIV/0!\n" in text
    for said in (
        "z | 1 [comment by Ann: Sure?]",
        "[On H9, comment by Bo: Alone]",
        "[Chart, not shown: Prices]",
        "[Picture, not shown",
        "[Page header or footer: Draft]",
    ):
        assert said in text


@pytest.mark.parametrize(
    ("kind", "part", "said"),
    [
        ("drawing", "<a><sp><p><r><t>Until May</t></r></p></sp></a>", "[Text box: Until May]"),
        (
            "threadedComment",
            '<a><threadedComment ref="A1"><text>Why?</text></threadedComment>'
            '<threadedComment ref="A1"><text>Tax</text></threadedComment></a>',
            "a [comment: Why?; comment: Tax]",
        ),
    ],
)
def test_text_boxes_and_threads_are_read(kind, part, said):
    more = {"xl/worksheets/_rels/sheet1.xml.rels": related(kind, "../x.xml"), "xl/x.xml": part}
    assert said in read("a.xlsx", zipped(parts_of(workbook(["a"])) | more)).text


SHARED = (
    '<row><c><v>2</v></c><c><f t="shared" ref="B1:B2" si="0">A1*$A$1&amp;"A1"</f><v>0</v></c>'
    '<c><f t="array" ref="C1:C2">A1:A2</f><v>0</v></c></row>'
    '<row><c><v>3</v></c><c><f t="shared" si="0"/><v>0</v></c><c><v>0</v></c></row>'
)


def test_a_formula_that_was_never_calculated_is_given_as_the_formula():
    assert (
        "[not calculated: =A2*2]" in read("a.xlsx", saved(workbook(["n"], [1, "=A2*2"]).save)).text
    )
    text = read("a.xlsx", with_rows(SHARED, asks_for_calculation=True)).text
    assert (
        '3 | [not calculated: =A2*$A$1&"A1"] | [not calculated: =A1:A2, which fills C1:C2]' in text
    )
    assert "3 | 0 | 0" in read("a.xlsx", with_rows(SHARED)).text


@pytest.mark.parametrize(
    "row",
    [
        '<row r="2"><c r="A2" t="str"><f>""</f><v></v></c><c r="B2"><v>5</v></c></row>',
        "<row spans='1:2' r='2'><c s='0' r='B2'><v>5</v></c></row>",
        '<row>\n <c/>\n <c t="n">\n  <f>2+3</f>\n  <v>5</v>\n </c>\n</row>',
        f'<row xmlns="{MAIN}"><c r="A2" s="0" /><c><v><![CDATA[5]]></v></c></row>',
    ],
)
@pytest.mark.parametrize("prefix", ["", "x:"])
def test_cells_are_read_however_their_xml_is_spelt(row, prefix):
    names = "".join(
        f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in ("a&#38;", "_x0062_")
    )
    sheet = (
        f'<worksheet xmlns:x="{MAIN}"><sheetData><row>{names}</row>{row}</sheetData></worksheet>'
    )
    sheet = sheet.replace("<", f"<{prefix}").replace(f"<{prefix}/", f"</{prefix}")
    sheet = sheet.replace(f"<{prefix}!", "<!")
    assert typed(read("a.xlsx", with_sheet(sheet))) == "a&,b\n,5\n"


def test_a_far_cell_costs_nothing():
    book = workbook(["a", "n"], ["x", 1])
    book.active["XFD1048576"].font = Font(bold=True)
    book.active["ZZ9000"] = "stray"
    reading = read("a.xlsx", saved(book.save))
    assert typed(reading) == "a,n\nx,1\n"
    assert "[Below the table: stray (in ZZ9000)]" in reading.text


def test_rows_too_far_down_to_be_shown_are_typed_like_the_first():
    cells = (
        '<c t="inlineStr"><is><t>R&amp;D {}</t></is></c><c><f>1</f><v>0.30000000000000004</v></c>'
    )
    rows = "".join(f"<row>{cells.format('x' * 400)}</row>" for _ in range(5_000))
    lines = typed(read("a.xlsx", with_rows(rows))).splitlines()
    assert (len(lines), set(lines[1:])) == (5_001, {f"R&D {'x' * 400},0.3"})


def old_workbook():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Loans")
    for at, name in enumerate(("who", "rate", "on", "twice")):
        sheet.write(0, at, name)
    sheet.write_rich_text(1, 0, ["10", ("6", xlwt.easyfont("escapement superscript"))])
    sheet.write(1, 1, 0.0425, xlwt.easyxf(num_format_str="0.00%"))
    sheet.write(1, 2, datetime.fromisoformat("2024-03-01"), xlwt.easyxf(num_format_str="D-MMM-YY"))
    sheet.write(1, 3, xlwt.Formula("B2*B2"))
    sheet.write(2, 0, "gone", xlwt.easyxf("font: struck_out on"))
    sheet.row(2).hidden = sheet.col(1).hidden = True
    book.add_sheet("Old").visibility = 1
    return saved(book.save)


def test_an_xls_is_read_as_an_xlsx_is():
    text = read("a.xls", old_workbook()).text
    assert "10^6 | 4.25% | 2024-03-01 | [not calculated: =B2*B2]" in text
    for said in ("~~gone~~ |  |  | [hidden row 3]", ": B (rate)]", "[Hidden sheet: Old]"):
        assert said in text


def ods(rows, styles=""):
    spaces = {name: name for name in ("office", "table", "text", "style")} | {"number": "datastyle"}
    declared = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in spaces.items()
    )
    content = (
        f"<office:document-content {declared}><office:automatic-styles>{styles}"
        f'</office:automatic-styles><table:table table:name="One">{rows}</table:table>'
        "</office:document-content>"
    )
    return zipped({"content.xml": content})


def row(*cells, more=""):
    return f"<table:table-row {more}>{''.join(cells)}</table:table-row>"


def cell(inside="", more=""):
    return f"<table:table-cell {more}>{inside and f'<text:p>{inside}</text:p>'}</table:table-cell>"


def test_an_ods_is_read_as_an_xlsx_is():
    styles = (
        '<number:currency-style style:name="N"><number:number number:decimal-places="2"/>'
        "<number:currency-symbol>€</number:currency-symbol></number:currency-style>"
        '<style:style style:name="money" style:data-style-name="N"/><style:style style:name="gone">'
        '<style:text-properties style:text-line-through-type="single"/></style:style>'
    )
    columns = (
        '<table:table-column table:visibility="collapse"/>'
        '<table:table-column table:default-cell-style-name="money"/>'
    )
    data = row(
        cell('<text:span text:style-name="gone">5</text:span><text:s/>6'),
        cell("1,23 €", 'office:value-type="currency" office:value="1.234"'),
        cell("7%", 'office:value-type="percentage" office:value="0.0725"'),
        cell("1.3.24", 'office:value-type="date" office:date-value="2024-03-01"'),
        cell("", 'office:value-type="time" office:time-value="PT37H30M00S"'),
        cell("", 'table:formula="of:=SUM([.B2:.C2])"'),
        cell("", 'table:number-columns-repeated="999999999"'),
        more='table:number-rows-repeated="2" table:visibility="filter"',
    )
    empty = row(cell(), more='table:number-rows-repeated="999999999"')
    text = read("a.ods", ods(columns + row(*map(cell, "abcdef")) + data + empty, styles)).text
    line = "~~5~~ 6 | 1.234€ | 7.25% | 2024-03-01 | 37:30:00 | [not calculated: =SUM(B2:C2)]"
    assert f"{line} [hidden row 2]\n{line} [hidden row 3]" in text
    assert ": A (a)]" in text


def test_a_web_page_named_as_a_workbook_gives_a_typed_table():
    page = """<html><title>Bank</title><style>.a {text-decoration: line-through}</style>
    <h1>Statement</h1><img src="logo.png"><table><tr><td><table>
    <tr><th rowspan=2>Payee<th colspan=2>Amount<tr><th>In<th>Out
    <tr><td rowspan=2><a href="https://example.com">R&amp;D</a><td>&nbsp;<td>1,200.50
    <tr style="display:none"><td>3<td>
      4.00
    <tr><td>10<sup>6</sup> <s>old</s><br>new<td><b>1</b>2<td>5
    </table></table><p>Thank you</p></html>"""
    reading = read("a.xls", page)
    assert typed(reading) == (
        'Payee,Amount / In,Amount / Out\nR&D,,1200.50\nR&D,3,4.00\n"10^6 ~~old~~\nnew",12,5\n'
    )
    for said in ("Statement", "Thank you", "hidden row", "link: https", "Picture", "may strike"):
        assert said in reading.text


def xml_2003(rows):
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    return f"""<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}"><Styles>
    <Style ss:ID="rate"><NumberFormat ss:Format="Percent"/></Style>
    <Style ss:ID="gone" ss:Parent="rate"><Font ss:StrikeThrough="1"/></Style>
    <Style ss:ID="long"><NumberFormat ss:Format="[h]:mm"/></Style></Styles>
    <Worksheet ss:Name="Loans"><Table><Column ss:Index="2" ss:Hidden="1" ss:StyleID="rate"/>
    {rows}</Table></Worksheet><Worksheet ss:Name="Old">
    <WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions></Worksheet></Workbook>"""


def test_the_xml_of_excel_2003_is_read_as_an_xlsx_is():
    def data(kind, text, more=""):
        return f'<Cell {more}><Data ss:Type="{kind}">{text}</Data></Cell>'

    rows = f"""<Row>{"".join(data("String", name) for name in "abcd")}</Row>
    <Row>{data("String", "10<Sup>6</Sup> <S>5</S>")}{data("Number", "7.2499999999999995E-2")}
    {data("DateTime", "2024-03-01T00:00:00.000", 'ss:Index="4"')}</Row>
    <Row ss:Index="4" ss:Hidden="1">{data("Number", "none", 'ss:MergeAcross="1"')}
    {data("DateTime", "1900-01-01T13:30:00.000", 'ss:StyleID="long"')}
    {data("Number", "0.5", 'ss:StyleID="gone"')}</Row>
    <Row><Cell ss:Formula="=RC[1]"><Comment ss:Author="Ann"><Data>Why?</Data></Comment></Cell></Row>
    <Row>{data("DateTime", "1904-01-02T01:00:00.000", 'ss:StyleID="long"')}</Row>
    """
    text = read("a.xls", xml_2003(rows)).text
    for said in (
        "10^6 ~~5~~ | 7.25% |  | 2024-03-01",
        "none [merged over A4:B4] |  | 37:30 | ~~50.00%~~ [hidden row 4]",
        "[not calculated: =RC[1]] [comment by Ann: Why?]",
        "25:00 |",
        ": B (b)]",
        "[Hidden sheet: Old]",
    ):
        assert said in text


@pytest.mark.parametrize(
    ("name", "make", "said"),
    [
        ("a.xls", lambda: "a\tn\nx\t1\n", "x | 1"),
        ("a.xls", lambda: "<html><table><tr><td>Gas</td><td>40</td></tr></table>", "Gas"),
        ("a.xls", lambda: saved(workbook(["a", "n"], ["x", 1]).save), "x | 1"),
        ("a.csv", lambda: saved(workbook(["a", "n"], ["x", 1]).save), "x | 1"),
        ("a.xlsx", old_workbook, "4.25%"),
        ("a.xls", lambda: xml_2003("<Row><Cell><Data>R&D</Data></Cell></Row>"), "R&D"),
    ],
)
def test_a_file_is_read_as_what_it_is_whatever_its_name(name, make, said):
    text = read(name, make()).text
    assert "Despite its name" in text
    assert said in text


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        (
            "a.xlsx",
            lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"),
            "password",
        ),
        (
            "a.ods",
            lambda: zipped({"content.xml": "", "META-INF/manifest.xml": "encryption-data"}),
            "password",
        ),
        ("a.xlsx", lambda: saved(workbook(["a"]).save)[:900], "damaged"),
        ("a.xlsx", lambda: bytes(range(256)), "damaged"),
        ("a.xls", lambda: old_workbook()[:900], "damaged"),
        ("a.xlsx", lambda: with_rows('<row><c r="A1"><v>1</v><c r="B1"/></row>'), "damaged"),
        ("a.xls", lambda: xml_2003('<Column ss:Span="999999999"/>'), "damaged"),
        ("a.xls", lambda: "<table><tr>" + "<td colspan=999999>x" * 2, "1,000 columns"),
        ("a.xlsx", lambda: zipped({"xl/workbook.bin": ""}), "XLSB"),
        ("a.xlsx", lambda: with_rows(f"<row>{'<c><v>1</v></c>' * 1_001}</row>"), "1,000 columns"),
        (
            "a.ods",
            lambda: ods(row(cell("x", 'table:number-columns-repeated="999999999"'))),
            "columns",
        ),
        (
            "a.ods",
            lambda: ods(row(cell("x"), more='table:number-rows-repeated="999999999"')),
            "cells",
        ),
    ],
)
def test_a_refusal_names_its_cause(name, make, cause):
    with pytest.raises(Unreadable, match=cause):
        read(name, make())


def test_a_workbook_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(xlsx, "MOST_UNPACKED", 1_000)
    with pytest.raises(Unreadable, match="Unpacked"):
        read("a.xlsx", saved(workbook(["a"]).save))
