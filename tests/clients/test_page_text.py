"""A web page as Markdown."""

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markdownify import MarkdownConverter

from lucy.clients.web import WebFailed, soup
from lucy.clients.web.markdown import Converter
from lucy.clients.web.text import from_html, page_text

URL = "https://site.example/"
TAGS = ("p", "b", "ol", "ul", "li", "nav", "br", "table", "thead", "tbody", "tr", "td", "th")
PAGES = st.recursive(
    st.sampled_from(["a", " b ", "\n", "<br>", "</br>", "<p>", "</b>", "<!-- c -->"]),
    lambda inner: st.builds(
        lambda tag, attribute, parts: f"<{tag}{attribute}>{''.join(parts)}</{tag}>",
        st.sampled_from(TAGS),
        st.sampled_from(["", " start=7", " colspan=2", " hidden"]),
        st.lists(inner, max_size=4),
    ),
)
ROWS = st.lists(st.sampled_from(["<tr><td>a</td><th>b</th></tr>", "<tr><th>c</th></tr>"]))
SECTIONS = st.builds(
    lambda name, rows: f"<{name}>{''.join(rows)}</{name}>",
    st.sampled_from(["thead", "tbody", "tfoot"]),
    ROWS,
)
TABLES = st.builds(lambda parts: f"<table>{''.join(parts)}</table>", st.lists(SECTIONS) | ROWS)


@given(st.lists(PAGES | TABLES, max_size=3).map("".join))
def test_a_page_comes_out_as_the_libraries_would_have_it(html):
    """Our quicker parts give what Beautiful Soup and markdownify give by themselves."""
    ours, theirs = soup.parse(html), BeautifulSoup(html, "html.parser")
    soup.prune(ours, "nav, [hidden]")
    for clutter in theirs.select("nav, [hidden]"):
        clutter.extract()
    converter = Converter()
    assert list(map(str, ours.descendants)) == list(map(str, theirs.descendants))
    assert converter.convert_soup(ours) == MarkdownConverter(**converter.options).convert_soup(
        theirs
    )


def test_each_list_counts_on_from_its_own_start():
    html = "<ol start=7><li>a<ol><li>b</li><li>c</li></ol></li><li></li><li>d</li></ol>"
    assert from_html(html) == "7. a\n   1. b\n   2. c\n9. d"


def test_what_follows_a_comment_that_never_ends_is_still_read():
    assert from_html("<p>a</p><!-- b><h1>c</h1>") == "a\n\n<!-- b>\n\n# c"


@pytest.mark.parametrize("unfinished", ["<a ", "<!-- a>"])
def test_no_word_is_lost_among_many_marks_that_never_end(unfinished):
    assert from_html(f"See {unfinished * 50}end") == f"See {unfinished * 50}end"


@pytest.mark.parametrize("odd", ["<![what]>", "<![ ]>", "<![<![1]>"])
def test_a_section_that_no_standard_knows_loses_nothing_around_it(odd):
    assert from_html(f"<p>Before</p>{odd}<p>after</p>").split() == ["Before", "after"]


def test_a_page_keeps_its_words_and_links_and_loses_its_clutter():
    html = """<meta charset=windows-1251><title>Цены</title><nav>Menu</nav><script>x()</script>
    <h1>Plans</h1><p>See <a href="../a_b?x=1&amp;y=2">the list</a>.<p hidden>psst</p>"""
    assert page_text(html.encode("cp1251"), "text/html", None, f"{URL}docs/") == (
        f"Цены\n\n# Plans\n\nSee [the list]({URL}a_b?x=1&y=2)."
    )


def test_a_file_is_named_as_one():
    with pytest.raises(WebFailed, match="application/zip"):
        page_text(b"PK", "application/zip", None, URL)
