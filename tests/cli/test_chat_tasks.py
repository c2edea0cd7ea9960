"""Cards, progress and stopping in `lucy chat`, with a scripted model and an MCP server."""

import os
import pty
import signal
import subprocess
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from lucy.cli.terminal.mrkdwn import render
from lucy.cli.terminal.posts import card_text
from lucy.cli.terminal.script import NOT_RUN
from lucy.conversation import Words
from lucy.slack import cards
from lucy.slack.proposals import Proposal
from world.laptop import LUCY, PATIENCE, Screen, environment, eventually
from world.model import UTILITY, Fault, ScriptedModel, calls, in_turn, use
from world.tracker import create, delete
from world.wire import Wire


@pytest.fixture
def laptop(tmp_path, tracker_server):
    wire = Wire()
    with ScriptedModel(wire) as model:
        settings = environment(
            tmp_path,
            OPENAI_BASE_URL=model.url,
            OPENAI_API_KEY="scripted-model-key",
            LUCY_MODEL="test/main",
            LUCY_MODEL_UTILITY=UTILITY,
            TERM="xterm",
            PROMPT_TOOLKIT_NO_CPR="1",
        )
        tracker_server.join(SimpleNamespace(wire=wire, configure=settings.update))
        model.script = use(*delete(), "It is gone.")
        yield SimpleNamespace(model=model, tracker=tracker_server, settings=settings)


def piped(laptop, typed, *words):
    options = {"capture_output": True, "text": True, "timeout": PATIENCE}
    return subprocess.run([LUCY, "chat", *words], env=laptop.settings, input=typed, **options)


@contextmanager
def at_a_terminal(laptop, *words):
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen(
        [LUCY, "chat", *words], env=laptop.settings, process_group=0, **streams
    )
    os.close(theirs)
    screen = Screen(ours)

    def after(shown, typed=b""):
        eventually(lambda: screen.shows(shown))
        os.write(ours, typed)

    try:
        yield process, after
    finally:
        process.kill()
        process.wait()
        os.close(ours)


def test_a_card_shows_long_arguments_exactly_and_its_deadline():
    body = "*a* <b> &amp; :smile: `c`  " * 200
    request = Words(team="T", channel="D", ts="1", thread_ts="1", user="U", text="", received=0)
    card = cards.Card(request, "card", [Proposal("send it", {"body": body})], 1_800_000_420)

    shown = render(card_text({"blocks": card.for_the_asker("", "Approve")}), lambda _: "Ann").plain

    assert body in shown.replace("\u200b", "")
    assert f"{datetime.fromtimestamp(1_800_000_420, UTC).astimezone():%d %b %H:%M}" in shown


def test_a_piped_approve_runs_the_call_and_only_the_reply_is_output(laptop):
    done = piped(laptop, "/approve\n", "delete OPS-7")

    assert (done.returncode, laptop.tracker.ran) == (0, [("delete_ticket", "OPS-7")])
    assert done.stdout.startswith("It is gone.")
    assert "Key: OPS-7" in done.stderr


def test_nothing_runs_after_an_early_approve_a_cancel_another_line_or_the_end(laptop):
    laptop.model.script = lambda _: calls(delete())

    done = piped(laptop, "/approve\ndelete OPS-7\n/cancel\ndelete it after all\ndelete it now\n")

    assert (done.returncode, laptop.tracker.ran) == (1, [])
    assert (done.stderr.count("Lucy needs approval"), done.stderr.count(NOT_RUN)) == (3, 2)


def test_an_apology_is_printed_and_is_not_a_success(laptop):
    laptop.model.script = lambda _: Fault(401)
    done = piped(laptop, "", "what is DNS?")
    assert (done.returncode, bool(done.stdout), done.stderr) == (1, True, "")


def test_a_question_at_a_terminal_asks_and_ctrl_c_stops_before_leaving(laptop):
    may_finish = threading.Event()
    laptop.tracker.answer = lambda *_: may_finish.wait(PATIENCE)
    laptop.model.script = in_turn(calls(delete()), "It is gone.")
    with at_a_terminal(laptop, "delete OPS-7") as (process, after):
        after("Approve? [y/N]", b"y\n")
        after("Deleting a ticket in Tracker…")
        os.killpg(process.pid, signal.SIGINT)
        after("Waiting for her to stop")
        may_finish.set()
        after("Deleted a ticket")
        assert (process.wait(PATIENCE), len(laptop.model.asked)) == (130, 1)


def test_at_the_prompt_one_approves_sees_progress_and_stops(laptop):
    may_finish = threading.Event()
    laptop.tracker.answer = lambda *_: may_finish.wait(PATIENCE)
    laptop.model.script = in_turn(calls(delete(), create()), "All done.")
    with at_a_terminal(laptop) as (process, after):
        after(">", b"replace OPS-7\r")
        after("Type /approve", b"/approve\r")
        after("in Tracker…", b"\x03")
        # The next line is read only once the stop has reached her.
        after("Stopping.", b"/cancel\r")
        after("Nothing is waiting for approval.")
        may_finish.set()
        after("Deleted a ticket", b"\x04")
        assert (process.wait(PATIENCE), laptop.tracker.ran) == (0, [("delete_ticket", "OPS-7")])
