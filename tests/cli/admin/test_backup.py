from pathlib import Path

import pytest
from table_contents import contents

from lucy.access import Audience
from lucy.cli.admin import export_file
from lucy.cli.admin.backup import Saved
from lucy.cli.admin.merges import MERGES
from lucy.pipeline.recall import POSTINGS, Fact, Query
from lucy.session import log
from lucy.store import facts, ledger, pages, phrases, spend, todos
from lucy.store.changes import FORMAT
from lucy.store.phrases import Phrase
from lucy.store.spend import Amount
from world.life import call, settle_in

FORMAT_1 = Path(__file__).parents[2] / "operating/format_1.jsonl"
"""`settle_in`, exported. Never make it again: it stands for data that is stored out there."""


def test_everything_comes_back_exactly(office, lucy, aws, tmp_path):
    settle_in(office)
    office.model.script = lambda _: "long " * 16_000
    office.ask()
    before, file = contents(office), tmp_path / "lucy.jsonl"
    assert {"overflow", "term"} <= {key.pk.partition("#")[0] for key in before}
    assert "affect entries" in lucy("export", file).out
    assert file.stat().st_mode & 0o777 == 0o600
    assert lucy("export", file).status == 1
    for key in before:
        office.table.delete(key)
    assert lucy("import", file).status == 0
    assert contents(office) == before


def test_a_page_comes_back_with_its_html(office, lucy, bucket, tmp_path):
    call(office, "publish_page", title="Sizes", html="<h1>Größe</h1>")
    [page] = pages.of(office.table, office.ann.id)
    lucy("export", tmp_path / "lucy.jsonl")
    bucket.delete(page)
    assert lucy("import", tmp_path / "lucy.jsonl").status == 0
    assert bucket.get(page.token, office.clock.now()) == "<h1>Größe</h1>"


def test_it_says_what_it_would_overwrite_and_waits_for_a_yes(office, lucy, tmp_path):
    call(office, "add_todo", arguments={"text": "feed the zebra"})
    lucy("export", file := tmp_path / "lucy.jsonl")
    [todo] = todos.of(office.table, office.ann.id)
    todos.raise_once(office.table, todo, "1.0")
    refused = lucy("import", file)
    assert (refused.status, "would overwrite: todos 1" in refused.out) == (1, True)
    assert lucy("import", file, "--dry-run", "--yes").status == 0
    assert todos.of(office.table, office.ann.id) != [todo]
    lucy("import", file, "--yes")
    assert todos.of(office.table, office.ann.id) == [todo]


@pytest.fixture
def move_out(office, lucy, tmp_path):
    """Export and empty the table, as if for a new stack, and return the file."""

    def move():
        lucy("export", file := tmp_path / "lucy.jsonl")
        for key in contents(office):
            office.table.delete(key)
        return file

    return move


def fact(text, at=1):
    return Fact(text, Audience("dm", "D1", "U1"), "", at)


def found(office, word):
    return {each.text for each in facts.Search(fact("").scopes, Query.of(word)).run(office.table)}


def test_facts_from_the_table_and_from_the_export_are_all_found(office, lucy, move_out):
    facts.save(office.table, fact("zebra stripes"))
    file = move_out()
    facts.save(office.table, fact("zebra crossing"))
    assert "would overwrite: nothing" in lucy("import", file).out
    assert found(office, "zebra") == {"zebra stripes", "zebra crossing"}
    once = contents(office)
    assert lucy("import", file).status == 0
    assert contents(office) == once


def test_a_merged_word_keeps_the_newest_postings():
    held, saved = ({"postings": {f"{n:03}" for n in range(odd, 90, 2)}} for odd in (0, 1))
    newest = {f"{n:03}" for n in range(90 - POSTINGS, 90)}
    assert MERGES[facts.INDEX](held, saved) == {"postings": newest}


def test_a_fact_that_both_have_leaves_no_trace_once_it_is_forgotten(office, lucy, move_out):
    facts.save(office.table, fact("zebra", at=1))
    file = move_out()
    facts.save(office.table, fact("zebra", at=2))
    lucy("import", file, "--yes")
    assert found(office, "zebra") == {"zebra"}
    facts.delete(office.table, *facts.by(office.table, "U1"))
    assert not contents(office)


@pytest.mark.parametrize("kind", [spend.DAILY, spend.BY_TASK, ledger.USAGE, ledger.LEDGER])
def test_an_import_never_lowers_a_count_nor_counts_twice(office, lucy, move_out, kind):
    key = kind.key("2030-01", "2030-01-01#DM#U1#m")
    office.table.write(spend.adding(office.table, key, Amount(1.5, 900)))
    file = move_out()
    office.table.write(spend.adding(office.table, key, Amount(4, 20)))
    assert [lucy("import", file).status for _ in range(2)] == [0, 0]
    assert spend.read(office.table, key) == Amount(4, 900)


def test_an_admins_phrase_is_kept_from_either_side(office, lucy, move_out):
    def use(chosen, other, uses):
        phrases.reword(office.table, chosen, "file it", "admin")
        phrases.count(office.table, Phrase(other, "create it", "rules", uses))

    use("a", "b", 3)
    file = move_out()
    use("b", "a", 5)
    lucy("import", file)
    assert phrases.every(office.table) == [
        Phrase("a", "file it", "admin", 5),
        Phrase("b", "file it", "admin", 3),
    ]


def test_a_message_that_was_answered_since_does_not_wait_again(office, lucy, tmp_path):
    office.mention()
    lucy("export", file := tmp_path / "lucy.jsonl")
    office.work()
    answered = contents(office)
    assert lucy("import", file, "--yes").status == 0
    assert contents(office) == answered


def test_a_dms_words_that_were_deleted_since_do_not_come_back(office, lucy, tmp_path):
    greeting = office.say("good morning", office.dm)
    lucy("export", file := tmp_path / "lucy.jsonl")
    office.deliver(office.slack.delete(greeting))
    office.work()

    assert lucy("import", file, "--yes").status == 0

    assert "good morning" in file.read_text()
    assert "good morning" not in str(office.stored())


def test_two_sessions_of_one_thread_are_not_spliced(office, lucy, move_out):
    root = call(office, "list_todos")
    file = move_out()
    office.ask("and now?", root)
    before = list(log.RECORDS.scan(office.table))
    assert "for their threads: 1" in lucy("import", file, "--yes").out
    assert list(log.RECORDS.scan(office.table)) == before


NEWER_ITEM = "\n".join(export_file.dump([Saved({"pk": "a", "sk": "b", "format": FORMAT + 1})]))


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda text: text.replace('"lucy_export": 1', '"lucy_export": 99'), "format 99"),
        (lambda _: NEWER_ITEM, f"format {FORMAT + 1}"),
        (lambda text: text.rstrip().rpartition("\n")[0], "cut short"),
        (lambda text: text[:-20], "not one whole JSON object"),
        (lambda text: text.replace("Thursdays", "Fridays"), "checksum"),
        (lambda text: text.replace('"pk"', '"key"'), "Line 2 is not an item"),
        (lambda text: text * 2, "after the end"),
        (lambda _: "", "does not start"),
    ],
)
def test_a_bad_file_writes_nothing(office, lucy, tmp_path, spoil, why):
    (file := tmp_path / "bad.jsonl").write_text(spoil(FORMAT_1.read_text()))
    ran = lucy("import", file)
    assert (ran.status, why in ran.err, office.stored()) == (1, True, [])
