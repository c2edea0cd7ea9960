"""DOCX files, as Word would display them."""

import io
import zipfile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE

from lucy.documents.reading.limits import Unreadable
from world.files import read, saved, zipped

SPACES = " ".join(f'xmlns:{each}="urn:{each}"' for each in ("w", "r", "m", "mc", "a", "c", "v"))
PENDING = "[It has tracked changes that are pending: neither accepted nor rejected]"


def relation(key, target, more=""):
    return f'<Relationship Id="{key}" Type="urn:x/{key}" Target="{target}" {more}/>'


def package(body, prolog="", **parts):
    links = "".join(relation(key, f"{key}.html" if key == "page" else key) for key in parts)
    links += relation("site", "https://example.com/a", 'TargetMode="External"')
    files = {
        "_rels/.rels": f"<all>{relation('officeDocument', '/word/main.xml')}</all>",
        "word/main.xml": f"{prolog}<w:document {SPACES}><w:body>{body}</w:body></w:document>",
        "word/_rels/main.xml.rels": f"<all>{links}</all>",
        "word/page.html": parts.pop("page", ""),
    }
    return zipped(files | {f"word/{key}": f"<all {SPACES}>{x}</all>" for key, x in parts.items()})


def lines(body, **parts):
    return read("a.docx", package(body, **parts)).text.split("\n")


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def para(*content, look=""):
    inside = "".join(each if each.startswith("<") else run(each) for each in content)
    return f"<w:p><w:pPr>{look}</w:pPr>{inside}</w:p>"


def cell(content="", look=""):
    inside = content if content.startswith("<") else para(content)
    return f"<w:tc><w:tcPr>{look}</w:tcPr>{inside}</w:tc>"


def row(*cells, look=""):
    inside = "".join(each if each.startswith("<w:tc>") else cell(each) for each in cells)
    return f"<w:tr><w:trPr>{look}</w:trPr>{inside}</w:tr>"


def table(*rows):
    return f"<w:tbl>{''.join(rows)}</w:tbl>"


def field(instruction, result=None, form=""):
    def step(kind, inside=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>'

    start = step("begin", f"<w:ffData>{form}</w:ffData>")
    inside = (
        instruction
        if "<" in instruction
        else f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    )
    return start + inside + (step("separate") + run(result) if result else "") + step("end")


def level(depth, form, text, start=1, more=""):
    return (
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/>{more}</w:lvl>'
    )


def labels(levels, *items):
    """List 1 has the levels, list 2 shares them, and list 3 restarts them at 7."""
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{"".join(levels)}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{key}"><w:abstractNumId w:val="0"/>{more}</w:num>'
        for key, more in ((1, ""), (2, ""), (3, restart))
    )
    body = "".join(
        para("x", look=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{key}"/></w:numPr>')
        for key, depth in items
    )
    return [line.removesuffix("x").strip() for line in lines(body, numbering=numbering)]


RAISED, LOWERED = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'


def test_a_document_keeps_its_order():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Draft"
    document.add_heading("Plan", 2)
    left, right = document.add_table(1, 2).rows[0].cells
    left.text, right.text = "Ann", "Friday"
    for style in ("List Bullet", "List Number", "List Number"):
        document.add_paragraph("Ship", style)
    assert read("a.docx", saved(document.save)).text == (
        "[page header] Draft\n## Plan\n| Ann | Friday |\n- Ship\n1. Ship\n2. Ship"
    )


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (["10", run("6", RAISED)], "10^6"),
        (["10", run("-", RAISED), run("3", RAISED), " g"], "10^-3 g"),
        (["10", run("6", RAISED), "5"], "10^(6)5"),
        (["2", run("n+1", RAISED)], "2^(n+1)"),
        (["10", run("6", '<w:position w:val="6"/>')], "10^6"),
        (["4", run("th", RAISED)], "4th"),
        (["CO", run("2", LOWERED)], "CO₂"),
        ([run("5", "<w:strike/>"), run("5 ", "<w:dstrike/>"), "48"], "~~55~~ 48"),
        ([run("55", '<w:strike w:val="0"/>')], "55"),
        (["1", run("2", "<w:vanish/>")], "1[hidden: 2]"),
        (["5 ", run("m", '<w:rFonts w:ascii="Symbol"/>'), "g"], "5 μg"),
        (['<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>'], "☑"),
        (["1", "<w:r><w:tab/><w:noBreakHyphen/></w:r>", "2"], "1\t-2"),
        ([f'<w:hyperlink r:id="site">{run("a")}</w:hyperlink>'], "a (https://example.com/a)"),
        ([field('HYPERLINK "https://example.com"', "a"), "."], "a (https://example.com)."),
        ([field(field("PAGE", "3"), "Total 9"), field("XE cost")], "Total 9"),
        ([field("FORMCHECKBOX", form="<w:checkBox><w:checked/></w:checkBox>"), "Yes"], "☒Yes"),
        (['<w:r><w:fldChar w:fldCharType="begin"/></w:r>', "Never ended"], "Never ended"),
        (
            [
                f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('0')}</w:sdtContent></w:sdt>"
            ],
            "[not filled in: 0]",
        ),
        (
            ["<m:oMath><m:t>1</m:t><m:f><m:t>1</m:t><m:t>a+2</m:t></m:f></m:oMath>"],
            "1 1/(a+2)",
        ),
    ],
)
def test_a_run_says_what_it_shows(content, line):
    assert lines(para(*content)) == [line]


