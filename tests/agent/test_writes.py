"""A write did not run, ran, or is unknown. What follows from each, and what counts as a repeat."""

import json

import pytest
from werkzeug.wrappers import Response

from lucy.agent.approvals import REASONS
from lucy.pipeline.secrets import MASK
from world.desk import STREAM, cut, file_bug, rpc_error, said
from world.life import call
from world.model import Fault, calls, in_turn, use
from world.wire import nothing

IN_DOUBT_AFTER = {
    "cut": cut,
    "cut stream": Response('data: {"jsonrpc": "2.0", "i\n\n', mimetype=STREAM),
    "empty stream": Response("", mimetype=STREAM),
    "page": Response("<html>Back soon</html>", mimetype="text/html"),
    "accepted": Response(status=202),
    "redirect": Response(status=302, headers={"location": "/login"}),
    "not a result": {"content": 7},
    "408": Response("", 408),
    "502": Response("", 502),
    "internal error": rpc_error(-32603),
    "bad request behind a 500": rpc_error(-32602, status=500),
    "marked as an error": said("Upstream timed out.", isError=True),
}
NOT_RUN_AFTER = {
    "429": Response("", 429),
    "400": rpc_error(-32602, status=400),
    "bad arguments": rpc_error(-32602),
    "bad request": rpc_error(-32600),
    "unreadable request, streamed": rpc_error(-32700, is_streamed=True),
}


@pytest.fixture(autouse=True)
def trusted(office):
    office.configure(LUCY_TRUSTED_TOOLS="desk__file_bug")


def waits_in_doubt(office, root):
    return REASONS["in doubt"] in json.dumps(office.card(root))


@pytest.mark.parametrize("fault", IN_DOUBT_AFTER)
def test_after_a_write_in_doubt_the_next_call_of_that_tool_needs_a_card(office, desk, fault):
    desk.next_answers = [IN_DOUBT_AFTER[fault]]
    office.model.script = in_turn(calls(file_bug()), calls(file_bug("A crash")), "Done.")
    root = office.ask()
    assert (waits_in_doubt(office, root), len(desk.ran)) == (True, 1)
    office.click(office.card(root), "Cancel")
    office.work()
    told = "Outcome unknown, so please check: I tried to file a bug in Desk (“Crash”)"
    if fault == "marked as an error":
        told = "Failed to file a bug in Desk, or did only part of it (“Crash”)"
    assert told in office.replies(root)[-1]


@pytest.mark.parametrize("fault", NOT_RUN_AFTER)
def test_a_write_that_certainly_did_not_run_may_be_tried_again_at_once(office, desk, fault):
    desk.next_answers = [NOT_RUN_AFTER[fault]]
    office.model.script = in_turn(calls(file_bug()), calls(file_bug()), "Done.")
    [reply] = office.replies(office.ask())
    assert [line.split()[1] for line in reply.splitlines()[2:]] == ["Failed", "Filed"]


@pytest.fixture
def doubted(office, desk):
    """A thread whose one write has an unknown outcome."""
    desk.next_answers = [cut]
    office.model.script = use(*file_bug())
    return office.ask("file the bug", office.dm)


def test_the_doubt_outlasts_its_turn_and_a_compaction(office, desk, doubted):
    office.model.script = in_turn("word " * 2_000)
    office.ask("tell me more", doubted)
    overflow = Fault(400, "prompt is too long")
    office.model.script = in_turn(overflow, "Noted.", calls(file_bug("Other")))
    office.ask("go on", doubted)
    office.ask("file another", doubted)
    assert "file the bug" not in office.model.asked[-1].text()
    assert waits_in_doubt(office, doubted)


def test_an_approved_call_ends_the_doubt_but_for_the_very_same_call(office, desk, doubted):
    steps = calls(file_bug("Second")), calls(file_bug("Third")), calls(file_bug())
    office.model.script = in_turn(*steps)
    office.ask("file the others", doubted)
    office.click(office.card(doubted), "Approve")
    office.work()
    assert [each["title"] for each in desk.ran] == ["Crash", "Second", "Third"]
    assert waits_in_doubt(office, doubted)


def test_the_doubt_stays_in_its_thread(office, desk, doubted):
    office.ask("file it here")
    assert len(desk.ran) == 2


def test_after_a_redrive_a_write_that_was_cut_off_needs_a_card(office, desk, lucy):
    office.model.script = lambda _: calls(file_bug())
    office.wire.after("tool", office.wire.kill)
    office.wire.before("model", nothing)
    office.wire.before("model", office.wire.kill, 5)
    root = office.ask("file the bug")
    office.model.script = lambda _: calls(file_bug("Reworded"))
    lucy("redrive")
    office.work()
    assert (waits_in_doubt(office, root), len(desk.ran)) == (True, 1)


@pytest.mark.parametrize(
    ("steps", "ran"),
    [
        (["on off on"], "on off on"),
        (["on", "off", "on"], "on off on"),
        (["on", "off on"], "on off on"),
        (["on on off"], "on off"),
        (["on", "on off"], "on off"),
    ],
)
def test_only_an_adjacent_repeat_is_a_repeat(office, desk, steps, ran):
    office.model.script = in_turn(*(calls(*map(file_bug, step.split())) for step in steps), "Done.")
    [reply] = office.replies(office.ask())
    assert [each["title"] for each in desk.ran] == ran.split()
    assert ("Skipped as a repeat" in reply) == (ran == "on off")


@pytest.mark.parametrize(
    "arguments",
    [
        {"title": f"Rotate {MASK}"},
        {"title": "Join", "links": [{"url": "https://meet.example/?token=%5Bredacted%5D"}]},
        '{"title": "\\u005bredacted]"}',
    ],
)
def test_a_mask_is_never_written(office, desk, arguments):
    office.model.script = use("desk__file_bug", arguments)
    [reply] = office.replies(office.ask())
    assert (desk.ran, "Not carried out" in reply) == ([], True)
    assert "stands for a credential" in office.model.asked[-1].results[0]


def test_a_retry_at_the_top_of_a_dm_after_an_unknown_write_gets_a_card(office, desk):
    desk.next_answers = [cut]
    office.model.script = use(*file_bug())
    office.ask("file the bug", office.dm)
    office.clock.time += 60
    office.ask("try that again", office.dm)
    assert len(desk.ran) == 1


def test_another_persons_identical_write_is_no_repeat(office):
    root = call(office, "add_todo", arguments={"text": "sign up"})
    call(office, "add_todo", root, office.bob, arguments={"text": "sign up"})
    assert "repeat" not in office.replies(root)[-1]
