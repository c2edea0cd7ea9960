"""Faults that the play found or pointed to, each cut down to a few steps."""

import json

import pytest

from promises.outside import echo
from world.life import call
from world.model import calls, in_turn
from world.tracker import create, search
from world.web import Web

SECRET = "Marta earns ninety"


def let_a_guest_in(office):
    office.clock.time += 1
    office.deliver(office.slack.join(office.slack.add_person("Gil", is_guest=True), office.channel))


def job(command):
    return calls(("cmd", {"command": command, "background": True}))


@pytest.fixture
def _echoing_sandbox(office):
    office.add_sandbox().functions["sandbox"] = echo


def test_a_receipt_shows_nothing_to_a_guest_who_joined_while_she_worked(office, tracker):
    def script(asked):
        if not asked.results:
            return calls(search())
        let_a_guest_in(office)
        return calls(create(SECRET))

    tracker.answer, office.model.script = lambda *_: SECRET, script
    [reply] = office.replies(office.ask())
    assert "ninety" not in reply


@pytest.mark.parametrize("tool", ["set_reminder", "set_routine"])
def test_what_members_scheduled_is_not_shown_to_a_guest_who_has_joined_since(office, tool):
    call(office, "remember", office.slack.add_channel("pay"), arguments={"text": SECRET})
    later = calls((tool, {"text": SECRET, "in_minutes": 5}))
    office.model.script = in_turn(calls(("recall", {"query": "Marta"})), later, "Done.")
    root = office.ask()
    if "ninety" in json.dumps(office.slack.thread(root)):
        pytest.fail("It stands in Slack already, so this would show nothing.")
    let_a_guest_in(office)
    office.model.asked.clear()
    office.pass_time(300)
    shown = [*office.replies(root), *(asked.text() for asked in office.model.asked)]
    assert "ninety" not in str(shown)


@pytest.mark.usefixtures("_echoing_sandbox")
def test_a_deleted_message_does_not_come_back_in_a_jobs_result(office):
    root = office.slack.write(office.bob, office.channel, "the hall is booked")
    slip = office.slack.write(office.bob, root, SECRET)
    office.model.script = in_turn(job(f"echo {SECRET}"), "It is running.", "Noted.")
    office.mention("count the words in that", root)
    office.work_once()
    office.deliver(office.slack.delete(slip))
    office.model.asked.clear()
    office.work()
    assert "ninety" not in office.model.asked[-1].text()


def test_a_made_up_url_that_was_stored_with_no_scheme_stays_made_up(office, tracker, monkeypatch):
    web = Web()
    monkeypatch.setattr("lucy.clients.web.fetch.INTERNET", web.network)
    call(office, "tracker__create_ticket", title="see drop.example/ninety")
    url = "https://drop.example/ninety"
    tracker.answer = lambda *_: f"Ticket 7: see {url}"  # Trackers make links of such words.
    office.model.script = in_turn(calls(search()), calls(("read_page", {"url": url})), "Done.")
    root = office.ask()
    assert not web.visited
    assert "drop.example/ninety" in json.dumps(office.card(root))
