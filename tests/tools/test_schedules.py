import json
import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from lucy.flows.alarms import fire
from lucy.flows.refresh import revive_schedules
from lucy.local.slack import LUCY
from lucy.pipeline.timing import Rhythm
from lucy.slack.text import plain
from lucy.store import schedules
from lucy.store.schedules import Alarm
from lucy.store.table import DAY
from lucy.tools import schedules as tools
from world.life import result_of
from world.model import Fault, calls, in_turn, use
from world.tracker import delete, search

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.fixture(autouse=True)
def on_a_thursday_before_the_clocks_go_forward(office):
    office.clock.time = datetime(2030, 3, 21, 12, tzinfo=BERLIN).timestamp()


def arrange(office, kind, text="stretch", place=None, **when):
    office.model.script = use(f"set_{kind}", {"text": text, **when}, "Will do.")
    root = office.ask("set that up for me", place)
    office.model.asked.clear()
    return root


def posted_at(office, root):
    times = (
        datetime.fromtimestamp(float(post["ts"]), BERLIN) for post in office.slack.replies(root)
    )
    return [f"{time:%a %d %H:%M}" for time in times][1:]


def only_schedule(office):
    [schedule] = schedules.of(office.table, office.ann.id)
    return schedule


def checks(office, tracker, *states):
    """The tracker has the next of these states at each new time, and the model reports it."""
    times = {}

    def reading(*_):
        number = times.setdefault(office.clock.time, len(times))
        return json.dumps(states[number] if number < len(states) else ("unknown", str(number)))

    def script(asked):
        last = asked.messages[-1]
        if last["role"] == "user":
            return calls(search("errors"))
        if "Noted." in last["content"]:
            return "Errors are high."
        state, observed, *matches = json.loads(last["content"])
        return calls(("report_check", {"state": state, "observed": observed, "matches": matches}))

    office.model.script, tracker.answer = script, reading


def test_a_reminder_is_posted_once_on_time_with_no_model(office):
    root = arrange(office, "reminder", "call <!channel> Dana", office.dm, in_minutes=10)
    assert "Thursday 21 March 2030 at 12:10 (Europe/Berlin)" in office.replies(root)[0]
    office.pass_time(DAY)
    assert posted_at(office, root) == ["Thu 21 12:10"]
    assert office.replies(root)[1] == f"{office.ann.mention} Reminder: call @channel Dana"
    assert not office.model.asked
    assert not schedules.of(office.table, office.ann.id)


@pytest.mark.parametrize(
    ("when", "posts"),
    [
        ("in 1 minute", ["Thu 21 12:01"]),
        ("every weekday at 9:15 until Monday", ["Fri 22 09:15", "Mon 25 09:15"]),
        ("tomorrow 9am America/New_York", ["Fri 22 14:00"]),
    ],
)
def test_a_time_is_taken_as_the_person_said_it(office, when, posts):
    root = arrange(office, "reminder", when=when)
    office.pass_time(7 * DAY)
    assert posted_at(office, root) == posts


def test_every_monday_at_nine_berlin_time_stays_at_nine_across_a_clock_change(office, tracker):
    office.ann = office.slack.add_person("Ann", timezone="America/New_York")
    text = "post last week's merged PRs"
    root = arrange(office, "routine", text, cron="0 9 * * MON", timezone="Europe/Berlin")
    office.model.script = use(*search("merged"), "Four were merged.")
    office.pass_time(19 * DAY)
    assert posted_at(office, root) == ["Mon 25 09:00", "Mon 01 09:00", "Mon 08 09:00"]
    assert office.replies(root)[1:] == ["Four were merged."] * 3
    assert office.calls("chat.postMessage")[-1]["reply_broadcast"]


@pytest.mark.parametrize(
    ("start", "runs"),
    [
        (datetime(2030, 3, 30, tzinfo=BERLIN), ["30 01:30", "31 01:00", "01 00:30"]),
        (datetime(2030, 10, 26, tzinfo=BERLIN), ["26 00:30", "27 00:30", "28 01:30"]),
    ],
    ids=["skipped", "repeated"],
)
def test_a_time_that_a_clock_change_skips_or_repeats_runs_once(start, runs):
    due, seen = start.timestamp(), []
    for _ in runs:
        due = Rhythm("Europe/Berlin", "30 2 * * *").after(due, due)
        seen.append(f"{datetime.fromtimestamp(due, UTC):%d %H:%M}")
    assert seen == runs


