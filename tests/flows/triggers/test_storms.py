"""Many events, a loop with another bot, and crashes."""

import re

import pytest

from lucy.flows.alarms import fire
from lucy.flows.refresh import revive_schedules
from lucy.store.schedules import Alarm
from lucy.store.table import DAY
from world.admin import at_home
from world.triggers import set_trigger


def sizes_of_runs(office, messages):
    replies = [reply for each in messages for reply in office.replies(each)]
    counts = (re.search(r"I took ([\d,]+) events together", reply) for reply in replies)
    return [int(count[1]) if count else 1 for count in counts]


@pytest.mark.long
def test_a_storm_of_500_alerts_becomes_a_few_runs_that_say_how_many(office, pager):
    set_trigger(office, source="message")
    alerts = []
    for number in range(500):
        alerts.append(office.say(f"alert {number}", by=pager))
        if number % 25 == 0:
            office.work()
    office.work()
    office.pass_time(3600)

    sizes = sizes_of_runs(office, alerts)
    assert (sum(sizes), len(office.model.asked)) == (500, len(sizes))
    assert len(sizes) <= 4
    last = office.model.asked[-1].latest
    assert ("alert 499" in last, "more events are left out" in last) == (True, True)


def test_past_the_hourly_limit_peoples_events_wait_and_none_is_lost(office):
    set_trigger(office, source="message", runs_an_hour=2)
    said = []
    for number in range(5):
        said.append(office.say(f"job {number}", by=office.bob))
        office.work()
    office.pass_time(3000)
    assert sizes_of_runs(office, said) == [1, 1]
    office.pass_time(DAY)
    assert sum(sizes_of_runs(office, said)) == 5


def test_a_bot_that_answers_each_of_her_replies_cannot_keep_her_going(office, pager):
    set_trigger(office, source="message")
    said = [office.say("ping", by=pager)]
    for _ in range(3 * 60):
        office.work()
        office.pass_time(60)
        if office.replies(said[-1]):
            said.append(office.say("ping", by=pager))
    assert len(office.model.asked) == 10
    [notice] = office.in_dm(office.ann)
    assert "setting it off myself" in notice

    office.say("a real alert", by=pager)
    office.work()
    assert sizes_of_runs(office, said) == [1] * 11


def test_a_persons_message_in_a_storm_gets_its_own_answer_at_once(office, pager):
    set_trigger(office, source="message")
    for _ in range(2):
        alerts = [office.say(f"alert {number}", by=pager) for number in range(12)]
        office.work()
    question = office.say("is this the deploy?", by=office.bob)
    office.work()
    assert (office.replies(question), len(office.model.asked)) == (["Noted."], 2)
    office.pass_time(3600)
    assert sizes_of_runs(office, alerts) == [12]


def test_events_that_wait_at_a_pause_run_when_it_is_resumed(office, pager):
    trigger = set_trigger(office, source="message", runs_an_hour=1)
    for text in ("one", "two"):
        alert = office.say(text, by=pager)
        office.work()
    at_home(office, f"pause {trigger.id}")
    office.pass_time(DAY)
    at_home(office, f"resume {trigger.id}")
    office.pass_time(60)
    assert office.replies(alert) == ["Noted."]


def test_a_lost_alarm_only_delays_events(office, pager):
    set_trigger(office, source="message", runs_an_hour=1)
    for text in ("one", "two"):
        alert = office.say(text, by=pager)
        office.work()
    office.clock.time += 6 * 3600
    revive_schedules(office.table, office.queue)
    office.work()
    assert office.replies(alert) == ["Noted."]


@pytest.mark.parametrize("number", range(14))
def test_a_crash_at_any_call_of_a_look_loses_and_doubles_nothing(office, number):
    set_trigger(office, source="message", runs_an_hour=2)
    said = [office.say(f"job {n}", by=office.bob) for n in range(3)]
    office.work_once()  # It is not yet time.
    office.wire.after("*", lambda: None, number)
    office.wire.after("*", office.wire.kill)
    office.work_once()
    said.append(office.say("a late one", by=office.bob))
    office.work()
    office.pass_time(DAY)
    assert sum(sizes_of_runs(office, said)) == 4
    shown = "".join(asked.latest for asked in office.model.asked)
    assert [shown.count(each["text"]) for each in said] == [1] * 4


def test_a_look_that_another_has_overtaken_begins_no_second_run(office, pager):
    trigger = set_trigger(office, source="message")
    alert = office.say("disk", by=pager)

    def meanwhile():
        office.clock.time += 60
        with office.wire.aside():
            fire(office.services, Alarm(office.ann.id, trigger.id, 0))

    office.wire.before("PutItem", meanwhile)
    office.work()
    assert office.replies(alert) == ["Noted."]


@pytest.mark.parametrize("call", ["GetItem", "PutItem", "SendMessage"])
def test_an_event_that_triage_could_not_keep_is_left_to_slacks_retry(office, pager, call):
    set_trigger(office, source="message")
    alert = office.slack.write(pager, office.channel, "disk")
    office.take_down(1, call)
    assert office.deliver(*office.slack.events(alert)) == 500
    office.clock.time += 60
    assert office.deliver(*office.slack.events(alert)) == 200
    office.work()
    assert office.replies(alert) == ["Noted."]
