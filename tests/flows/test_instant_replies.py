import threading

import pytest

from lucy.flows import handoff
from lucy.pipeline.humanize import FALLBACKS
from world.wire import drop


@pytest.mark.parametrize(
    ("text", "pool"), [("hi Lucy!", "greeting"), ("ping", "status"), ("", "greeting")]
)
def test_triage_answers_from_the_pools_with_no_model_and_no_queue(office, text, pool):
    message = office.mention(text)
    [reply] = office.replies(message)
    assert reply in FALLBACKS[pool]
    assert not office.work_once()


@pytest.mark.parametrize("fields", [{"files": [{"name": "q3.csv"}]}, {"thread_ts": "1.000001"}])
def test_a_greeting_with_a_file_or_in_a_thread_goes_to_the_agent(office, fields):
    message = office.slack.write(office.ann, office.dm, "hi", **fields)
    office.deliver(office.slack.events(message)[0])
    assert not office.calls("chat.postMessage")
    assert "SendMessage" in office.wire.crossed


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_greeting_whose_post_is_in_doubt_is_posted_once(office, moment):
    getattr(office.wire, moment)("chat.postMessage", drop)
    message = office.say("hello", office.dm)
    office.work()
    assert len(office.replies(message)) == 1
    assert not office.model.asked


def test_a_throttled_greeting_is_left_to_the_agent(office):
    office.refusals["chat.postMessage"] = [{"error": "ratelimited", "retry_after": 20}]
    message = office.say("hello", office.dm)
    assert not office.clock.slept
    office.work()
    assert len(office.replies(message)) == 1


def test_triage_does_not_wait_for_a_slow_post_and_the_agent_does_not_double_it(office, monkeypatch):
    monkeypatch.setattr(handoff, "SLACK_SECONDS", 0.2)
    office.intake.people.person(office.ann.id)
    released, landed = threading.Event(), threading.Event()
    office.wire.before("chat.postMessage", lambda: released.wait(30))
    office.wire.after("chat.postMessage", landed.set)
    message = office.say("hello", office.dm)
    assert not office.replies(message)

    # It lands only after the agent's first look.
    office.wire.after("conversations.replies", lambda: (released.set(), landed.wait(30)))
    office.work()
    assert len(office.replies(message)) == 1