def test_a_monitor_alerts_once_for_each_breach_and_says_when_it_ends(office, tracker):
    root = arrange(office, "monitor", "errors over 2%", every_minutes=720, until="2030-03-25T06:00")
    states = ["clear", "breached", "breached", "unknown", "breached", "clear", "breached"]
    checks(office, tracker, *((state, f"reading {n}") for n, state in enumerate(states)))
    statuses = len(office.calls("agents.sessions.setStatus"))
    office.pass_time(30 * DAY)
    assert posted_at(office, root) == ["Fri 22 12:00", "Mon 25 00:00", "Mon 25 06:00"]
    assert office.replies(root)[1] == f"{office.ann.mention} Errors are high."
    assert "stopped watching" in office.replies(root)[-1]
    assert "reading 5" in office.model.asked[-1].text("user")
    assert len(office.calls("agents.sessions.setStatus")) == statuses
    assert not schedules.of(office.table, office.ann.id)


def test_a_monitor_of_changes_speaks_only_when_something_changed(office, tracker):
    root = arrange(office, "monitor", "any change of owner", every_minutes=60)
    checks(office, tracker, *(("changed", owner) for owner in ("Ann", "Ann", "Bob", "Eve")))
    office.pass_time(4 * 3600)
    assert posted_at(office, root) == ["Thu 21 15:00", "Thu 21 16:00"]
    assert only_schedule(office).until == datetime(2030, 3, 28, 12, tzinfo=BERLIN).timestamp()


@pytest.mark.parametrize("kind", ["reminder", "routine"])
def test_a_double_alarm_runs_once(office, kind):
    root = arrange(office, kind, every_minutes=60)
    office.model.script = in_turn("Stretch now.")
    before = only_schedule(office)
    office.pass_time(3600)
    fire(office.services, Alarm.of(before))
    schedules.change(office.table, before, due=before.due)  # As if two had read it at once.
    fire(office.services, Alarm.of(before))
    office.work()
    assert len(posted_at(office, root)) == 1


@pytest.mark.parametrize("call", ["PutItem", "SendMessage", "CreateSchedule", "chat.postMessage"])
def test_a_crash_while_firing_loses_neither_this_run_nor_the_next(office, call):
    root = arrange(office, "reminder", every_minutes=60)
    office.wire.after(call, office.wire.kill)
    office.pass_time(2 * 3600)
    assert posted_at(office, root) == ["Thu 21 13:00", "Thu 21 14:00"]


@pytest.mark.parametrize("kind", ["reminder", "routine"])
def test_in_a_channel_she_was_removed_from_runs_go_to_the_owners_dm_until_it_pauses(office, kind):
    office.say("hello", office.dm)
    arrange(office, kind, every_minutes=60)
    office.model.script = in_turn("Stretch now.")
    office.slack.leave(LUCY, office.channel)
    office.pass_time(DAY)
    *runs, notice = (message["text"] for message in office.slack.messages(office.dm)[2:])
    assert ["stretch" in run.lower() for run in runs] == [True] * 3
    assert ("paused" in notice, "no longer in it" in notice) == (True, True)
    assert only_schedule(office).is_paused


def test_a_failing_monitor_is_silent_until_it_pauses_and_a_success_clears_the_count(
    office, tracker
):
    root = arrange(office, "monitor", every_minutes=60)
    checks(office, tracker, ("unknown", ""), ("unknown", ""), ("clear", "1%"))
    office.pass_time(3 * 3600)
    office.model.script = in_turn(Fault(402))
    office.pass_time(2 * 3600)
    assert (only_schedule(office).failures, only_schedule(office).is_paused) == (2, False)
    office.pass_time(DAY)
    assert only_schedule(office).is_paused
    assert not posted_at(office, root)


