import io
import random

import pypdf
import pytest

from lucy.documents.writing import markup
from lucy.documents.writing.proofreading import says_the_same
from lucy.documents.writing.reports import as_pdf

VALUES = [
    *("5*8*2", "(a+b)*c*(d+e)", "2**3**4", "长*宽*高", "*.tar.*", "src/**/test/**", "*tmp*.log"),
    *("__init__", "_private_", "~5", "~~10~~12", "1011<sub>2</sub>", "a < b > c", "<std::map>"),
    *(r"C:\Users\_me\*.txt", r"\\server\share", "C:\\temp\\", r"^\d+\.\d+$", "?a=1&copy=2"),
    *(r"logs\*.txt", r"build\_old", "1`2`3"),
    *("handlers[0](event)", "[^1]", "007", "-0.000001", "12345678901234567890", "$1,250.50"),
]
PLACES = ["{} {}", "## {} {}", "- {}\n- {}", "7. {}\n9. {}", "> so {} {}", "so **and** {} {}"]
PLACES += ["| a | b |\n|-|-|\n| {} | {} |", "| a |\n|-|\n| {} | {} |", "[^1]: {}\n[^2]: {}"]


def printed(markdown):
    """The text on the pages as another reader finds it, and the remarks."""
    made = as_pdf("Title", markdown)
    pages = pypdf.PdfReader(io.BytesIO(made.content), strict=True).pages
    bodies = (page.extract_text().rpartition("Title")[0] for page in pages)
    return " ".join(" ".join(bodies).split()).removeprefix("Title "), " ".join(made.remarks)


@pytest.mark.parametrize("value", VALUES)
def test_a_value_is_printed_as_it_was_given_among_styled_text(value):
    assert printed(f"**Is** {value}\n*so*") == (f"Is {value} so", "")


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("***a*** (**b**), **c**'s ~~d~~ `e*f*g` 这是**重点**吧", "a (b), c's d e*f*g 这是重点吧"),
        (r"5\*8 costs \$4 &amp; \_more", "5*8 costs $4 & _more"),
        ("7. a\n9. b\n9) c", "7. a 9. b 9) c"),
        ("100\n- 20\n+ 5", "100 - 20 + 5"),
        ("[the plan](https://a.example/ü%20b)", "the plan (https://a.example/ü%20b)"),
        ("[https://a.example](https://a.example)", "https://a.example"),
        ("See[^1]\n\n[^1]: 42", "See[^1] [^1]: 42"),
        ("```total = 5\nx\n```", "total = 5 x"),
        ("a <br> tag\n\n| h |\n|-|\n| 1<br>2 |", "a <br> tag h 1 2"),
    ],
)
def test_markdown_loses_its_marks_and_nothing_else(markdown, text):
    assert printed(markdown) == (text, "")


@pytest.mark.parametrize(
    "block",
    ["| a |\n|-|\n| 1 | 2 |", "| a |\n|-|\n| `x|y` |", "- > 50%", ">= 5", "* * * * *", "# Item #"],
)
def test_a_block_that_would_lose_something_is_printed_as_typed_and_named(block):
    text, remarks = printed(f"**Before**\n\n{block}\n\n**after**")
    assert text == f"Before {' '.join(block.split())} after"
    assert f"“{block.splitlines()[0]}”" in remarks


def test_the_check_catches_a_bad_rule(monkeypatch):
    monkeypatch.setattr(markup, "_is_emphasis", lambda *_: True)
    text, remarks = printed("5*8*2 and __init__")
    assert (text, "Printed as typed" in remarks) == ("5*8*2 and __init__", True)


@pytest.mark.parametrize("shown", ["5 - 3 < 40", "-5 - 3 4", "-53 < 4", "3 - -5 < 4"])
def test_a_lost_sign_a_merged_number_or_a_changed_order_fails_the_check(shown):
    assert says_the_same("**-5** - 3 < 4", "-5 - 3 < 4")
    assert not says_the_same("**-5** - 3 < 4", shown)


def test_a_figure_that_is_split_over_lines_is_whole_and_named():
    figure = "123,456,789,012.34"
    text, remarks = printed("|a" * 12 + "\n" + "|-" * 12 + f"\n|{figure}" + "|wordwordword" * 11)
    assert figure in remarks
    assert sum(map(str.isdigit, text)) == 14


@pytest.mark.parametrize("seed", range(5))
def test_every_value_is_read_back_in_order_wherever_it_stands(seed):
    chance = random.Random(seed)
    pairs = [chance.choices(VALUES, k=2) for _ in range(40)]
    rest, _ = printed("\n\n".join(chance.choice(PLACES).format(*pair) for pair in pairs))
    for value in (value for pair in pairs for value in pair):
        _, found, rest = rest.partition(value)
        assert found, value
