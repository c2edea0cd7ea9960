"""An admin adds a file or canvas from Slack to the team's documents, and takes it out."""

import pytest
from PIL import Image

from lucy.agent import tool_step
from lucy.knowledge import Readers
from lucy.store import knowledge
from lucy.store.attributes import plain
from lucy.store.table import key_of
from lucy.tools import adding_knowledge as tools
from lucy.tools.knowledge import NONE_HERE, NOTHING
from world.cards import fields_on, shown
from world.files import saved
from world.library import write_toy_model
from world.life import call
from world.model import use
from world.tracker import create
from world.wire import nothing

LEAVE = b"# Leave\n\nParental leave is sixteen weeks.\n"
LAPTOPS = "# Laptops\n\nA laptop is replaced every third year.\n"
READERS = "who will be able to read it"


@pytest.fixture(autouse=True)
def _ann_is_an_admin(office, library):
    office.slack.change(office.ann, is_admin=True)


def propose(office, content=LEAVE, name="leave.md", to="handbook", place=None, by=None):
    file = content if isinstance(content, dict) else office.slack.attach(name, content)
    office.model.script = use("add_to_knowledge", {"name": name, "collection": to})
    return office.ask("add this to the handbook", place, by=by, files=[file])


def approve(office, root):
    office.click(office.card(root), "Approve")
    office.work()
    return root


def add(office, *args, **more):
    return approve(office, propose(office, *args, **more))


def remove(office, name="leave.md", by=None):
    return call(office, "remove_from_knowledge", by=by, name=name, collection="handbook")


def result(office):
    return office.model.asked[-1].results[-1]


def found(office, place=None, by=None):
    call(office, "search_knowledge", place, by, query="maternity pto")
    return result(office)


def files_in(library):
    return list(library.bucket.keys("added/"))


def test_a_file_is_added_once_a_card_has_said_who_will_read_it(office, library):
    root = propose(office, place=office.dm)

    card = {label.lower(): text for label, text in fields_on(office.card(root)).items()}
    assert card["collection"] == "handbook, which is new"
    assert card[READERS].startswith("every full member of the workspace")
    assert (library.requests, knowledge.read(office.table).collections) == ([], ())

    approve(office, root)

    assert "sixteen weeks" in found(office, by=office.bob)
    assert "Link: http" in result(office)


def test_the_receipts_name_the_file_and_the_collection(office):
    added, removed = (office.replies(root)[-1] for root in (add(office), remove(office)))
    added, removed = (text.replace("\u200b", "") for text in (added, removed))
    assert "> Added a document to the team's knowledge (leave.md to handbook), approved" in added
    assert "> Removed a document from the team's knowledge (leave.md from handbook)" in removed


def test_the_card_names_the_readers_of_a_restricted_collection(office, library):
    people = f"{office.bob.id},{office.slack.set_group('hr', office.bob).id}"
    board = office.slack.add_channel("board", "private")
    channels = f"{board.id},{office.channel.id}"
    library.sync("handbook", {"it.md": LAPTOPS}, "--people", people, "--channels", channels)

    card = shown(office.card(propose(office, place=board)))

    for each in ("Bob", "hr", "in a DM with me", "whoever can read this channel", "#team"):
        assert each in card.replace("\u200b", "")
    assert "every full member" not in card


def test_a_cancelled_card_adds_nothing(office, library):
    office.click(office.card(propose(office)), "Cancel")
    office.work()
    assert (library.requests, knowledge.read(office.table).collections) == ([], ())


def test_only_an_admin_adds_or_removes(office, library):
    add(office)

    root = propose(office, name="other.md", by=office.bob)
    assert (office.cards(root), result(office)) == ([], tools.ONLY_ADMINS)
    remove(office, by=office.bob)
    assert result(office) == tools.ONLY_ADMINS
    assert len(files_in(library)) == 1


def test_someone_who_is_no_longer_an_admin_cannot_approve_their_card(office, library):
    root = propose(office)
    office.slack.change(office.ann, is_admin=False)
    office.configure()
    approve(office, root)
    assert (result(office), files_in(library)) == (tools.ONLY_ADMINS, [])


def test_an_admin_cannot_add_to_a_collection_that_is_closed_here(office, library):
    library.sync("handbook", {"it.md": LAPTOPS}, "--people", office.bob.id)
    assert (office.cards(propose(office)), result(office)) == ([], NONE_HERE)


def test_a_canvas_that_is_edited_under_its_card_needs_a_new_one(office, library):
    canvas = office.slack.add_canvas("Leave", "<p>Parental leave is sixteen weeks.</p>")
    root = propose(office, canvas, "Leave")
    office.slack.rewrite_canvas(canvas, "<p>Parental leave is seventy weeks.</p>")

    approve(office, root)
    assert files_in(library) == []

    approve(office, root)
    office.slack.rewrite_canvas(canvas, "<p>Parental leave is over.</p>")
    assert "seventy weeks" in found(office)


