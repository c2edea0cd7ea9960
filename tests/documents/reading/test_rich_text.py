"""RTF files, as Word would display them."""

import pytest

from lucy.documents.reading.limits import Unreadable
from world.files import read

HEAD = (
    r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}"
    r"{\f2\fcharset2 Symbol;}{\f3\fcharset128 Mincho;}}{\*\revtbl{Unknown;}{Bo;}}{\info{\title T}}"
)


def lines(body):
    return read("a.rtf", HEAD + body + "}").text.split("\n")


@pytest.mark.parametrize(
    ("body", "line"),
    [
        (r"10{\super 6} and 10\up6 3\up0  g", "10^6 and 10^3 g"),
        (r"\strike 55\strike0 48", "~~55~~48"),
        (r"\strike 55\plain 48", "~~55~~48"),
        (r"1{\v 2}", "1[hidden: 2]"),
        (r"\'80 5 {\f1 \'c4\'e0} {\f3 \'93\'fa}", "€ 5 Да 日"),
        (r"\u8364?5 \uc2\u-10179\'3f\'3f\u-8704??\uc0\u8722 3", "€5 😀−3"),
        (r"5 {\f2 m}g", "5 μg"),
        (r"\{a\\\}{\*\unknown b}", "{a\\}"),
        (r"{\listtext 7.1\tab}Notice", "7.1 Notice"),
        (r"{\listtext\f2 \'b7\tab}Ship", "- Ship"),
        (
            r'{\field{\*\fldinst HYPERLINK "https://a.example"}{\fldrslt a}}',
            "a (https://a.example)",
        ),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\ffres1}}}{\fldrslt}}", "☒"),
        (r"{\*\shppict{\pict\bin2 }}}}{\nonshppict{\pict 00}}a", "[picture, not shown]a"),
        (r"{\mmath{\*\moMath{\mf{\mnum{\mr 1}}{\mden{\mr 2}}}}{\mmathPict x}}", "1/2"),
    ],
)
def test_a_run_says_what_it_shows(body, line):
    assert lines(body) == [line]


def test_tracked_changes_are_said_to_be_pending():
    remark, line = lines(r"{\deleted\revauthdel1 30}{\revised\revauth1 75}")
    assert "pending" in remark
    assert line == "~~30~~[deleted by Bo][inserted by Bo: 75]"


def test_notes_comments_and_boxes_stand_apart():
    assert lines(
        r"{\header Draft\par}{\*\atrfstart 1}40{\*\atrfend 1}{\super\chftn{\footnote\chftn Net}}"
        r"{\*\atnauthor Ann}{\*\annotation{\*\atnref 1}Why?}"
        r"{\shp{\*\shpinst{\shptxt 20\par}}{\shprslt 20}}\par Next"
    ) == [
        *("[page header] Draft", "40[footnote 1] [comment 1]", "[text box] 20"),
        *("[footnote 1] Net", '[comment 1 by Ann, on "40"] Why?', "Next"),
    ]


def test_cells_are_placed_by_their_edges():
    assert lines(
        r"\trowd\clvmgf\cellx1000\cellx2000\cellx3000\intbl a\cell 12\par 500\cell c\cell\row"
        r"\trowd\clvmrg\cellx1000\cellx3010\intbl\cell wide\cell\row"
        r"\intbl both\cell 9\cell\trowd\cellx2000\cellx3000\row\pard After"
    ) == [
        "| a | 12; 500 | c |",
        "| a [merged with above] | wide [across 2 columns] |  |",
        "| both [across 2 columns] |  | 9 |",
        "After",
    ]


def test_a_table_in_a_cell_follows_its_row():
    assert lines(
        r"\trowd\cellx1000\cellx2000\intbl a\cell\itap2 1\nestcell 2\nestcell"
        r"{\*\nesttableprops\trowd\cellx400\cellx800\nestrow}{\nonesttables\par}\itap1\cell\row"
    ) == ["| a | [set out below this row] |", "[column 2 of the row above] | 1 | 2 |"]


@pytest.mark.parametrize("body", ["a{", r"a} b\par"])
def test_a_file_that_breaks_off_says_so(body):
    assert lines(body) == ["a", "[cut: it is damaged here, and any more of it is not read]"]


@pytest.mark.parametrize(("text", "cause"), [(HEAD + "{" * 200, "too deeply"), ("a", "damaged")])
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(Unreadable, match=cause):
        read("a.rtf", text)
