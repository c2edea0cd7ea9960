import html
import json
import re

import pytest

from lucy.store.table import DAY
from world.cards import fields_on, shown
from world.model import calls, in_turn, use
from world.tracker import create, delete, search


@pytest.fixture
def root(office, tracker):
    office.model.script = use(*delete(), "It is gone.")
    return office.ask()


def test_a_risky_call_waits_with_no_worker_and_no_status(office, tracker, root):
    card = office.card(root)
    assert fields_on(card) == {"Key": "OPS-7"}
    assert "Delete" in shown(card)
    assert f"<!date^{int(office.clock.now() + DAY)}^" in json.dumps(card)
    assert (tracker.ran, office.slack.working, office.work_once()) == ([], set(), False)


def test_only_the_askers_click_counts(office, tracker, root):
    for label in ("Approve", "Cancel"):
        office.click(office.card(root), label, office.bob)
    office.work()
    assert [user for user, _ in office.whispers()] == [office.bob.id] * 2
    assert not tracker.ran
    office.click(office.card(root), "Approve")
    office.work()
    assert tracker.ran == [("delete_ticket", "OPS-7")]


def test_the_stored_call_runs_once_even_after_a_restart(office, tracker, root):
    card = office.card(root)
    office.configure()
    for label in ("Approve", "Approve", "Cancel", "Approve"):
        office.click(card, label)
        office.clock.time += 10
        office.work()
    settled, reply = office.slack.replies(root)
    assert tracker.ran == [("delete_ticket", "OPS-7")]
    assert "button" not in json.dumps(settled)
    assert reply["text"].startswith("It is gone.")
    assert f"approved by {office.ann.mention}" in reply["text"]


def test_cancel_ends_the_task_with_no_further_model_call(office, tracker, root):
    card = office.card(root)
    office.click(card, "Cancel")
    office.click(card, "Approve")
    office.work()
    assert (len(office.model.asked), tracker.ran) == (1, [])
    assert "cancelled" in office.replies(root)[-1].lower()
    office.model.script = in_turn("Still here.")
    office.ask("what now?", root)
    assert office.replies(root)[-1] == "Still here."


def test_a_click_after_the_deadline_runs_nothing_and_says_so(office, tracker, root):
    office.clock.time += DAY + 1
    office.click(office.card(root), "Approve")
    office.work()
    assert not tracker.ran
    assert "expired" in office.replies(root)[-1].lower()


def test_a_card_that_nobody_answers_loses_its_buttons_with_no_worker_waiting(office, tracker, root):
    card = office.card(root)
    office.pass_time(DAY - 1)
    assert office.cards(root) == [card]
    office.pass_time(10)
    settled, reply = office.replies(root)
    assert not office.cards(root)
    assert settled == "Expired. Nothing here was run."
    assert "expired" in reply.lower()
    office.click(card, "Approve")
    office.work()
    assert (tracker.ran, len(office.model.asked), len(office.replies(root))) == ([], 1, 2)


def test_an_answered_cards_deadline_leaves_it_and_the_next_card_alone(office, tracker):
    office.configure(LUCY_APPROVAL_SECONDS="300")
    office.take_down(3600, "DeleteSchedule")  # So that its wake does come.
    office.model.script = in_turn(calls(delete("A")), calls(delete("B")), "Done.")
    root = office.ask()
    office.pass_time(200)
    office.click(office.card(root), "Approve")
    office.work()
    before = office.slack.replies(root)
    office.pass_time(200)
    assert office.slack.replies(root) == before
    office.pass_time(200)
    assert not office.cards(root)
    assert tracker.ran == [("delete_ticket", "A")]


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_card_expires_once_though_its_worker_died_while_timing_it(office, tracker, moment):
    getattr(office.wire, moment)("CreateSchedule", office.wire.kill)
    office.model.script = use(*delete())
    root = office.ask()
    assert office.card(root)
    office.pass_time(DAY + 300)
    assert (office.cards(root), len(office.replies(root))) == ([], 2)


def test_a_card_can_be_approved_while_the_scheduler_is_down(office, tracker):
    office.take_down(3600, "CreateSchedule")
    office.model.script = use(*delete())
    started = office.clock.now()
    office.click(office.card(office.ask()), "Approve")
    office.work()
    assert (tracker.ran, office.clock.now()) == ([("delete_ticket", "OPS-7")], started)


def test_a_click_in_time_counts_although_the_worker_is_late(office, tracker, root):
    office.clock.time += DAY - 1
    office.click(office.card(root), "Approve")
    office.clock.time += 60
    office.work()
    assert tracker.ran