def test_a_run_has_its_owners_budget_and_approvals(office, tracker):
    root = arrange(office, "routine", "delete the stale ticket", every_minutes=60)
    office.model.script = use(*delete())
    office.pass_time(3600)
    office.click(office.card(root), "Approve", office.bob)
    office.work()
    assert not tracker.ran
    office.click(office.card(root), "Approve")
    office.work()
    assert tracker.ran
    office.configure(LUCY_BUDGET_USER_DAILY_USD="0.001")
    office.pass_time(3600)
    assert "your daily spending limit" in office.replies(root)[-1]


@pytest.mark.parametrize("tool", ["set_reminder", "set_routine", "set_monitor"])
def test_a_run_cannot_create_a_schedule(office, tool):
    arrange(office, "routine", every_minutes=60)
    office.model.script = use(tool, {"text": "again", "every_minutes": 5})
    office.pass_time(3600)
    assert "no tool named" in office.model.asked[-1].results[-1]


def test_only_the_owner_lists_pauses_resumes_and_deletes(office):
    root = arrange(office, "reminder", every_minutes=60)
    name = only_schedule(office).id
    assert re.match(
        f"{name}: reminder, every 60 minutes, next on .*stretch",
        result_of(office, "list_schedules"),
    )
    assert "Only its owner" in result_of(office, "delete_schedule", by=office.bob, id=name)
    for tool, runs in [("pause", 0), ("resume", 2), ("delete", 2)]:
        result_of(office, f"{tool}_schedule", id=name)
        office.pass_time(2 * 3600 + 10)
        assert len(posted_at(office, root)) == runs


def test_a_private_schedules_text_is_listed_only_where_it_was_set(office):
    arrange(office, "reminder", "see the doctor", office.dm, in_minutes=60)
    arrange(
        office, "reminder", "sign the deal", office.slack.add_channel("b", "private"), in_minutes=9
    )
    assert "none" in result_of(office, "list_schedules")
    in_the_dm = result_of(office, "list_schedules", office.dm)
    assert (in_the_dm.count("reminder"), "doctor" in in_the_dm, "deal" in in_the_dm) == (
        2,
        True,
        False,
    )


@pytest.mark.parametrize(
    ("when", "answer"),
    [
        ({"at": "2030-03-21T11:00"}, "in the past. It is now Thursday"),
        ({"at": "0001-01-01"}, "in the past"),
        ({"at": "9999-12-31T23:59"}, "years away"),
        ({"at": "2031-02-30T09:00"}, "not a real date"),
        ({"at": "next week"}, "cannot be read as a time"),
        ({"when": "tomorrow at 3"}, "before or after noon"),
        ({"when": "every 2 minutes"}, "5 minutes apart"),
        ({"when": "in 5 minutes", "cron": "0 9 * * MON"}, "exactly one"),
        ({"cron": "0 9 30 2 *"}, "never comes"),
        ({"cron": "every monday"}, "cannot be read"),
        ({"cron": "0,2 9 * * *"}, "5 minutes apart"),
        ({"cron": "* * * * * *"}, "5 minutes apart"),
        ({"every_minutes": 4}, "5 minutes apart"),
        ({"in_minutes": 5, "timezone": "Berlin"}, "not a time zone"),
        ({"cron": "0 9 * * MON", "until": "2030-03-22"}, "end before its first run"),
        ({}, "exactly one"),
    ],
)
def test_a_time_that_cannot_be_gets_a_clear_answer(office, when, answer):
    assert answer in result_of(office, "set_reminder", text="stretch", **when)
    assert not schedules.of(office.table, office.ann.id)


def test_too_many_schedules_get_a_clear_answer(office, monkeypatch):
    monkeypatch.setattr(tools, "MOST_SCHEDULES", 1)
    arrange(office, "reminder", in_minutes=5)
    assert "Delete one first" in result_of(office, "set_reminder", text="more", in_minutes=5)


def check(state, observed):
    return calls(("report_check", {"state": state, "observed": observed}))


def test_a_breach_whose_alert_failed_is_told_at_the_next_check(office):
    root = arrange(office, "monitor", "errors over 2%", every_minutes=60)
    office.model.script = in_turn(check("breached", "5%"), Fault(402))
    office.pass_time(3600)
    office.model.script = use("report_check", {"state": "breached", "observed": "6%"}, "High!")
    office.pass_time(3 * 3600)
    assert office.replies(root)[1:] == [f"{office.ann.mention} High!"]


