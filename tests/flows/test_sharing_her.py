import pytest

from lucy.store import pace
from lucy.store.table import DAY
from world.model import in_turn


@pytest.fixture(autouse=True)
def at_the_start_of_a_minute(office):
    office.clock.time += 61 - office.clock.time % 60


@pytest.mark.parametrize("text", ["hello", "list the tickets"])
def test_past_the_rate_there_is_one_notice_and_others_are_answered(office, text):
    office.configure(LUCY_MESSAGES_PER_MINUTE="3")
    flood = [office.mention(text) for _ in range(7)]
    bobs = office.mention(text, by=office.bob)
    office.work()
    assert [len(office.replies(each)) for each in (*flood, bobs)] == [1, 1, 1, 1, 0, 0, 0, 1]
    assert "over 3 messages in a minute" in office.replies(flood[3])[0]
    office.clock.time += 60
    assert "over 3" not in office.replies(office.ask(text))[0]


def test_a_stop_counts_past_the_rate(office):
    office.configure(LUCY_MESSAGES_PER_MINUTE="1")
    root = office.mention()
    office.wire.before("model", lambda: office.say("stop", root))
    office.work()
    assert "stopped" in office.replies(root)[0].lower()


def test_a_flood_cannot_hold_every_worker_and_loses_nothing(office):
    flood = [office.mention(f"list the tickets of team {number}") for number in range(8)]
    bobs, depth, seen = office.mention(by=office.bob), [], []

    def while_this_worker_is_busy(asked):
        depth.append(asked)
        if "Bob" in asked.text("user"):
            seen.append((len(depth), sum(len(office.replies(each)) for each in flood)))
        while not seen and office.work_once():
            pass
        depth.pop()
        return "Done."

    office.model.script = while_this_worker_is_busy
    office.work()
    assert seen == [(pace.THREADS_AT_ONCE + 1, 0)]
    assert [office.replies(each) for each in (*flood, bobs)] == [["Done."]] * 9


def test_a_dead_letter_gives_its_place_back(office, monkeypatch):
    monkeypatch.setattr(pace, "THREADS_AT_ONCE", 1)
    office.wire.before("model", office.wire.kill, 6)
    office.ask()
    assert office.replies(office.ask()) == ["Noted."]


def test_a_place_whose_wake_was_purged_frees_itself(office, monkeypatch, aws):
    monkeypatch.setattr(pace, "THREADS_AT_ONCE", 1)
    office.wire.before("model", office.wire.kill)
    office.mention()
    office.work_once()
    aws.client("sqs").purge_queue(QueueUrl=office.queue.url)
    office.clock.time += DAY
    office.model.script = in_turn("Back.")
    assert office.replies(office.ask()) == ["Back."]