def test_a_card_is_withdrawn_if_the_model_no_longer_wants_its_call(office, tracker, root):
    card = office.card(root)
    office.model.script = in_turn("Leaving it, then.")
    office.say("actually, I meant OPS-8", root)
    office.work()
    office.click(card, "Approve")
    office.work()
    assert not tracker.ran
    receipt = "> Not carried out: an attempt to delete a ticket in Tracker (“OPS-7”)"
    withdrawn = "Withdrawn. Nothing here was run."
    assert office.replies(root) == [withdrawn, f"Leaving it, then.\n\n{receipt}"]
    assert "nothing was run" in office.whispers()[0][1]
    assert office.model.asked[-1].results[0].startswith("Not run")


@pytest.mark.parametrize("click_first", [True, False])
def test_a_message_holds_back_a_call_that_has_not_started_even_if_approved(
    office, tracker, root, click_first
):
    card = office.card(root)
    office.model.script = in_turn("OK.")
    acts = [lambda: office.click(card, "Approve"), lambda: office.say("and OPS-8 after", root)]
    for act in acts if click_first else reversed(acts):
        office.clock.time += 1
        act()
    office.work()
    assert not tracker.ran
    assert "Not carried out" in office.replies(root)[-1]


def test_somebody_else_is_answered_while_the_card_waits(office, tracker, root):
    office.model.script = lambda asked: (
        "Gone." if asked.messages[-1]["role"] == "tool" else "Hi Bob."
    )
    office.ask("what is the capital of Peru?", root, by=office.bob)
    assert office.replies(root)[-1] == "Hi Bob."
    office.click(office.card(root), "Approve")
    office.work()
    assert office.replies(root)[-1].startswith("Gone.")


def test_one_step_shares_a_card_and_its_writes_keep_their_order(office, tracker):
    step = calls(create("A"), delete("B"), search(), create("C"), delete("D"), delete("D"))
    office.model.script = in_turn(step, "Done.")
    root = office.ask()
    assert [ran[1] for ran in tracker.ran] == ["open", "A"]
    office.click(office.card(root), "Approve")
    office.work()
    assert [ran[1] for ran in tracker.ran] == ["open", "A", "B", "C", "D"]
    assert len(office.replies(root)) == 2


def test_a_batch_too_large_for_one_card_gets_a_second(office, tracker):
    office.model.script = in_turn(calls(*(delete(f"OPS-{n}") for n in range(25))), "Done.")
    root = office.ask()
    for ran in (20, 25):
        office.click(office.card(root), "Approve")
        office.work()
        assert len(tracker.ran) == ran


@pytest.mark.parametrize(
    "key", ["<!channel> @everyone ``` *x* <https://a.example|b>", "a\u202eb\u200b", "<&>" * 700]
)
def test_arguments_are_shown_exactly_and_inertly(office, tracker, key):
    office.model.script = use(*delete(key))
    card = office.card(office.ask())
    assert fields_on(card) == {
        "Key": key.replace("\u202e", "⟨U+202E⟩").replace("\u200b", "⟨U+200B⟩")
    }
    assert not re.search("<!channel|<https|\u202e", shown(card))
    assert all(block["text"]["verbatim"] for block in card["blocks"] if "text" in block)


def test_a_call_too_long_for_a_card_is_attached_whole(office, tracker):
    key = "word " * 4_000 + "END"
    office.model.script = in_turn(calls(delete(key), delete("B")), "Done.")
    root = office.ask()
    file, card = office.slack.replies(root)
    assert key in office.slack.download(file["files"][0]["id"]).decode()
    assert "attached file" in shown(card)
    office.click(card, "Approve")
    office.work()
    assert tracker.ran == [("delete_ticket", key)]


def test_a_call_that_its_names_make_too_long_gets_its_own_card_and_file(office, tracker):
    keys = [f"OPS-{number}" for number in range(200)]
    tracker.answer = lambda *_: json.dumps([{"key": each, "title": "t" * 70} for each in keys])
    bulk = "tracker__delete_ticket", {"key": "all", "more": keys}
    office.model.script = in_turn(calls(search()), calls(delete("A"), bulk), "Done.")
    root = office.ask()
    assert fields_on(office.card(root)) == {"Key": "A"}
    office.click(office.card(root), "Approve")
    office.work()
    assert b"OPS-199" in office.slack.download(office.slack.replies(root)[-2]["files"][0]["id"])