@pytest.mark.parametrize("kind", ["reminder", "routine"])
def test_the_owner_hears_of_a_one_off_that_its_channel_refused(office, kind):
    office.say("hello", office.dm)
    arrange(office, kind, "file the tax return", in_minutes=10)
    office.model.script = in_turn("Time to file the tax return.")
    office.refusals["chat.postMessage"] = [{"error": "is_archived"}]
    office.pass_time(DAY)
    assert "tax return" in json.dumps(office.slack.messages(office.dm))


def test_what_a_monitor_saw_for_members_is_withheld_once_outsiders_join(office, tracker):
    arrange(office, "monitor", "churn over 5%", every_minutes=60)
    office.model.script = in_turn(check("clear", "Acme is about to cancel"), "Fine.")
    office.pass_time(3600)
    office.slack.convert(office.channel, "public", is_shared=True)
    office.pass_time(3600)
    assert "14:00" in office.model.asked[-1].latest
    assert "Acme is about to cancel" not in office.model.asked[-1].text("user")


def test_a_routine_has_no_workspace_reach_while_its_channel_may_be_shared(office, tracker):
    arrange(office, "routine", "post the open tickets", every_minutes=60)
    office.slack.convert(office.channel, "public", is_shared=True)
    office.refusals["conversations.info"] = [{"error": "channel_not_found"}]
    office.model.script = use(*search())
    office.pass_time(3600)
    assert "no tool named" in office.model.asked[-1].results[-1]
    assert not tracker.ran


def test_a_daily_reminder_until_a_date_runs_on_that_date(office):
    root = arrange(office, "reminder", "log hours", cron="0 17 * * *", until="2030-03-22")
    office.pass_time(3 * DAY)
    assert len(office.replies(root)[1:]) == 2


def test_a_monitor_alerts_for_each_new_thing_though_no_check_is_clear(office, tracker):
    root = arrange(office, "monitor", "each new alert", every_minutes=60)
    seen = ("A1", "A1", "A1 A2", "A2", "A2 A3")
    checks(office, tracker, *(("breached", "alerts", *each.split()) for each in seen))
    office.pass_time(5 * 3600)
    assert posted_at(office, root) == ["Thu 21 13:00", "Thu 21 15:00", "Thu 21 17:00"]
    assert "matches: A2" in office.model.asked[-1].text("user")


def test_a_monitor_that_reaches_a_cap_is_paused_with_that_cause(office):
    office.say("hello", office.dm)
    arrange(office, "monitor", every_minutes=60)
    office.configure(LUCY_BUDGET_USER_DAILY_USD="0.001")
    office.pass_time(4 * 3600)
    [notice] = office.slack.messages(office.dm)[2:]
    assert "your daily spending limit" in notice["text"]


def test_a_reminder_keeps_its_links_and_the_people_that_it_mentions(office):
    text = f"ask {office.bob.mention} about https://wiki.example/q3_plan?a=1&b=2 and 5*8*2"
    root = arrange(office, "reminder", text, in_minutes=10)
    office.pass_time(DAY)
    posted = office.replies(root)[1].replace("\u200b", "", text.count("*") * 2)
    assert office.bob.mention in posted
    assert plain(posted).endswith(text)
    assert "https://wiki.example/q3_plan?a=1&amp;b=2" in office.replies(root)[1]


def test_the_refresh_revives_a_schedule_whose_alarm_was_lost(office):
    root = arrange(office, "reminder", every_minutes=120)
    office.scheduler.disarm(Alarm.of(only_schedule(office)))
    office.pass_time(5 * 3600)
    for _ in range(2):
        revive_schedules(office.table, office.queue)
        office.work()
    office.pass_time(3600)
    assert posted_at(office, root) == ["Thu 21 17:00", "Thu 21 18:00"]
    assert "Reminder, due Thursday 21 March 2030 at 14:00" in office.replies(root)[1]


def test_the_refresh_leaves_a_paused_schedule_and_an_overdue_to_do(office):
    arrange(office, "reminder", every_minutes=120)
    schedules.change(office.table, only_schedule(office), is_paused=True)
    result_of(office, "add_todo", text="pay", due="in 1 hour")
    office.pass_time(DAY)
    revive_schedules(office.table, office.queue)
    assert not office.work_once()
