import socket
import threading
from concurrent.futures import wait
from dataclasses import replace

import pytest

from lucy import parallel
from lucy.conversation import Words
from lucy.flows import handoff
from lucy.line import HungUp
from lucy.local.slack import TEAM
from lucy.pipeline.humanize import FALLBACKS
from lucy.slack.client import Slack
from lucy.slack.delivery import Delivery
from world.peer import Peer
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


def test_a_post_that_triage_gave_up_on_is_not_sent_when_the_container_thaws(office, monkeypatch):
    monkeypatch.setattr(handoff, "SLACK_SECONDS", 1)
    office.intake.people.person(office.ann.id)
    office.intake.people.is_our_team(TEAM)
    thawed, really_connect = threading.Event(), socket.create_connection
    start, started = parallel.start, []

    def connect(address, timeout=None, *arguments, **options):
        if timeout == office.intake.handoff.delivery.slack._timeout:  # So it is triage's.
            thawed.wait(60)
        return really_connect(address, timeout, *arguments, **options)

    monkeypatch.setattr(socket, "create_connection", connect)
    monkeypatch.setattr(
        parallel, "start", lambda *a, **k: started.append(start(*a, **k)) or started[-1]
    )
    message = office.say("hello", office.dm)
    office.work()
    thawed.set()

    assert not wait(started, 30).not_done
    assert [type(each.exception()) for each in started if each.exception()] == [HungUp]
    assert len(office.replies(message)) == 1


def test_a_post_that_gets_no_answer_has_its_connection_cut(office, monkeypatch):
    monkeypatch.setattr(handoff, "SLACK_SECONDS", 0.5)
    silent, message = Peer(), office.slack.write(office.ann, office.dm, "hello")
    slack = Slack("xoxb-token", f"{silent.url}/api/", office.clock, timeout=600)
    giving_up = replace(office.intake.handoff, delivery=Delivery(slack, ()))

    giving_up.whisper(
        Words(TEAM, office.dm.id, message["ts"], message["ts"], "U1", 0, ""), "Hello."
    )

    assert silent.closed.get(timeout=30)
