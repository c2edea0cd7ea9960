"""Calls that somebody other than the asker has to approve."""

import json

import pytest

from lucy.config import ConfigError
from lucy.slack.cards import REFER
from world.cards import fields_on, labels_on, shown
from world.model import calls, in_turn, use
from world.tracker import create, delete, search


@pytest.fixture
def finance(office, tracker):
    people = [office.slack.add_person(name) for name in ("Fay", "Gus")]
    group = office.slack.set_group("finance", office.ann, *people)
    tracker.join(office, approvers={"create_ticket": [group.id]})
    office.model.script = use(*create("Refund 40"), "Refunded.")
    return people


def card_of(office, person):
    dm = office.slack.dm_of(person)
    return office.slack.messages(dm)[-1] if dm else None


def press(office, card, label, by=None):
    office.clock.time += 1
    office.click(card, label, by)
    office.work()


def referred(office, text="refund the customer"):
    root = office.ask(text)
    press(office, office.card(root), REFER)
    return root


def test_nothing_reaches_an_approver_until_the_asker_agrees(office, tracker, finance):
    card = office.card(office.ask())
    assert "one of Fay and Gus" in shown(card)
    assert labels_on(card) == [REFER, "Cancel"]
    press(office, card, "Cancel")
    assert (tracker.ran, [card_of(office, each) for each in finance]) == ([], [None, None])


def test_an_approver_gets_the_call_alone_and_their_click_runs_it_once(office, tracker, finance):
    fay, gus = finance
    root = referred(office, "refund them, they are an awful customer")
    hers, his = card_of(office, fay), card_of(office, gus)
    assert fields_on(hers) == {"Title": "Refund 40"}
    assert "awful" not in json.dumps(hers)
    assert not tracker.ran
    office.click(hers, "Approve", fay)
    press(office, his, "Approve", gus)
    assert tracker.ran == [("create_ticket", "Refund 40")]
    assert office.replies(root)[-1].endswith(f"approved by {fay.mention}")
    assert [labels_on(card_of(office, each)) for each in finance] == [[], []]
    assert not office.cards(root)


def test_nobody_approves_their_own_though_they_are_in_the_group(office, tracker, finance):
    root = office.ask()
    first = office.card(root)
    for _ in range(2):
        press(office, first, REFER)
    assert labels_on(office.card(root)) == ["Cancel"]
    assert card_of(office, office.ann) is None
    press(office, card_of(office, finance[0]), "Approve", office.ann)
    assert not tracker.ran


def test_with_nobody_else_to_approve_the_call_does_not_run(office, tracker, finance):
    guest, bot = (
        office.slack.add_person("Gil", is_guest=True),
        office.slack.add_person("B", is_bot=True),
    )
    gone = office.slack.change(finance[0], has_left=True)
    office.slack.set_group("finance", office.ann, guest, bot, gone)
    [reply] = office.replies(office.ask())
    assert "Not carried out" in reply
    assert "there is none" in office.model.asked[-1].results[0]


def test_a_declined_call_ends_the_task_and_tells_the_asker(office, tracker, finance):
    fay, gus = finance
    root = referred(office)
    press(office, card_of(office, fay), "Decline", fay)
    assert office.replies(root)[-1].startswith(f"{office.ann.mention}, {fay.mention} declined")
    assert card_of(office, gus)["text"] == f"Declined by {fay.mention}. Nothing here was run."
    assert (tracker.ran, len(office.model.asked)) == ([], 1)


@pytest.mark.parametrize("way", ["cancel", "stop", "object", "wait"])
def test_a_call_that_was_called_off_cannot_be_approved(office, tracker, finance, way):
    fay, root = finance[0], referred(office)
    hers, office.model.script = card_of(office, fay), in_turn("Leaving it.")
    {
        "cancel": lambda: office.click(office.card(root), "Cancel"),
        "stop": lambda: office.say("stop", root),
        "object": lambda: office.say("wrong customer", root),
        "wait": lambda: office.pass_time(86_500),
    }[way]()
    office.work()
    assert "Nothing here was run" in card_of(office, fay)["text"]
    press(office, hers, "Approve", fay)
    assert not tracker.ran
    assert office.calls("chat.postEphemeral")[-1]["channel"] == hers["channel"]


