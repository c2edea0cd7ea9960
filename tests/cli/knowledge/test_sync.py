"""`lucy knowledge sync`: what it redoes, what it refuses, and what a failure leaves."""

import itertools
import json
import os

import pytest
from botocore.client import BaseClient

from lucy.cli.knowledge import building, changes, sync
from lucy.cli.main import command
from lucy.documents.searching.encoder import Encoder
from lucy.store import deletions, knowledge
from world.library import write_pages, write_toy_model
from world.wire import aws_outage

PAGES = {
    "leave.md": "# Leave\n\nParental leave is twelve weeks.\n\n## Sick\n\nTell your lead.",
    "it/laptops.md": "# Laptops\n\nA laptop lasts three years.",
    "zoo.md": "# Zoo\n\nThe zebra is called Quagga.",
}
MANY = {f"{n}.md": f"# Page {n}\n\nRoom {n} is free." for n in range(40)}


@pytest.fixture
def work(monkeypatch):
    """Each call gives what has been read, embedded and uploaded since the last."""
    done = {"read": [], "embedded": [], "uploaded": []}

    def watch(owner, name, kind, what):
        real = getattr(owner, name)

        def watched(*given):
            done[kind] += filter(None, [what(*given)])
            return real(*given)

        monkeypatch.setattr(owner, name, watched)

    watch(changes, "read_page", "read", lambda _, path: path)
    watch(Encoder, "stored", "embedded", lambda _, text: text)
    watch(BaseClient, "_make_api_call", "uploaded", lambda *call: uploaded(*call[1:]))

    def taken():
        since = {kind: sorted(each) for kind, each in done.items()}
        for each in done.values():
            each.clear()
        return since

    return taken


def uploaded(call, given):
    return call == "PutObject" and given["Key"].rpartition(".")[2]


def stored(office, name="docs"):
    return knowledge.read(office.table).named(name)


def is_tidy(office, library):
    """Whether the bucket has the collection's files, and no others."""
    held = stored(office)
    return set(library.bucket.keys("synced/")) == {held.listing, *held.parts}


def found(lucy, library, query):
    library.start_cold()  # A warm function would still have files that the bucket has lost.
    searched = lucy("knowledge", "search", query)
    assert searched.status == 0, searched.err
    return searched.out


def sources(office, library):
    listing = json.loads(library.bucket.get(stored(office).listing))
    return {path: f"knowledge/{entry[0]}" for path, entry in listing["pages"].items()}


def test_only_what_has_changed_is_read_embedded_and_uploaded(library, lucy, work):
    assert "docs has 3 pages: 3 new." in library.sync("docs", PAGES).out
    work()
    assert "nothing has changed" in library.sync("docs", PAGES).out
    assert work() == {"read": [], "embedded": [], "uploaded": []}
    edited = {"leave.md": PAGES["leave.md"].replace("twelve", "twenty")}
    assert "3 pages: 1 changed." in library.sync("docs", edited).out
    assert work() == {
        "read": ["leave.md"],
        "embedded": ["Leave\nParental leave is twenty weeks."],
        "uploaded": ["db", "json"],
    }
    answer = found(lucy, library, "maternity")
    assert "twenty weeks" in answer
    assert "twelve" not in answer


def test_a_collection_splits_as_it_grows_and_then_one_page_costs_one_part(
    library, lucy, office, work, monkeypatch
):
    monkeypatch.setattr(building, "MOST_IN_ONE_PART", len(MANY))
    library.sync("docs", MANY)
    assert len(stored(office).parts) == 1
    work()
    library.sync("docs", {"zoo.md": PAGES["zoo.md"]})
    assert len(work()["embedded"]) == 1
    assert len(parts := set(stored(office).parts)) > 15
    library.sync("docs", {"7.md": "# Page 7\n\nRoom 7 has a laptop."})
    assert work()["uploaded"] == ["db", "json"]
    assert len(parts - set(stored(office).parts)) == 1
    assert "Room 7 has a laptop" in found(lucy, library, "computer")
    assert is_tidy(office, library)
    library.sync("docs", {"8.md": None})
    assert (len(stored(office).parts), work()["embedded"]) == (1, [])
    assert "Quagga" in found(lucy, library, "okapi")
    assert is_tidy(office, library)


def test_a_page_that_is_gone_leaves_the_bucket_and_every_thread(library, office):
    library.sync("docs", PAGES)
    before = sources(office, library)
    synced = library.sync("docs", {"zoo.md": None, "leave.md": "Edited."})
    assert "2 pages: 1 changed, 1 removed." in synced.out
    assert not any(b"Quagga" in library.bucket.get(key) for key in library.bucket.keys("synced/"))
    assert deletions.among(office.table, before.values()) == {before["zoo.md"]}


