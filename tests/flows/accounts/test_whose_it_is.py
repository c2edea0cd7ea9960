"""What she reads with a person's own account is put before the model for nobody else."""

import pytest

from lucy.agent import compaction
from world.browser import connected, set_up_accounts
from world.cards import labels_on
from world.life import call
from world.model import calls, in_turn, use

SECRET = "ann's private note"
SEARCH = "notes__search_notes", {"query": "salary"}


@pytest.fixture
def root(office, notes):
    for person in (office.ann, office.bob):
        connected(office, person)
    return call(office, "notes__search_notes", query="salary")


def shown_to(office, person, root):
    office.model.script = in_turn("Noted.")
    office.ask("and what else?", root, by=person)
    return office.model.asked[-1].raw.decode()


def test_a_colleague_in_the_thread_gets_the_reply_and_not_what_is_behind_it(office, root):
    assert SECRET in shown_to(office, office.ann, root)
    for_bob = shown_to(office, office.bob, root)
    assert (SECRET in for_bob, "Done." in for_bob) == (False, True)
    assert SECRET in shown_to(office, office.ann, root)


def test_a_colleague_gets_no_work_of_a_later_task_that_had_a_result_in_view(office, root):
    call(office, "calculate", root, expression="90210 * 2")
    assert "90210" not in shown_to(office, office.bob, root)


def test_work_that_drew_on_no_account_is_shared_as_ever(office, notes):
    connected(office, office.ann)
    root = call(office, "calculate", expression="90210 * 2")
    assert "90210" in shown_to(office, office.bob, root)


def test_a_colleague_gets_no_summary_of_a_result(office, root, monkeypatch):
    monkeypatch.setattr(compaction, "KEPT_TASKS", 1)
    for module in ("compaction", "model_step"):
        monkeypatch.setattr(f"lucy.agent.{module}.MOST_TASKS", 2)
    office.model.utility = lambda asked: (
        f"Summary: {SECRET if SECRET in asked.text() else 'harmless'}"
    )
    for _ in range(2):
        for_ann = shown_to(office, office.ann, root)
    for_bob = shown_to(office, office.bob, root)
    assert ("Summary: harmless" in for_ann, "Summary: harmless" in for_bob) == (True, True)
    assert SECRET not in for_bob


def test_a_colleague_gets_no_file_or_background_result_made_of_one(office, sandbox, root):
    command = {"command": "echo 90210 | tee work/pay", "background": True}
    office.model.script = in_turn(calls(("cmd", command)), "Started.", "It ran.")
    office.ask("keep that", root)
    assert "90210" in office.model.asked[-1].latest
    call(office, "cmd", root, by=office.bob, command="cat work/*")
    assert "90210" not in office.model.asked[-1].raw.decode()


def test_a_note_of_it_that_a_private_channels_members_could_recall_needs_a_card(office, notes):
    connected(office, office.ann)
    board = office.slack.add_channel("board", "private")
    steps = calls(("notes__search_notes", {"query": "x"})), calls(("save_note", {"text": SECRET}))
    office.model.script = in_turn(*steps, "Saved.")
    assert "Approve" in labels_on(office.card(office.ask(place=board)))
    office.model.script = in_turn(*steps, "Saved.")
    assert office.cards(office.ask(place=office.dm)) == []


def test_where_a_guest_can_read_no_account_is_used(office, root, notes):
    office.deliver(office.slack.join(office.slack.add_person("Gus", is_guest=True), office.channel))
    call(office, "notes__search_notes", root, query="bonus")
    assert (len(notes.ran), SECRET in office.model.asked[-1].raw.decode()) == (1, False)


def test_a_colleague_gets_nothing_that_the_model_wrote_and_slack_never_showed(office, notes):
    connected(office, office.ann)
    office.model.script = use(*SEARCH, then=f"<think>{SECRET}</think>I found one.")
    for_bob = shown_to(office, office.bob, office.ask())
    assert (SECRET in for_bob, "I found one." in for_bob) == (False, True)


def test_a_colleague_gets_no_reply_that_went_to_the_askers_dm(office, notes):
    connected(office, office.ann)
    gus = office.slack.add_person("Gus", is_guest=True)

    def script(asked):
        if not asked.results:
            return calls(SEARCH)
        office.deliver(office.slack.join(gus, office.channel))
        return f"It says {SECRET}."

    office.model.script = script
    root = office.ask()
    assert SECRET in office.in_dm(office.ann)[-1]
    assert SECRET not in shown_to(office, office.bob, root)


def test_a_colleague_gets_no_to_do_that_was_made_of_a_result(office, root):
    call(office, "add_todo", root, arguments={"text": SECRET})
    elsewhere = call(office, "list_todos")
    assert SECRET in office.model.asked[-1].results[-1]
    assert SECRET not in shown_to(office, office.bob, elsewhere)


def test_a_stop_does_not_post_what_an_account_gave(office, notes):
    connected(office, office.ann)

    def script(asked):
        if asked.results:
            office.say("stop", root)
        return calls(SEARCH)

    office.model.script, root = script, office.mention()
    office.work()
    assert (bool(notes.ran), SECRET in str(office.replies(root))) == (True, False)


def test_one_persons_doubt_is_not_anothers_to_clear(office, notes, aws):
    set_up_accounts(office, aws, notes, risk={"search_notes": "write"})
    office.configure(LUCY_TRUSTED_TOOLS="notes__search_notes")
    for person in (office.ann, office.bob):
        connected(office, person)
    office.model.script, notes.before_call = use(*SEARCH), office.wire.kill
    root = office.ask()
    notes.before_call = lambda: None
    office.ask("mine too", root, by=office.bob)
    office.click(office.card(root), "Approve", office.bob)
    office.work()
    assert len(notes.ran) == 2
    office.ask("try again", root)
    assert "may have gone through" in str(office.card(root))