@pytest.mark.parametrize(("step", "ran"), [(calls(create("Refund 40")), 1), ("Leaving it.", 0)])
def test_the_askers_words_are_read_before_an_approval_counts(office, tracker, finance, step, ran):
    fay, root = finance[0], referred(office)
    office.model.script = in_turn(step, "Done.")
    office.click(card_of(office, fay), "Approve", fay)
    office.clock.time += 1
    office.say("by the way", root)
    office.work()
    assert len(tracker.ran) == ran
    assert len(office.in_dm(fay)) == 1


def test_someone_who_has_left_the_group_no_longer_approves(office, tracker, finance):
    fay, gus = finance
    root = referred(office)
    office.slack.set_group("finance", gus)
    office.clock.time += 61
    press(office, card_of(office, fay), "Approve", fay)
    assert not tracker.ran
    assert "did not start" in card_of(office, gus)["text"]
    assert "approval of Gus." in shown(office.card(root))


def test_a_servers_approvers_guard_its_writes_however_trusted(office, tracker):
    tracker.join(office, approvers=[office.bob.id])
    office.configure(LUCY_TRUSTED_TOOLS="tracker__create_ticket")
    office.model.script = in_turn(calls(search(), create()))
    assert labels_on(office.card(office.ask())) == [REFER, "Cancel"]
    assert tracker.ran == [("search_tickets", "open")]


def test_a_name_that_the_server_lacks_guards_every_write(office, tracker):
    tracker.join(office, approvers={"craete_ticket": [office.bob.id]})
    office.model.script = use(*create())
    assert labels_on(office.card(office.ask())) == [REFER, "Cancel"]


def test_approvers_see_none_of_the_steps_other_calls(office, tracker, finance):
    office.model.script = in_turn(calls(create("Refund 40"), delete("SECRET-1")), "Done.")
    root = referred(office)
    assert "SECRET" not in json.dumps(card_of(office, finance[0]))
    press(office, card_of(office, finance[0]), "Approve", finance[0])
    press(office, office.card(root), "Approve")
    assert [name for name, _ in tracker.ran] == ["create_ticket", "delete_ticket"]


@pytest.mark.parametrize("moment", ["before", "after"])
def test_each_approver_is_asked_once_across_a_crash(office, tracker, finance, moment):
    card = office.card(office.ask())
    getattr(office.wire, moment)("chat.postMessage", office.wire.kill)
    press(office, card, REFER)
    assert [len(office.in_dm(each)) for each in finance] == [1, 1]


def test_a_long_call_is_attached_for_the_approver_too(office, tracker, finance):
    office.model.script = use(*create("x" * 20_000 + "END"))
    referred(office)
    file, _ = office.slack.messages(office.slack.dm_of(finance[0]))
    assert office.slack.download(file["files"][0]["id"]).endswith(b"xEND\n")


@pytest.mark.parametrize("given", [[], ["finance"], {"refund": []}, "S0123", {"refund": "U1"}])
def test_approvers_that_name_nobody_are_refused(office, tracker, given):
    with pytest.raises(ConfigError, match="approvers must"):
        tracker.join(office, approvers=given)


def test_an_objection_at_the_top_of_the_dm_withdraws_a_referred_call(office, tracker, finance):
    press(office, office.card(office.ask(place=office.dm)), REFER)
    hers, office.model.script = card_of(office, finance[0]), in_turn("I won't.")
    office.clock.time += 7_200
    office.say("wrong customer, do not send it", office.dm)
    office.work()
    press(office, hers, "Approve", finance[0])
    assert not tracker.ran


def test_an_approver_who_can_no_longer_be_reached_holds_nothing_up(office, tracker, finance):
    root = referred(office)
    office.refusals["conversations.open"] = [{"error": "user_disabled"}]
    press(office, card_of(office, finance[1]), "Approve", finance[1])
    assert (office.replies(root)[-1][:9], office.cards(root)) == ("Refunded.", [])


def test_the_askers_agreement_outlasts_an_outage(office, tracker, finance):
    card = office.card(root := office.ask())
    office.take_down(200, "chat.postMessage")
    press(office, card, REFER)
    assert labels_on(office.card(root)) == ["Cancel"]
    assert labels_on(card_of(office, finance[0])) == ["Approve", "Decline"]