def test_each_file_that_is_not_read_is_named_on_every_sync(library, tmp_path):
    folder = write_pages(tmp_path / "docs", PAGES)
    (folder / "out.md").symlink_to(write_pages(tmp_path, {"other.md": "Not ours."}) / "other.md")
    (folder / "loop.md").symlink_to("loop.md")
    (folder / "up").symlink_to(tmp_path)
    os.mkfifo(folder / "pipe.md")
    odd = {"old.doc": "x", "empty.md": "", "torn.docx": "PK", "a\x1b[2J.md": "<!-- -->"}
    passed_over = {".env": "x", "node_modules/a.md": "x", "~$lock.docx": "x", "logo.png": "x"}
    for _ in range(2):
        synced = library.sync("docs", odd | passed_over | {"long.md": "word " * 2 + " " * 10**6})
        lines = synced.err.splitlines()
        assert [each.split()[2] for each in lines if each.startswith("Not read")] == [
            *("a�[2J.md.", "empty.md.", "loop.md.", "old.doc.", "out.md.", "pipe.md."),
            *("torn.docx.", "up."),
        ]
        assert "4 pages" in synced.out
        assert "8 not read, 1 passed over" in synced.out


def test_a_file_that_is_read_in_part_is_named_on_every_sync(library):
    for _ in range(2):
        synced = library.sync("docs", {"torn.html": "<p>Leave is paid.</p><!-- never ends"})
        assert "In part: torn.html: cut:" in synced.err


@pytest.mark.parametrize("is_answer_lost", [False, True])
def test_a_sync_that_fails_at_any_call_leaves_a_whole_index_and_the_next_clears_up(
    library, lucy, office, tmp_path, monkeypatch, is_answer_lost
):
    real, outcomes = BaseClient._make_api_call, set()

    def failing_at(last):
        calls = itertools.count()

        def call(*given):
            if (number := next(calls)) < last:
                return real(*given)
            if number == last and is_answer_lost:
                real(*given)
            return aws_outage()

        return call

    library.sync("docs", {"stays.md": "Always.", "0.md": "The zebra is in pen 0."})
    for n in itertools.count():
        gone = sources(office, library)[f"{n}.md"]
        pages = {f"{n}.md": None, f"{n + 1}.md": f"The zebra is in pen {n + 1}."}
        with monkeypatch.context() as patch:
            patch.setattr(BaseClient, "_make_api_call", failing_at(n))
            synced = lucy("knowledge", "sync", write_pages(tmp_path / "docs", pages))
        if synced.status == 0:
            break
        assert "Cannot use the lucy stack" in synced.err
        answer = found(lucy, library, "okapi")
        outcomes.add((f"pen {n}." in answer, f"pen {n + 1}." in answer))
        library.sync("docs", {})
        assert is_tidy(office, library)
        assert deletions.among(office.table, [gone])
    assert outcomes == {(True, False), (False, True)}