def test_a_strike_comes_from_a_style_and_two_cancel_out():
    document = docx.Document()
    document.styles.add_style("Old", WD_STYLE_TYPE.PARAGRAPH).font.strike = True
    document.styles.add_style("Older", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Old"]
    document.styles.add_style("Gone", WD_STYLE_TYPE.CHARACTER).font.strike = True
    document.add_paragraph("55", "Older").add_run("48", "Gone")
    assert read("a.docx", saved(document.save)).text == "~~55~~48"


def test_lists_are_counted_as_word_counts_them():
    levels = [
        level(0, "upperRoman", "Part %1", start=3),
        level(1, "decimalZero", "%1.%2", more="<w:isLgl/>"),
        level(2, "lowerLetter", "(%3)", start=26),
    ]
    items = [(1, 0), (1, 1), (1, 2), (1, 2), (0, 0), (2, 0), (1, 2), (3, 0), (3, 0)]
    assert labels(levels, *items) == [
        *("Part III", "3.01", "(z)", "(aa)", "", "Part IV", "(z)", "Part VII", "Part VIII")
    ]


def test_a_level_may_never_restart():
    levels = [
        level(0, "decimal", "%1."),
        level(1, "decimal", "%2)", 1, '<w:lvlRestart w:val="0"/>'),
    ]
    assert labels(levels, (1, 0), (1, 1), (1, 0), (1, 1)) == ["1.", "1)", "2.", "2)"]


def test_merged_and_missing_cells_shift_nothing():
    assert lines(
        table(
            row("Zone", cell("Price", '<w:gridSpan w:val="2"/>')),
            row(
                cell("North", '<w:vMerge w:val="restart"/>'), "1|2", cell(para("12") + para("500"))
            ),
            row(cell("", "<w:vMerge/>"), "", "4"),
            row("5", look='<w:gridBefore w:val="2"/>'),
        )
    ) == [
        "| Zone | Price [across 2 columns] |  |",
        r"| North | 1\|2 | 12; 500 |",
        "| North [merged with above] |  | 4 |",
        "|  |  | 5 |",
    ]


def test_a_table_in_a_cell_follows_its_row():
    assert lines(table(row("a", cell(table(row("1", "2"))), "b"))) == [
        "| a | [set out below this row] | b |",
        "[column 2 of the row above] | 1 | 2 |",
    ]


def test_tracked_changes_are_said_to_be_pending():
    change = f'<w:moveFrom w:author="Bo">{run("30")}</w:moveFrom><w:ins>{run("75")}</w:ins>'
    assert lines(para(change) + table(row("a", "1", look="<w:del/>"))) == [
        PENDING,
        "~~30~~[deleted by Bo][inserted: 75]",
        "| ~~a~~[deleted] | ~~1~~[deleted] |",
    ]


def test_notes_and_comments_follow_their_paragraph():
    body = para(
        '<w:commentRangeStart w:id="1"/>',
        "40",
        '<w:commentRangeEnd w:id="1"/><w:r><w:commentReference w:id="1"/></w:r>',
        " in 2024",
        f'<w:r><w:rPr>{RAISED}</w:rPr><w:footnoteReference w:id="7"/></w:r>',
    )
    assert lines(
        body + para("Next"),
        footnotes=f'<w:footnote w:id="7">{para("Net")}</w:footnote>',
        comments=f'<w:comment w:id="1" w:author="Ann">{para("Or 41?")}</w:comment>',
    ) == [
        "40 in 2024[footnote 1] [comment 1]",
        '[comment 1 by Ann, on "40"] Or 41?',
        "[footnote 1] Net",
        "Next",
    ]


def test_a_text_box_is_read_once_and_apart():
    box = f"<w:pict><w:txbxContent>{para('20 hats')}</w:txbxContent></w:pict>"
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    body = para("Room 4", f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>")
    assert lines(body) == ["Room 4", "[text box] 20 hats"]


def test_pictures_are_named_and_a_diagram_is_an_outline():
    points = "".join(
        f'<pt modelId="{who}"><a:p><a:r><a:t>{who}</a:t></a:r></a:p></pt>' for who in ("Bo", "Ann")
    )
    drawn = '<a:docPr descr="A logo"/><a:pic/><a:relIds r:dm="diagram"/>'
    diagram = f'<ptLst>{points}</ptLst><cxnLst><cxn srcId="Ann" destId="Bo"/></cxnLst>'
    assert lines(para(f"<w:r><w:drawing>{drawn}</w:drawing></w:r>"), diagram=diagram) == [
        *("[picture, not shown: A logo]", "[diagram]", "- Ann", "  - Bo", "[end of diagram]")
    ]


def test_a_page_that_word_is_left_to_convert_is_read():
    assert lines('<w:altChunk r:id="page"/>', page="<p>10<sup>6</sup>")[-1] == "10^6"


def test_parts_that_are_named_with_backslashes_are_found():
    whole = zipfile.ZipFile(io.BytesIO(package(para("Due on Friday"))))
    renamed = zipped({name.replace("/", "\\"): whole.read(name) for name in whole.namelist()})
    assert read("a.docx", renamed).text == "Due on Friday"


def test_a_vast_span_costs_nothing():
    vast = cell("a", '<w:gridSpan w:val="1000000000"/>')
    assert lines(table(row(vast, "b"))) == ["| a | b |"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zipped({"word/document.xml": bytes(51 * 2**20)}), "Unpacked"),
        (lambda: package("<w:sdt>" * 300 + "</w:sdt>" * 300), "nested too deeply"),
        (lambda: package(para("&a;"), '<!DOCTYPE d [<!ENTITY a "5">]>'), "entities"),
        (lambda: b"\xd0\xcf\x11\xe0", "password"),
        (lambda: zipped({"a.txt": "a"}), "damaged"),
    ],
)
def test_a_refusal_names_its_cause(make, cause):
    with pytest.raises(Unreadable, match=cause):
        read("a.docx", make())


@pytest.mark.parametrize(("is_on", "last"), [(1, "| ~~b~~ | 2 |"), (0, "| b | 2 |")])
def test_a_tables_style_may_strike_its_last_row(is_on, last):
    special = '<w:tblStylePr w:type="lastRow"><w:rPr><w:strike/></w:rPr></w:tblStylePr>'
    look = f'<w:tblPr><w:tblStyle w:val="T"/><w:tblLook w:lastRow="{is_on}"/></w:tblPr>'
    body = table(look, row("a", "1"), row("b", para(run("2", '<w:strike w:val="0"/>'))))
    assert lines(body, styles=f'<w:style w:styleId="T">{special}</w:style>') == ["| a | 1 |", last]