def test_a_canvas_that_is_edited_as_the_call_starts_is_not_added(office, library, monkeypatch):
    canvas = office.slack.add_canvas("Leave", "<p>Parental leave is sixteen weeks.</p>")
    root, note_writes = propose(office, canvas, "Leave"), tool_step.note_writes

    def edit(*args, **more):
        office.slack.rewrite_canvas(canvas, "<p>Parental leave is seventy weeks.</p>")
        note_writes(*args, **more)

    monkeypatch.setattr(tool_step, "note_writes", edit)
    approve(office, root)

    assert (result(office), files_in(library)) == (f"Failed: {tools.CHANGED}", [])


def test_readers_that_change_under_a_card_need_a_new_one(office, library):
    library.sync("handbook", {"it.md": LAPTOPS}, "--people", office.ann.id)
    root = propose(office, place=office.dm)
    library.sync("handbook", {}, "--everyone")

    approve(office, root)

    assert "every full member" in shown(office.card(root))
    assert files_in(library) == []


@pytest.mark.parametrize("change", ["opened", "removed"])
def test_a_collection_that_changes_during_the_indexing_gets_nothing(office, lucy, library, change):
    library.sync("handbook", {"it.md": LAPTOPS}, "--people", office.ann.id)
    root = propose(office, place=office.dm)
    if change == "opened":
        office.wire.before("Invoke", lambda: library.sync("handbook", {}, "--everyone"))
    else:
        office.wire.before("Invoke", lambda: lucy("knowledge", "remove", "handbook", "--yes"))

    approve(office, root)
    library.sync("handbook", {}, "--everyone")

    assert "Failed to add" in office.replies(root)[-1]
    assert "sixteen" not in found(office, by=office.bob)
    assert files_in(library) == []


def test_a_file_of_the_same_name_replaces_the_earlier_one(office, library):
    add(office)
    thread = call(office, "search_knowledge", query="maternity pto")

    root = propose(office, LEAVE.replace(b"sixteen", b"twenty"))
    assert "the file of this name that was added earlier" in shown(office.card(root))
    approve(office, root)

    assert "twenty" in found(office, thread)
    assert b"sixteen" not in office.model.asked[-1].raw
    assert len(files_in(library)) == 1


def test_a_removed_file_leaves_the_bucket_and_the_threads_that_had_it(office, library):
    add(office)
    thread = call(office, "search_knowledge", query="maternity pto")

    remove(office)

    assert found(office, thread) == NOTHING
    assert b"sixteen" not in office.model.asked[-1].raw
    assert files_in(library) == []


def test_a_file_is_removed_even_while_the_search_is_down(office):
    add(office)
    office.take_down(60, "Invoke")
    remove(office)
    office.clock.time += 61
    assert found(office) == NOTHING


def test_the_names_that_a_refusal_lists_count_as_others_words(office, tracker):
    add(office)
    root = remove(office, "it.md")
    assert "leave.md" in result(office)

    office.model.script = use(*create())
    office.ask("file a ticket", root)

    assert "other people's words" in shown(office.card(root))


def test_a_sync_leaves_an_added_file_alone_even_at_a_path_of_its_own(office, library):
    add(office)
    library.sync("handbook", {"it.md": LAPTOPS, "leave.md": "# Old\n\nNo leave."})
    library.sync("handbook", {"leave.md": None}, "--base-url", "https://handbook.example")
    library.start_cold()

    assert "sixteen weeks" in found(office)
    assert "handbook.example/leave.md" not in result(office)


@pytest.mark.parametrize("name", ["scan.pdf", "scan.png"])
def test_a_scan_is_refused_before_any_card(office, name):
    scan = saved(lambda out: Image.effect_noise((60, 80), 40).save(out, name[-3:]))
    assert office.cards(propose(office, scan, name)) == []
    assert "no text to search" in result(office)


def test_a_credential_in_a_file_does_not_reach_the_index(office, library):
    add(office, LEAVE + office.slack.token.encode())
    assert "sixteen" in str(library.requests)
    assert office.slack.token not in str(library.requests)


def test_with_the_search_down_nothing_is_added_and_the_receipt_says_so(office):
    root = propose(office)
    office.take_down(60, "Invoke")
    approve(office, root)
    assert "Failed to add" in office.replies(root)[-1]
    assert knowledge.read(office.table).collections == ()


