"""A routine's owner approves its writes once."""

import pytest

from lucy.pipeline.timing import in_words
from lucy.store import schedules
from lucy.store.table import DAY
from world.cards import fields_on, labels_on
from world.model import calls, in_turn, use
from world.tracker import create, delete, search


def routine(*may_use):
    return "set_routine", {"when": "every 1440 minutes", "text": "Report.", "may_use": may_use}


def permitted(office, *may_use):
    office.model.script = use(*routine(*may_use))
    root = office.ask()
    office.click(office.card(root), "Approve")
    office.work()
    return root


def run(office, call):
    office.model.script = in_turn(calls(search()), calls(call), "Done.")
    office.pass_time(DAY + 1)


def to(place, text="All well."):
    return "send_slack_message", {"to": place, "text": text}


@pytest.fixture
def posting():
    return {"tool": "send_slack_message", "fixed": {"to": "#eng"}, "free": ["text"]}


def test_the_card_names_each_tool_and_destination_and_nothing_is_set_before_it(office, posting):
    eng = office.slack.add_channel("eng")
    office.model.script = use(*routine(posting))
    card = office.card(office.ask())
    assert fields_on(card) == {
        "When": "every 1440 minutes",
        "Text": "Report.",
        "May use › Tool": "send_slack_message",
        "May use › Only with › To": f"{eng.id} (“#eng”)",
        "May use › With any": "text",
    }
    assert labels_on(card) == ["Approve", "Cancel"]
    assert not schedules.of(office.table, office.ann.id)


def test_each_run_then_writes_with_no_card_even_after_others_words(office, tracker, posting):
    eng = office.slack.add_channel("eng")
    root = permitted(office, posting)
    for name in ("#eng", eng.id):
        run(office, to(name))
    assert (len(office.slack.messages(eng)), office.cards(root)) == (2, [])


def test_a_new_channel_of_the_same_name_is_another_destination(office, tracker, posting):
    eng = office.slack.add_channel("eng")
    root = permitted(office, posting)
    office.slack.convert(eng, "private")
    office.slack.add_channel("eng")
    run(office, to("#eng"))
    assert office.cards(root)


@pytest.mark.parametrize(
    "call",
    [
        create("Other"),
        delete("Weekly"),
        ("tracker__create_ticket", {"title": "Weekly", "assignee": "eve"}),
    ],
)
def test_anything_else_still_asks(office, tracker, call):
    root = permitted(office, {"tool": "tracker__create_ticket", "fixed": {"title": "Weekly"}})
    run(office, call)
    assert (len(office.cards(root)), tracker.ran) == (1, [("search_tickets", "open")])


def test_a_permit_is_for_the_runs_and_not_for_their_thread(office, tracker):
    root = permitted(office, {"tool": "tracker__delete_ticket", "free": ["key"]})
    run(office, delete())
    office.model.script = use(*delete("OPS-8"))
    office.ask("and that one", root)
    assert office.cards(root)
    assert tracker.ran[-1] == ("delete_ticket", "OPS-7")


def test_a_write_in_doubt_asks_despite_its_permit(office, tracker):
    root = permitted(office, {"tool": "tracker__create_ticket", "free": ["title"]})
    tracker.answer = lambda name, _: RuntimeError("broke") if "create" in name else "OK."
    run(office, create("A"))
    run(office, create("B"))
    assert office.cards(root)


def test_approvers_who_were_named_later_still_have_their_say(office, tracker):
    root = permitted(office, {"tool": "tracker__create_ticket", "free": ["title"]})
    tracker.join(office, approvers=[office.bob.id])
    run(office, create())
    assert office.cards(root)


@pytest.mark.parametrize(
    ("wanted", "why"),
    [
        ({"tool": "send_slack_message", "free": ["to", "text"]}, "to be fixed, or left out: to"),
        ({"tool": "send_slack_message", "free": ["text"]}, "fixed or free: to"),
        ({"tool": "tracker__create_ticket", "free": ["title", "x"]}, "no argument named x"),
        ({"tool": "tracker__search_tickets", "free": ["query"]}, "Reads need no permit"),
        ({"tool": "tracker__nothing"}, "no tool named"),
    ],
)
def test_a_permit_that_is_unsound_is_refused_before_its_card(office, tracker, wanted, why):
    office.model.script = use(*routine(wanted))
    assert not office.cards(office.ask())
    assert why in office.model.asked[-1].results[0]


def test_a_runs_card_outlasts_its_owners_thanks_but_not_the_next_run(office, tracker):
    office.model.script = use("set_routine", {"when": "every 60 minutes", "text": "Tidy up."})
    root = office.ask()
    office.model.script = use(*delete())
    office.pass_time(3_601)
    card, office.model.script = office.card(root), in_turn("Any time.")
    office.ask("thanks, that helps a lot", root)
    assert office.card(root) == card
    office.model.script = use(*delete())
    office.pass_time(3_700)
    assert office.card(root) != card


@pytest.mark.parametrize("hours", [3, 23])
def test_tomorrow_is_the_day_that_the_card_named_however_late_the_click(office, tracker, hours):
    office.clock.time = (office.clock.time // DAY + 1) * DAY + 22 * 3_600
    meant = office.clock.time + 13 * 3_600
    may_use = [{"tool": "tracker__create_ticket", "free": ["title"]}]
    job = {"when": "tomorrow 11am", "text": "File it.", "may_use": may_use}
    office.model.script = use("set_routine", job)
    card = office.card(office.ask(by=office.bob))
    assert in_words(meant, "UTC") == fields_on(card)["Runs on"]
    office.clock.time += hours * 3_600
    office.click(card, "Approve", office.bob)
    office.work()
    [schedule] = schedules.of(office.table, office.bob.id)
    assert schedule.due == max(meant, office.clock.now() + schedules.SOON_SECONDS)
