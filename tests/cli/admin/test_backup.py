from pathlib import Path

import pytest

from lucy.cli.admin import backup
from lucy.cli.admin.backup import Saved
from lucy.store import pages, todos
from lucy.store.table import FORMAT, key_of, plain
from world.life import call, settle_in

FORMAT_1 = Path(__file__).parents[2] / "operating/format_1.jsonl"
"""`settle_in`, exported. Never make it again: it stands for data that is stored out there."""


def contents(office):
    return {key_of(item): item for item in map(plain, office.stored())}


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


NEWER_ITEM = "\n".join(backup.dump([Saved({"pk": "a", "sk": "b", "format": FORMAT + 1})]))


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