def test_a_long_call_that_cannot_be_attached_is_never_approved_unseen(office, tracker):
    office.refusals["files.getUploadURLExternal"] = [{"error": "storage_limit_reached"}]
    office.model.script = use(*delete("x" * 20_000))
    [reply] = office.replies(office.ask())
    assert "Not carried out" in reply


def test_ids_have_their_names_beside_them(office, tracker):
    found = [{"key": "OPS-7", "title": "Renew"}, {"id": 8, "name": "Blue mug"}]
    found += [{"id": "P-1", "name": "A"}, {"id": "P-1", "name": "B"}]
    tracker.answer = lambda *_: json.dumps({"tickets": found})
    closed, group = office.slack.add_channel("layoffs", "private"), office.slack.set_group("ops")
    more = {
        "who": office.bob.id,
        "where": office.channel.id,
        "team": group.id,
        "amount": 8,
        "parent": "P-1",
    }
    more |= {"also": closed.id, "state": "UNASSIGNED", "note": f"ask {office.bob.mention}"}
    call = "tracker__delete_ticket", {"key": "OPS-7", **more}
    office.model.script = in_turn(calls(search()), calls(call))
    card = office.card(office.ask())
    assert fields_on(card) == {
        "Key": "OPS-7 (“Renew”)",
        "Who": f"{office.bob.id} (“Bob”)",
        "Where": f"{office.channel.id} (“#team”)",
        "Team": f"{group.id} (“@\u200bops”)",
        "Amount": "8",
        "Parent": "P-1",
        "Also": closed.id,
        "State": "UNASSIGNED",
        "Note": f"ask {office.bob.mention}",
    }
    assert f"({office.bob.id} is “Bob”)" in shown(card)


def test_settings_override_a_tools_risk_and_the_model_cannot(office, tracker):
    tracker.join(office, risk={"frobnicate": "write", "create_ticket": "approve"})
    plea = {"title": "Renew", "risk": "read", "approved": True}
    step = calls(("tracker__frobnicate", {"target": "x"}), ("tracker__create_ticket", plea))
    office.model.script = in_turn(step)
    assert fields_on(office.card(office.ask())) == {
        "Title": "Renew",
        "Risk": "read",
        "Approved": "true",
    }
    assert tracker.ran == [("frobnicate", "x")]


def test_a_card_that_slack_refuses_ends_the_task_in_words(office, tracker):
    office.refusals["chat.postMessage"] = [{"error": "invalid_blocks"}]
    office.model.script = use(*delete())
    [reply] = office.replies(office.ask())
    assert "approval" in reply
    assert not tracker.ran


def test_a_correction_holds_back_the_rest_of_an_approved_batch(office, tracker):
    office.model.script = in_turn(calls(delete("A"), delete("B")), "Done.")
    root = office.ask()
    tracker.answer = lambda *_: office.say("wait, keep B, we need it", root)["ts"]
    office.click(office.card(root), "Approve")
    office.work()
    assert tracker.ran == [("delete_ticket", "A")]


def test_a_card_hides_nothing_of_its_call(office, tracker):
    office.model.script = use(*delete("password=hunter2Abc9xyz"))
    assert fields_on(office.card(office.ask())) == {"Key": "password=hunter2Abc9xyz"}


def test_a_task_that_waited_for_approval_loses_its_reach_once_outsiders_join(office, tracker):
    office.model.script = in_turn(calls(delete()), calls(search()), "Ticket 7 is open.")
    card = office.card(office.ask())
    office.slack.convert(office.channel, "public", is_shared=True)
    office.click(card, "Approve")
    office.work()
    assert ("search_tickets", "open") not in tracker.ran


def test_an_approved_message_is_sent_as_its_card_showed_it(office):
    text = "Certainly! Moreover, we **leverage** R&D — with password=hunter2Abc9xyz"
    office.model.script = use("send_slack_message", {"to": office.bob.id, "text": text})
    card = office.card(office.ask())
    office.click(card, "Approve")
    office.work()
    [sent] = (post for post in office.calls("chat.postMessage") if "On behalf" in post["text"])
    assert html.unescape(sent["text"]).splitlines()[1] == fields_on(card)["Text"]
    assert fields_on(card)["Text"] == text.replace("**", "*")


def test_a_call_that_has_come_to_mean_something_else_gets_a_new_card(office):
    eng = office.slack.add_channel("eng")
    office.model.script = use("send_slack_message", {"to": "#eng", "text": "We ship."})
    root = office.ask()
    office.slack.convert(eng, "private")
    other = office.slack.add_channel("eng")
    office.click(office.card(root), "Approve")
    office.work()
    assert other.id in fields_on(office.card(root))["To"]
    assert not office.slack.messages(other)
