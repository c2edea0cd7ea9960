"""A call that nobody waits for is closed, so that the provider stops writing and billing.

The peer is a bare socket, since only that shows whether the connection was closed.
"""

import socket
import threading
from functools import cache

import pytest

from lucy import config
from lucy.clock import Clock
from lucy.dialogue import Said
from lucy.line import REUSE_SECONDS
from lucy.llm import ModelFailed, ModelRequest, Models, models
from lucy.llm.bedrock import CONFIG
from lucy.pipeline.faults import TIMED_OUT
from lucy.pipeline.humanize import FALLBACKS
from world.apis.bedrock import frame
from world.office import MovableClock
from world.peer import Peer

PATIENCE = 30
"""Only so that a hang ends."""
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
WORD = b'data: {"choices": [{"delta": {"content": "on "}}]}\n\n'
END = b'data: {"choices": [{"delta": {}, "finish_reason": "stop"}]}\n\ndata: [DONE]\n\n'


class Stopped(Exception):
    pass


def chunk(content):
    return b"%x\r\n%s\r\n" % (len(content), content)


@pytest.fixture
def peer():
    return Peer()


def connect(peer, aws, api, silence=PATIENCE, clock=None):
    values = {"LUCY_MODEL_API": api, "LUCY_MODEL": "m", "LUCY_SILENCE_SECONDS": str(silence)}
    if api != "bedrock":
        values |= {"OPENAI_BASE_URL": peer.url, "OPENAI_API_KEY": "key"}
    client = cache(lambda name: aws.client(name, endpoint_url=peer.url, config=CONFIG))
    return Models(config.read_provider(values), clock or Clock(), (), client)


def ask(connected, **how):
    request = ModelRequest("default", "You are Lucy.", [Said("hi")], 100, attempts=1, **how)
    return connected.complete(request, Clock().now() + 10 * PATIENCE)


@pytest.mark.parametrize(
    ("api", "opening"),
    [
        ("chat", b""),
        ("chat", HEAD + chunk(WORD)),
        ("responses", HEAD),
        ("bedrock", HEAD + chunk(frame("messageStart", {"role": "assistant"}))),
    ],
    ids=["before any answer", "in mid-answer", "while it reasons", "bedrock"],
)
def test_a_stop_closes_the_connection(peer, aws, api, opening):
    def stop(future, _seconds):
        assert peer.asked.wait(PATIENCE)
        with pytest.raises(TimeoutError):
            future.result(0.2)
        raise Stopped

    peer.opening = opening
    with pytest.raises(Stopped):
        ask(connect(peer, aws, api, silence=240), wait=stop)
    assert peer.closed.get(timeout=PATIENCE)


def test_a_call_that_is_given_up_while_it_connects_is_never_sent(peer, aws, monkeypatch):
    connecting, given_up, really_connect = (
        threading.Event(),
        threading.Event(),
        socket.create_connection,
    )

    def slowly(*arguments, **options):
        connecting.set()
        given_up.wait(PATIENCE)
        return really_connect(*arguments, **options)

    def stop(*_):
        assert connecting.wait(PATIENCE)
        raise Stopped

    monkeypatch.setattr(socket, "create_connection", slowly)
    with pytest.raises(Stopped):
        ask(connect(peer, aws, "chat", silence=240), wait=stop)
    given_up.set()
    assert peer.closed.get(timeout=PATIENCE)
    assert not peer.asked.is_set()


def test_keep_alive_comments_do_not_break_a_silence(peer, aws):
    peer.opening, peer.drip = HEAD, chunk(b": PROCESSING\n\n")
    with pytest.raises(ModelFailed) as raised:
        ask(connect(peer, aws, "chat", silence=1))
    assert (raised.value.fault, raised.value.cause) == (TIMED_OUT, "Silent for 1 s.")
    assert peer.closed.get(timeout=PATIENCE)


def test_a_model_that_keeps_writing_meets_only_the_limit_on_the_whole(peer, aws, monkeypatch):
    monkeypatch.setattr(models, "CALL_SECONDS", 4)
    peer.opening, peer.drip = HEAD, chunk(WORD)
    with pytest.raises(ModelFailed) as raised:
        ask(connect(peer, aws, "chat", silence=3))
    assert raised.value.cause == "Not finished in 4 s."
    assert peer.closed.get(timeout=PATIENCE)


def test_a_finished_call_leaves_its_connection_for_the_next(peer, aws):
    peer.opening = HEAD + chunk(WORD) + chunk(END) + chunk(b"")
    connected = connect(peer, aws, "chat")
    assert [ask(connected).text for _ in range(3)] == ["on "] * 3
    assert peer.connections == 1


def test_a_connection_that_lay_through_a_freeze_is_not_used_again(peer, aws):
    peer.opening, clock = HEAD + chunk(WORD) + chunk(END) + chunk(b""), MovableClock()
    connected = connect(peer, aws, "chat", clock=clock)
    ask(connected)
    clock.time += REUSE_SECONDS
    ask(connected)
    assert (peer.connections, peer.closed.get(timeout=PATIENCE)) == (2, True)


@pytest.mark.parametrize("fallback", ["", "test/spare"])
def test_a_person_waits_through_two_silences_at_most(office, peer, fallback):
    office.configure(
        OPENAI_BASE_URL=peer.url, LUCY_SILENCE_SECONDS="1", LUCY_MODEL_FALLBACK=fallback
    )
    [reply] = office.replies(office.ask())
    assert (reply in FALLBACKS["error_connection"], peer.connections) == (True, 2)
