"""What a search finds, with the toy model."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from lucy.clients.search import Search
from lucy.knowledge import Added, Collection, Page
from lucy.store.shelf import TOKENIZER, WEIGHTS, Shelf, model_key

pytest.importorskip("onnxruntime")


@pytest.fixture
def index(tmp_path, toy_model):
    from lucy.flows.searching import Searcher

    shelf = Shelf(tmp_path)
    shelf.copy(model_key("toy", WEIGHTS), toy_model / "model.onnx")
    shelf.copy(model_key("toy", TOKENIZER), toy_model / "tokenizer.json")
    search = Search(Searcher(shelf).answer)

    def of(*texts, title="Page"):
        pages = [Page.new(f"{number}.md", title, "") for number in range(len(texts))]
        added = [Added("a", page, f"added/a/{page.id}", "toy") for page in pages]
        for each, text in zip(added, texts, strict=True):
            search.index(each, text)
        return Collection("a", added=tuple(added))

    def find(query, collection, *others):
        return [hit for _, hit in search.passages(query, [collection], [collection, *others])]

    return SimpleNamespace(of=of, find=find, shelf=shelf)


def test_meaning_beats_a_shared_word(index):
    pages = index.of("The long corridor is closed.", "Parental leave is sixteen weeks.")
    best, other = index.find("how long is maternity pto", pages)
    assert [(hit.page.path, hit.is_good) for hit in (best, other)] == [
        ("1.md", True),
        ("0.md", False),
    ]


def test_an_exact_code_is_found_among_pages_that_mean_the_same(index):
    pages = index.of(*(f"A laptop shows ERR-{number}." for number in range(4700, 4730)))
    assert index.find("my computer says ERR-4711", pages)[0].text == "A laptop shows ERR-4711."


@pytest.mark.parametrize("typed", ["OF-8", "OF 8", "of8", "IT", "WebEx", "40417"])
def test_a_code_gets_a_place_however_near_other_pages_are_in_meaning(index, typed):
    near = (f"Room {number} is free of it for parental leave, 8 to 9." for number in range(9))
    pages = index.of(*near, "Send IT an OF-8 by Webex, with ticket 40417.")
    *others, last = index.find(f"maternity leave {typed}", pages)
    assert (len(others), last.page.path) == (4, "9.md")


def test_a_name_that_the_model_does_not_know_is_a_good_match_by_its_words(index):
    pages = index.of(
        "Ask Mirela about Qualtrics. Qualtrics is hers.", "Lunch is at noon on Fridays."
    )
    assert [hit.is_good for hit in index.find("Qualtrics", pages)] == [True, False]
    assert not any(hit.is_good for hit in index.find("Tableau dashboards", pages))


@pytest.mark.parametrize("typed", ["qualtircs", "qualrics", "qualltrics", "qualtrocs"])
def test_a_slip_of_one_letter_is_put_right(index, typed):
    pages = index.of(*(f"Room {number} is free." for number in range(8)), "Qualtrics has surveys.")
    assert index.find(typed, pages)[0].page.path == "8.md"


def test_a_code_is_never_put_right(index):
    pages = index.of("Form ABCD is for travel. ABCD again.", "Lunch is at noon.")
    assert index.find("ABCD", pages)[0].is_good
    assert not any(hit.is_good for hit in index.find("ABCE", pages))


def test_a_collection_that_is_not_searched_has_no_say_in_the_ranking(index):
    open_to_all = index.of("Orion ships in May.", "Vega ships in May.")
    before = index.find("orion or vega, or the mergre?", open_to_all)
    closed = index.of(*(f"Orion merger, step {number}." for number in range(5)))
    index.find("orion", closed, open_to_all)
    assert index.find("orion or vega, or the mergre?", open_to_all, closed) == before


def test_a_hit_takes_in_its_neighbours_under_their_headings_as_far_as_they_fit(index):
    filler = "Nothing else is said here. " * 40
    text = f"## A\n{filler}\n## B\nParental leave.\n### C\nNot for interns.\n## D\n{filler}x"
    first, *others = index.find("maternity pto interns", index.of(text))
    assert "## B\n\nParental leave.\n\n### C\n\nNot for interns." in first.text
    assert len(first.text) <= 1_500
    assert [hit.text.count("Nothing else") for hit in (first, *others)] == [40, 40]


def test_copies_of_a_page_take_one_place(index):
    pages = index.of(*["Parental leave is sixteen weeks."] * 8, "Holiday is thirty days.")
    assert [hit.text[:7] for hit in index.find("maternity leave", pages)] == ["Parenta", "Holiday"]


@pytest.mark.parametrize("query", ["?", "the", '" OR * --', "休暇", "x" * 500])
def test_a_query_with_nothing_to_go_by_has_no_good_match(index, query):
    assert [hit.is_good for hit in index.find(query, index.of("Lunch is at noon."))] == [False]


def test_a_part_needs_nothing_that_a_build_of_sqlite_may_lack(index):
    [added] = index.of("Lunch is at noon.").added
    with closing(sqlite3.connect(index.shelf.path(added.part))) as part:
        made = [sql for [sql] in part.execute("SELECT sql FROM sqlite_master")]
    assert {each.split()[1] for each in made} == {"TABLE"}  # So none is VIRTUAL.


def test_the_models_runtime_keeps_no_identity_with_which_to_report_to_its_maker(
    tmp_path, toy_model
):
    files = toy_model / "model.onnx", toy_model / "tokenizer.json"
    code = """import sys; from lucy.documents.searching.encoder import Encoder
Encoder(*sys.argv[1:]).vector("leave")"""
    bare = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code, *files], env=bare, check=True)
    assert list(tmp_path.iterdir()) == []