@pytest.mark.parametrize("crossings", range(7))
def test_a_crash_while_replacing_leaves_a_version_and_another_try_just_one(office, crossings):
    add(office)
    newer = LEAVE.replace(b"sixteen", b"twenty")
    root = propose(office, newer)

    def die_soon():
        office.wire.before("*", nothing, crossings)
        office.wire.before("*", office.wire.kill)

    office.wire.after("Invoke", die_soon)
    approve(office, root)

    is_told_done = "> Added" in office.replies(root)[-1]
    assert is_told_done or "Outcome unknown" in office.replies(root)[-1]
    assert ("twenty weeks" if is_told_done else " weeks") in found(office)
    add(office, newer)
    assert ("twenty" in found(office), "sixteen" in result(office)) == (True, False)


def test_a_file_that_is_too_long_to_index_in_time_is_refused_before_any_card(office):
    root = propose(office, LEAVE * (tools.LONGEST_TEXT // len(LEAVE) + 2))
    assert (office.cards(root), "200,000 characters" in result(office)) == ([], True)


# The operator's commands.


@pytest.fixture
def export(office, lucy, library, tmp_path):
    """A collection for Ann and Bob, with a synced page and a file from Slack, exported."""
    library.sync("handbook", {"it.md": LAPTOPS}, "--people", f"{office.ann.id},{office.bob.id}")
    add(office, place=office.dm)
    lucy("export", file := tmp_path / "lucy.jsonl")
    return file


def readers(office):
    return knowledge.read(office.table).named("handbook").readers


def test_an_import_into_a_new_stack_brings_the_file_and_its_readers(
    office, lucy, library, export, toy_model
):
    for item in map(plain, office.stored()):
        office.table.delete(key_of(item))
    library.bucket.delete(list(library.bucket.keys()))
    library.start_cold()

    assert "need the model toy" in lucy("import", export).out
    lucy("knowledge", "start", "--model", toy_model)

    assert "sixteen weeks" in found(office, office.dm)
    assert "sixteen" not in found(office)


def test_an_import_brings_back_a_collection_that_was_removed(office, lucy, export):
    lucy("knowledge", "remove", "handbook", "--yes")
    assert "need the model" not in lucy("import", export, "--yes").out
    assert "sixteen weeks" in found(office, office.dm)


def test_an_import_over_the_same_collection_changes_nothing_of_it(office, lucy, export):
    before = knowledge.read(office.table)
    assert lucy("import", export, "--yes").status == 0
    assert knowledge.read(office.table) == before
    assert "sixteen weeks" in found(office, office.dm)


def test_an_import_does_not_put_an_old_file_beside_the_one_that_replaced_it(office, lucy, export):
    add(office, LEAVE.replace(b"sixteen", b"twenty"), place=office.dm)
    assert lucy("import", export, "--yes").status == 0
    assert ("twenty" in found(office, office.dm), "sixteen" in result(office)) == (True, False)


def test_an_import_never_widens_who_may_read_a_file(office, lucy, library, export):
    library.sync("handbook", {}, "--everyone")
    lucy("import", export, "--yes")
    assert readers(office) == Readers((office.ann.id, office.bob.id))

    library.sync("handbook", {}, "--people", office.bob.id)
    lucy("import", export, "--yes")
    assert readers(office) == Readers((office.bob.id,))


def test_forgetting_every_reader_leaves_the_collection_closed(office, lucy, library, export):
    assert lucy("forget", "--user", office.ann.id, "--yes").status == 0
    assert readers(office) == Readers((office.bob.id,))
    assert lucy("forget", "--user", office.bob.id, "--yes").status == 0
    library.sync("handbook", {})

    assert "No documents can be searched here" in found(office, office.dm)
    assert "No documents can be searched here" in found(office)
    assert len(files_in(library)) == 1


def test_another_model_takes_the_files_over_and_the_old_one_is_not_needed(
    office, lucy, library, tmp_path, monkeypatch
):
    add(office)
    old = knowledge.read(office.table).model
    monkeypatch.setattr("world.library.SYNONYMS", ("giraffe", "parental maternity", "leave pto"))
    (other := tmp_path / "other").mkdir()
    library.bucket.delete(list(library.bucket.keys(f"models/{old}/")))

    assert lucy("knowledge", "start", "--model", write_toy_model(other)).status == 0
    library.start_cold()

    assert found(office).startswith("<data")
    assert ("sixteen weeks" in result(office), len(files_in(library))) == (True, 1)


def test_a_sync_that_began_before_a_reader_was_forgotten_cannot_bring_them_back(
    office, lucy, library
):
    library.sync("hr", {"it.md": LAPTOPS}, "--people", f"{office.ann.id},{office.bob.id}")
    as_read = knowledge.read(office.table).named("hr")
    lucy("forget", "--user", office.bob.id, "--yes")
    assert not knowledge.switch(office.table, as_read, as_read)
