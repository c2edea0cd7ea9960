"""A monitor repeats its reads with no model, and calls one only when a result has changed."""

from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from lucy.store.table import DAY
from world.life import call
from world.model import calls
from world.tracker import create, search


@pytest.fixture(autouse=True)
def just_after_midnight(office):
    office.clock.time = datetime(2030, 3, 21, 0, 1, tzinfo=ZoneInfo("Europe/Berlin")).timestamp()


def watch(office, *reads, **check):
    root = call(office, "set_monitor", arguments={"text": "errors over 2%", "every_minutes": 5})

    def script(asked):
        last = asked.messages[-1]
        if last["role"] == "user":
            return calls(*reads)
        if "Noted." in last["content"]:
            return "Errors are high."
        state = "breached" if "9%" in "".join(asked.results[-len(reads) :]) else "clear"
        return calls(("report_check", {"state": state, "observed": state, **check}))

    office.model.script = script
    office.model.asked.clear()
    return root, len(office.replies(root))


@pytest.mark.long
def test_a_quiet_day_at_five_minutes_takes_two_checks_by_the_model(office, tracker):
    watch(office, search("errors"))
    office.pass_time(DAY - 120)
    assert (len(office.model.asked), len(tracker.ran)) == (6, 287)
    assert len([item for item in office.table.scan("log") if item["kind"] == "Opened"]) == 3


def test_a_change_is_heard_at_the_next_check_and_alerts_once(office, tracker):
    root, before = watch(office, search("errors"), search("latency"))
    office.pass_time(15 * 60)
    tracker.answer = lambda _, given: "9%" if given["query"] == "latency" else "Ticket 7 is open."
    office.pass_time(5 * 60)
    assert office.replies(root)[before:] == [f"{office.ann.mention} Errors are high."]
    office.pass_time(30 * 60)
    assert (len(office.replies(root)), len(office.model.asked)) == (before + 1, 6)


def test_the_model_is_shown_the_very_result_that_differed(office, tracker):
    root, before = watch(office, search("errors"))
    office.pass_time(10 * 60)
    readings = iter(["9%"])
    tracker.answer = lambda *_: next(readings, "Ticket 7 is open.")
    office.pass_time(5 * 60)
    assert (len(office.replies(root)), len(tracker.ran)) == (before + 1, 3)


def test_a_read_that_starts_to_fail_is_a_change(office, tracker):
    watch(office, search("errors"))
    office.pass_time(10 * 60)
    tracker.answer = lambda *_: Exception("no such dashboard")
    office.pass_time(5 * 60)
    assert "no such dashboard" in office.model.asked[-1].text("tool")


def test_a_channel_is_watched_in_the_same_way(office):
    ops = office.slack.add_channel("ops")
    office.say("errors at 1%", ops)
    root, before = watch(office, ("read_slack", {"where": "#ops"}))
    office.pass_time(20 * 60)
    assert len(office.model.asked) == 3
    office.say("errors at 9%", ops)
    office.pass_time(5 * 60)
    assert len(office.replies(root)) == before + 1


@pytest.mark.parametrize(
    ("reads", "check"),
    [
        ([search("errors")], {"depends_on_time": True}),
        ([search("errors"), ("list_todos", {})], {}),
        ([search("errors to=2030-03-21T00:06:00+01:00")], {}),
        ([search("errors to=1900278360000")], {}),
        ([("calculate", {"expression": "1 + 1"})], {}),
    ],
)
def test_a_check_that_rests_on_more_than_its_reads_always_goes_to_the_model(
    office, tracker, reads, check
):
    watch(office, *reads, **check)
    office.pass_time(15 * 60)
    assert len(office.model.asked) == 9


def test_a_write_is_never_repeated_without_the_model(office, tracker):
    tracker.join(office, risk={"create_ticket": "read"})
    watch(office, create("probe"))
    office.pass_time(10 * 60)
    tracker.join(office, risk={"create_ticket": "approve"})
    office.pass_time(5 * 60)
    assert tracker.ran == []


def test_a_server_that_its_owner_may_no_longer_use_is_not_read(office, tracker):
    watch(office, search("errors"))
    office.pass_time(10 * 60)
    tracker.join(office, people=[office.bob.id])
    office.pass_time(5 * 60)
    assert tracker.ran == []


def test_the_cost_page_counts_what_a_check_with_no_model_takes(office, tracker):
    watch(office, search("errors"))
    office.pass_time(10 * 60)
    office.units.clear()
    office.pass_time(5 * 60)
    writes, reads = office.units["writes"], office.units["reads"]
    page = (Path(__file__).parents[2] / "docs/cost.md").read_text()
    assert f"({writes} writes × $0.625/M + {reads} reads ×" in page, office.units
