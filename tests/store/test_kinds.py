"""Each kind of stored item is declared once. The office also checks every write against them."""

from collections import Counter

import pytest

from lucy.store import kinds
from lucy.store.changes import Key
from lucy.store.kinds import Kind, every_kind, kind_of, named_in_partition, nobody
from lucy.store.table import DAY
from lucy.store.tone import MOODS, STYLES
from scripts import describe_kinds


def test_no_two_kinds_share_their_keys():
    assert set(Counter((kind.partition, kind.prefix) for kind in every_kind()).values()) == {1}
    assert all(kind_of(kind.key("U1", "1")._asdict()) is kind for kind in every_kind())


def test_a_kind_reads_only_its_own_items_of_a_shared_partition(office):
    for kind in (MOODS, STYLES):
        office.table.put(kind.key("U1", "1"), {"expires": office.table.after(DAY)})
    for found in (MOODS.items(office.table, "U1"), MOODS.scan(office.table)):
        assert [item["sk"] for item in found] == ["mood#1"]


def test_the_docs_list_every_kind_as_it_is_declared():
    page = describe_kinds.PAGE.read_text()
    assert describe_kinds.HEAD in page
    assert page == describe_kinds.updated(page), "run `make format`"


def test_a_write_of_a_kind_that_is_not_declared_fails_its_test(office):
    office.table.put(Key("bookmarks#U1", "1"), {})
    with pytest.raises(AssertionError, match="bookmarks#U1"):
        office.check_kinds()
    office.written.clear()


@pytest.mark.parametrize(
    ("owner", "item", "complaint"),
    [(nobody, {"expires": 2**40}, "forget would miss"), (named_in_partition, {}, "with `expires`")],
)
def test_a_write_that_belies_its_declaration_fails_its_test(
    office, monkeypatch, owner, item, complaint
):
    new = Kind("bookmarks", "Bookmarks", owner, DAY)
    monkeypatch.setattr(kinds, "every_kind", lambda: [new])
    office.table.put(new.key(office.ann.id, "1"), item)
    with pytest.raises(AssertionError, match=complaint):
        office.check_kinds()
    office.written.clear()


def test_a_kind_needs_only_its_declaration_to_be_exported_and_forgotten(
    office, lucy, monkeypatch, tmp_path
):
    new = Kind("bookmarks", "Bookmarks", named_in_partition, DAY)
    monkeypatch.setattr(kinds, "every_kind", lambda: [*every_kind(), new])
    for person in (office.ann, office.bob):
        office.table.put(new.key(person.id, "1"), {"expires": new.expiry(office.table)})
    lucy("export", tmp_path / "all.jsonl")

    assert "bookmarks 1" in lucy("forget", "--user", office.ann.id, "--yes").out
    assert [item["pk"] for item in office.table.scan()] == [new.key(office.bob.id).pk]
    assert "bookmarks 2" in lucy("import", tmp_path / "all.jsonl").out
    assert len(list(new.items(office.table, office.ann.id))) == 1
    office.written.clear()


def test_forget_says_when_it_meets_items_that_it_does_not_know(office, lucy):
    office.table.put(Key(f"bookmarks#{office.ann.id}", "1"), {})
    assert "does not know, and leaves: 1" in lucy("forget", "--user", office.ann.id).out
    office.written.clear()