def test_an_interrupted_sync_changes_nothing(library, lucy, office, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    library.sync("docs", PAGES)
    before = stored(office)
    monkeypatch.setattr(Encoder, "stored", interrupt)
    assert lucy("knowledge", "sync", write_pages(tmp_path / "docs", MANY)).status == 130
    assert stored(office) == before
    assert is_tidy(office, library)


@pytest.mark.parametrize(
    ("edit", "options"),
    [({"zoo.md": "The zebra is Quagga II."}, []), ({}, []), ({}, ["--people", "U0000ANN1"])],
    ids=["an edit", "no change", "other readers"],
)
def test_of_two_syncs_at_once_the_later_to_finish_fails_and_the_index_stays_whole(
    library, lucy, office, tmp_path, monkeypatch, edit, options
):
    real = knowledge.switch

    def overtaken(*given):
        monkeypatch.setattr(knowledge, "switch", real)
        library.sync("docs", edit, *options)
        return real(*given)

    library.sync("docs", PAGES)
    slower = write_pages(tmp_path / "slower", PAGES | {"zoo.md": "The zebra has left."})
    monkeypatch.setattr(knowledge, "switch", overtaken)
    synced = lucy("knowledge", "sync", slower, "--name", "docs")
    assert (synced.status, "Run the sync again" in synced.err) == (1, True)
    assert "Quagga" in found(lucy, library, "okapi")
    assert bool(stored(office).readers) == bool(options)


def test_a_sync_makes_a_lost_file_of_the_index_anew(library, lucy, office):
    library.sync("docs", PAGES)
    library.bucket.delete(stored(office).parts)
    library.sync("docs", {})
    assert "Quagga" in found(lucy, library, "okapi")


def test_a_plain_sync_keeps_the_readers_and_other_settings(library, office):
    options = "--channels", "C0000HR01", "--base-url", "https://a.example", "--exclude", "it"
    library.sync("docs", PAGES, *options)
    first = stored(office)
    assert "members in C0000HR01" in library.sync("docs", {"new.md": "New."}).out
    later = stored(office)
    assert (later.readers, later.id, later.base_url) == (first.readers, first.id, first.base_url)
    assert later.pages == 3
    assert "every full member" in library.sync("docs", {}, "--everyone").out
    assert deletions.among(office.table, [first.source])


def test_a_closed_collections_folder_is_not_opened_under_another_name_unasked(
    library, lucy, office, tmp_path
):
    library.sync("docs", PAGES, "--name", "hr", "--people", "U0000ANN1")
    synced = lucy("knowledge", "sync", tmp_path / "docs")
    assert (synced.status, "--name hr" in synced.err, stored(office)) == (1, True, None)
    library.sync("open", {"zoo.md": PAGES["zoo.md"], "new.md": "New."})
    library.sync("docs", {}, "--everyone")


@pytest.mark.parametrize(
    "options",
    [
        ["--people", "ann@example.com"],
        ["--channels", "#hr"],
        ["--everyone", "--channels", "C0000HR01"],
        ["--base-url", "handbook.example.com"],
        ["--base-url", "https://a.example/{slug}"],
        ["--name", "!!"],
    ],
    ids=" ".join,
)
def test_a_bad_option_is_refused_by_name(lucy, tmp_path, options):
    synced = lucy("knowledge", "sync", write_pages(tmp_path / "docs", PAGES), *options)
    assert (synced.status, options[0] in synced.err) == (2, True)


def test_a_stack_without_search_says_how_to_get_it(lucy, tmp_path):
    synced = lucy("knowledge", "sync", write_pages(tmp_path / "docs", PAGES))
    assert (synced.status, "lucy setup --knowledge" in synced.err) == (1, True)


def test_the_wrong_or_an_empty_folder_is_refused(library, lucy, office, tmp_path):
    library.sync("docs", MANY | {"README.md": "Ours."})
    before = stored(office)
    write_pages(tmp_path, {"code/README.md": "Code.", "bare/logo.png": "x", "torn.zip": "PK"})
    for folder, cause in {
        "code": "Add --yes",
        "bare": "nothing that I can read",
        "nowhere": "not a folder or a ZIP",
        "code/README.md": "not a folder or a ZIP",
        "torn.zip": "Cannot unpack",
    }.items():
        synced = lucy("knowledge", "sync", tmp_path / folder, "--name", "docs")
        assert (synced.status, cause in synced.err, stored(office)) == (1, True, before)
    assert "40 removed" in library.sync("code", {}, "--name", "docs", "--yes").out


def test_a_pattern_that_excludes_nothing_is_pointed_out(library):
    synced = library.sync("docs", PAGES, "--exclude", "docs/it", "--exclude", "zoo.*")
    assert synced.err.count("matches nothing") == 1
    assert "'docs/it' matches nothing" in synced.err


def test_the_limits_count_all_collections(library, lucy, office, tmp_path, monkeypatch):
    monkeypatch.setattr(sync, "MOST_PASSAGES", 5)
    monkeypatch.setattr(sync, "MOST_COLLECTIONS", 2)
    library.sync("docs", PAGES)
    library.sync("more", {"a.md": "One."})
    over = lucy("knowledge", "sync", write_pages(tmp_path / "more", {"b.md": "Two."}))
    assert (over.status, "--exclude" in over.err, stored(office, "more").pages) == (1, True, 1)
    third = lucy("knowledge", "sync", tmp_path / "more", "--name", "third")
    assert (third.status, "2 collections already" in third.err) == (1, True)
    library.sync("docs", {"zoo.md": "Still room for an edit."})


def test_after_a_change_of_model_a_collection_is_searched_as_before_until_its_next_sync(
    library, lucy, tmp_path, work, monkeypatch
):
    library.sync("docs", PAGES)
    monkeypatch.setattr("world.library.SYNONYMS", ("zebra giraffe",))
    (other := tmp_path / "other").mkdir()
    assert "next sync" in lucy("knowledge", "start", "--model", write_toy_model(other)).out
    assert found(lucy, library, "okapi").startswith("1. Zoo")
    work()
    library.sync("docs", {})
    assert len(work()["embedded"]) == 4
    assert found(lucy, library, "giraffe").startswith("1. Zoo")


def test_a_folder_that_holds_no_model_is_refused(library, lucy, office, tmp_path):
    before = knowledge.read(office.table).model
    write_pages(tmp_path / "m", {"model.onnx": "x", "tokenizer.json": "{}"})
    assert lucy("knowledge", "start", "--model", tmp_path / "m").status == 1
    assert knowledge.read(office.table).model == before


def test_the_local_stack_keeps_its_index_in_a_folder(toy_model, tmp_path, capsys, monkeypatch):
    def run(*words):
        assert command(["knowledge", *map(str, words)]) == 0
        return capsys.readouterr().out

    monkeypatch.setenv("LUCY_DATA_DIR", str(data := tmp_path / "data"))
    run("start", "--model", toy_model)
    run("sync", write_pages(tmp_path / "docs", PAGES))
    run("sync", write_pages(tmp_path / "docs", {"leave.md": None}))
    assert sorted(each.suffix for each in data.glob("*/synced/docs/*")) == [".db", ".json"]
    assert run("search", "okapi").startswith("1. Zoo")
    run("remove", "docs", "--yes")
    assert not list(data.glob("*/synced/docs/*"))
