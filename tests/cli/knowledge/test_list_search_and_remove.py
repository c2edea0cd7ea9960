"""`lucy knowledge list`, `search` and `remove`."""

import io
import json
import os

import pytest

from lucy.knowledge import Added, Page
from lucy.store import deletions, knowledge
from world.library import write_pages


@pytest.fixture
def docs(library, tmp_path):
    pages = {"hr/leave.md": "# Leave\n## Parents\nParental leave is paid.", "zoo.md": "A zebra."}
    os.utime(write_pages(tmp_path / "docs", pages) / "hr/leave.md", (1.7e9, 1.7e9))
    library.sync("docs", {}, "--base-url", "https://a.example/{stem}", "--channels", "C0000HR01")


@pytest.fixture
def added(docs, library, office):
    """A file from Slack in that collection."""
    page = Page.new("memo.txt", "memo", "2024-05-06")
    model, part = knowledge.read(office.table).model, "added/docs/memo.db"
    library.run({"add": "A laptop is lent.", "model": model, "page": vars(page), "part": part})
    knowledge.add(office.table, Added("docs", page, part, knowledge.read(office.table).model))
    return page


@pytest.fixture
def ask(lucy, monkeypatch):
    def run(lines):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(lines)))
        searched = lucy("knowledge", "search", "--jsonl")
        return searched.status, list(map(json.loads, searched.out.splitlines()))

    return run


def test_with_no_collection_each_command_says_how_to_make_one(library, lucy):
    for words, status in ((["list"], 0), (["search", "leave"], 1), (["remove", "docs"], 1)):
        ran = lucy("knowledge", *words)
        assert (ran.status, "lucy knowledge sync FOLDER" in ran.out + ran.err) == (status, True)


def test_list_shows_the_collections_or_ones_pages(added, lucy):
    listed = lucy("knowledge", "list").out
    assert "2 synced, 1 from Slack" in listed
    assert "Who may search it: members in C0000HR01" in listed
    pages = "hr/leave.md\nzoo.md\nmemo.txt  (from Slack, 2024-05-06)\n"
    assert lucy("knowledge", "list", "Docs").out == pages
    assert "There are: docs." in lucy("knowledge", "list", "dogs").err


def test_a_lost_listing_is_explained(docs, library, lucy, office):
    library.bucket.delete([knowledge.read(office.table).named("docs").listing])
    assert "is gone" in lucy("knowledge", "list", "docs").err


def test_search_shows_where_a_passage_is_from_and_can_keep_to_one_collection(docs, library, lucy):
    library.sync("other", {"a.md": "Salary is monthly.\x1b[2J"})
    shown = lucy("knowledge", "search", "maternity leave").out
    assert shown.startswith("1. Leave > Parents\nhttps://a.example/hr/leave  2023-11-14\n")
    assert "    Parental leave is paid." in shown
    within = lucy("knowledge", "search", "maternity", "--name", "other").out
    assert within.startswith(("No good match", "No match"))
    assert "Parental" not in within
    assert "monthly.�" in lucy("knowledge", "search", "wages").out
    assert lucy("knowledge", "search", " ").status == 1


def test_jsonl_answers_each_line_with_one(docs, ask):
    lines = b'\xef\xbb\xbf{"query": "maternity leave", "id": 1}\r\n\n{"query": "trombone"}'
    status, (first, second) = ask(lines)
    assert (status, first["has_good_match"], second["has_good_match"]) == (0, True, False)
    assert first["results"][0] == {
        "collection": "docs",
        "path": "hr/leave.md",
        "title": "Leave",
        "headings": ["Parents"],
        "date": "2023-11-14",
        "link": "https://a.example/hr/leave",
        "text": "## Parents\n\nParental leave is paid.",
        "is_good": True,
    }


def test_a_bad_line_gets_an_error_in_its_place_and_the_others_are_answered(docs, ask):
    long = json.dumps({"query": "a " * 5_000}).encode()
    bad = [b"leave", b"[]", b'{"query": 1}', b'{"query": ""}', b"\xff", b"[" * 10**5, long]
    status, (*errors, last) = ask(b"\n".join([*bad, b'{"query": "okapi \\ud800"}']))
    assert (status, last["results"][0]["path"]) == (1, "zoo.md")
    assert [(each["results"], "error" in each) for each in errors] == [([], True)] * len(bad)


def test_remove_asks_first_and_then_leaves_nothing_of_that_collection(added, library, lucy, office):
    library.sync("docs-2", {"a.md": "Stays."})
    source = knowledge.read(office.table).named("docs").source
    assert "Add --yes" in lucy("knowledge", "remove", "docs").err
    assert not deletions.among(office.table, [source])
    assert lucy("knowledge", "remove", "docs", "--yes").status == 0
    [other] = knowledge.read(office.table).collections
    kept = {key for key in library.bucket.keys("") if not key.startswith("models/")}
    assert kept == {other.listing, *other.parts}
    assert len(deletions.among(office.table, [source, added.source])) == 2


def test_a_removal_that_broke_off_can_be_run_again(docs, library, lucy, office):
    knowledge.remove(office.table, knowledge.read(office.table).named("docs"))
    assert lucy("knowledge", "remove", "docs", "--yes").status == 0
    assert not list(library.bucket.keys("synced/"))


def test_a_file_from_slack_outlasts_a_sync_and_is_removed_by_name(added, library, lucy):
    library.sync("docs", {"zoo.md": None})
    assert "is lent" in lucy("knowledge", "search", "computer").out
    assert "sync again" in lucy("knowledge", "remove", "docs", "hr/leave.md", "--yes").err
    assert lucy("knowledge", "remove", "docs", "memo.txt", "--yes").status == 0
    assert lucy("knowledge", "list", "docs").out == "hr/leave.md\n"
    assert not list(library.bucket.keys("added/"))
