"""HTML, as a browser would set it out."""

import pytest

from lucy.documents.reading.limits import Unreadable
from world.files import read


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<style>p{}</style><script>'<p>'</script><!-- a -->b &amp;\n c", "b & c"),
        ("<div>1</div>2<p>3<br>4</html>5", "1\n2\n3\n45"),
        ("<h2>a</h2><pre>1\n  2</pre><blockquote>b</blockquote>", "## a\n1\n  2\n> b"),
        ("10<sup>6</sup> H<sub>2</sub>O 7<sup><a href='#n'>1</a></sup>", "10^6 H₂O 7[note 1]"),
        ("<del>55</del><ins>48</ins>", "~~55~~[inserted: 48]"),
        ("<s><p>1<p>2</s><p>3", "~~1~~\n~~2~~\n3"),
        ("<p><s>1<p>2</s><p>3", "~~1~~\n~~2~~\n3"),
        ("<font><ol><li>a</font><li>b", "1. a\n2. b"),
        ("<b style='TEXT-DECORATION: red line-through'>55</b>48", "~~55~~48"),
        ("<style>.c1{vertical-align:super}</style>10<span class='c0 c1'>6</span>", "10^6"),
        (
            "<style>p .a{text-decoration:line-through}</style><p><i class=a>1</p><i class=a>2",
            "~~1~~\n2",
        ),
        ("<style>@media print{p{display:none}}</style><p>a", "a"),
        ("1<span hidden>2</span><p style='display:none'>3", "1[hidden: 2]\n[hidden: 3]"),
        ("<p style='display:flex'><b>12</b><b>34</b>", "12 34"),
        ("<ol start=3 type=A><li>x<ul><li>y</ul><li value=27>z</ol>", "C. x\n  - y\nAA. z"),
        ("<ol reversed><li><p>x<li>y</ol>", "2. x\n1. y"),
        (
            "<a href='https://a.example'>a</a> <a href='javascript:b()'>b</a>",
            "a (https://a.example) b",
        ),
        ("Sum<input value=5><input type=checkbox checked>", "Sum [field: 5] ☒"),
        ("<select><option>1<option selected>2</select>", "[field: 2]"),
        ("<input type=password value=a>", "[a password, not shown]"),
        ("<img alt=Logo src=a.png><img width=1>", "[picture, not shown: Logo]"),
        ("<![if !supportLists]>1.<![endif]> a<![b]>", "1. a"),
        ("<math><msup><mn>10</mn><mn>6</mn></msup></math>", "10^6"),
    ],
)
def test_a_page_says_what_it_shows(page, text):
    assert read("a.html", page).text == text


def test_merged_and_hidden_cells_shift_nothing():
    page = (
        "<table><caption>Sales<tfoot><tr><td>All<td>1<td>6</tfoot>"
        "<tr><th>Zone<th colspan=2>2024<tr><td rowspan=2>North<td>1<td>2<tr><td><td>4</table>"
        "<table><tr><td hidden>9<td>a<td>5</table>"
    )
    assert read("a.html", page).text.split("\n") == [
        "Sales",
        "| Zone | 2024 [across 2 columns] |  |",
        "| North | 1 | 2 |",
        "| North [merged with above] |  | 4 |",
        "| All | 1 | 6 |",
        "| a | 5 | [hidden: 9] |",
    ]


def test_a_table_that_is_only_a_frame_leaves_no_trace():
    page = "<table><tr><td><td><h1>Bill</h1><table><tr><td>Tea<td>4</table><td></table>"
    assert read("a.html", page).text == "# Bill\n| Tea | 4 |"


def test_a_page_is_read_in_the_encoding_that_it_declares():
    text = read("a.html", "<meta charset=windows-1251>Да".encode("cp1251")).text
    assert "windows-1251" in text
    assert text.endswith("\nДа")


@pytest.mark.parametrize("opening", ["<div>", "<table><tr><td>"])
def test_deep_nesting_loses_no_text(opening):
    page = "".join(f"{opening}{n}" for n in range(2_000)) + "<table><tr><td>a<td><s>5</s></table>"
    remark, *lines = read("a.html", page).text.split("\n")
    assert "nested over 150 deep" in remark
    assert lines == [*map(str, range(2_000)), "| a | ~~5~~ |"]


def test_a_table_that_would_be_vast_is_refused():
    with pytest.raises(Unreadable, match="1,000,000 cells"):
        read("a.html", "<table><tr>" + "<td>1" * 1_001 + "<tr><td>1" * 1_000)


def test_a_page_that_breaks_off_says_so():
    remark, line = read("a.html", "R&D<!-- " + "<a " * 1_000).text.split("\n")
    assert "never ends" in remark
    assert line == "R&D"
    assert read("a.html", "R&D").text == "R&D"


def test_a_fraction_is_no_exponent():
    assert read("a.html", "48<sup>1</sup>/<sub>2</sub> cents").text == "48 1/2 cents"
