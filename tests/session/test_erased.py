"""Deleted means gone: from every later request, and from whatever was written in its sight."""

import re

import pytest

from lucy.local.slack import LUCY
from world.life import call, dead_letter
from world.model import Fault, calls, in_turn, use
from world.tracker import search

SLIP = "Marta earns ninety thousand"


def delete(office, message):
    assert office.deliver(office.slack.delete(message)) == 200
    office.work()


def next_request(office, place):
    office.model.script = in_turn("Noted.")
    office.ask("anything else?", place)
    return office.model.asked[-1].raw.decode()


@pytest.fixture
def root(office):
    return office.slack.write(office.bob, office.channel, "the hall is booked")


def test_a_deleted_message_goes_with_the_steps_that_repeated_it_and_the_rest_stays(
    office, tracker, root
):
    slip = office.slack.write(office.bob, root, SLIP)
    tracker.answer = lambda _, arguments: f"Nothing about {arguments['query']}"
    office.model.script = in_turn(calls(search(SLIP), text=SLIP), "First answer.")
    office.ask("check that", root)
    delete(office, slip)
    shown = next_request(office, root)
    assert "ninety" not in shown
    assert all(kept in shown for kept in ("hall is booked", "check that", "First answer."))

    office.model.script = use(*search("later"))
    office.ask("search again", root)
    assert "Nothing about later" in next_request(office, root)


def test_it_goes_from_a_task_that_is_under_way_and_from_another_channels_thread(office, tracker):
    slip = office.slack.write(office.bob, eng := office.slack.add_channel("eng"), SLIP)
    office.model.script = in_turn(calls(("read_slack", {"where": eng.id})), calls(search()), "OK.")
    office.wire.before("tool", lambda: office.deliver(office.slack.delete(slip)))
    office.ask()
    assert ["ninety" in asked.text() for asked in office.model.asked] == [False, True, False]


def test_a_summary_made_from_it_goes_too(office, root):
    slip = office.slack.write(office.bob, root, SLIP)
    office.model.utility = in_turn(f"Bob said that {SLIP}.")
    office.model.script = in_turn("word " * 2_000, Fault(400, "prompt is too long"), "Noted.")
    office.ask("sum up", root)
    office.ask("go on", root)
    assert "Bob said" in next_request(office, root)
    delete(office, slip)
    assert "ninety" not in next_request(office, root)


@pytest.mark.parametrize("what", ["request", "file", "her reply"])
def test_a_request_its_file_or_her_own_reply_goes_once_it_is_deleted(office, root, what):
    files = [office.slack.attach("pay.txt", SLIP.encode())] * (what == "file")
    read = calls(("read_file", {"name": "pay.txt"}))
    office.model.script = in_turn(read, SLIP if what == "her reply" else "Read.")
    request = office.ask(SLIP if what == "request" else "see this", root, files=files)
    assert "ninety" in next_request(office, root)
    delete(office, office.slack.replies(root)[0] if what == "her reply" else request)
    assert "ninety" not in next_request(office, root)


@pytest.mark.parametrize("way", ["offered", "recalled", "saved"])
def test_a_forgotten_note_is_in_no_later_request(office, way):
    saved = call(office, "remember", arguments={"text": SLIP})
    name = re.search(r"\[(\w+)\]", office.model.asked[-1].results[-1])[1]
    root = {
        "offered": lambda: office.ask("what does Marta earn?"),
        "recalled": lambda: call(office, "recall", query="Marta"),
        "saved": lambda: saved,
    }[way]()
    assert "ninety" in next_request(office, root)
    call(office, "forget", id=name)
    assert "ninety" not in next_request(office, root)


@pytest.mark.parametrize("is_ahead", [False, True], ids=["queued", "not yet arrived"])
def test_a_request_that_is_deleted_before_its_turn_reaches_no_model(office, is_ahead):
    request = office.slack.write(office.ann, office.channel, f"{LUCY.mention} note that {SLIP}")
    events = [*office.slack.events(request), office.slack.delete(request)]
    assert {office.deliver(event) for event in events[:: -1 if is_ahead else 1]} == {200}
    office.work()
    assert not office.model.asked + office.model.asked_utility + office.calls("chat.postMessage")


def test_a_deleted_request_is_not_redriven(office, lucy):
    delete(office, dead_letter(office))
    assert "replayed" not in lucy("redrive").out
    assert not office.work_once()


def test_slack_search_results_are_never_stored_and_a_resumed_task_searches_again(office, tracker):
    office.slack.write(office.bob, office.slack.add_channel("eng"), SLIP)
    steps = calls(("search_slack", {"query": "Marta"})), calls(search()), "Found it."
    office.model.script = in_turn(*steps)
    office.wire.after("tool", office.wire.kill)
    office.ask()
    assert ["ninety" in asked.text() for asked in office.model.asked] == [False, True, True]
    assert len(office.calls("assistant.search.context")) == 2
    assert "ninety" not in str(office.stored())


def test_a_monitor_does_not_carry_a_deleted_message(office):
    slip = office.slack.write(office.bob, eng := office.slack.add_channel("eng"), SLIP)
    call(office, "set_monitor", arguments={"text": "watch eng", "every_minutes": 60})
    check = "report_check", {"state": "clear", "observed": f"Latest: {SLIP}"}
    office.model.script = in_turn(calls(("read_slack", {"where": eng.id})), calls(check), "Quiet.")
    office.pass_time(3600)
    office.deliver(office.slack.delete(slip))
    office.pass_time(3600)
    assert "ninety" not in office.model.asked[-1].text()
