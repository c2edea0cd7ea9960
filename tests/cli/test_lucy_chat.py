"""`lucy chat` as a process: for scripts, at a terminal, and with the embedded model."""

import os
import pty
import subprocess
import termios
import threading
import time
from importlib.util import find_spec

import pytest
from chatting import chat

from lucy.local.model import NOTICE
from world.laptop import LUCY, PATIENCE, Screen, TextModel, environment, eventually


@pytest.fixture
def model():
    with TextModel() as model:
        yield model


@pytest.mark.demo
@pytest.mark.skipif(not find_spec("xllamacpp"), reason="needs the demo model's engine")
@pytest.mark.parametrize("api", ["chat", "responses"])
def test_the_demo_model_sets_a_reminder_through_the_whole_stack(tmp_path, api):
    done = chat(tmp_path, "remind me in 1 minute to stretch", LUCY_MODEL_API=api)

    assert done.returncode == 0, done.stderr
    assert "Set a reminder (once, next on" in done.stdout
    assert NOTICE in done.stderr.splitlines()
    assert '"fault":"rejected"' not in (tmp_path / "chat.log").read_text()


def test_one_question_prints_every_part_of_the_answer_and_nothing_else(tmp_path, model):
    paragraphs = [f"Step {number} takes a < b & more care." for number in range(300)]
    model.script = lambda _: "\n\n".join(paragraphs)

    done = chat(tmp_path, "list the steps", SLACK_BOT_TOKEN="xoxb-unused", **model.settings)

    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == "\n\n".join(paragraphs) + "\n"


def test_piped_lines_continue_one_thread_until_a_new_one_is_asked_for(tmp_path, model):
    model.script = lambda _: f"Answer {len(model.requests)}."
    typed = "hello\nis <b> a tag?\n\nand why is that?\n/new\nwhat else is there?\n"

    done = chat(tmp_path, typed=typed, **model.settings)

    assert done.stdout.strip().split("\n\n")[1:] == ["Answer 1.", "Answer 2.", "Answer 3."]
    assert model.requests[0][-1]["content"].endswith("is <b> a tag?")
    remembered = [
        [message["content"] for message in request if message["role"] == "assistant"]
        for request in model.requests
    ]
    assert remembered == [[], ["Answer 1."], []]


def test_an_empty_question_is_refused(tmp_path):
    done = chat(tmp_path, "  ")
    assert (done.returncode, done.stdout, done.stderr) == (2, "", "The question is empty.\n")


def test_at_a_terminal_she_is_seen_working_then_answering(tmp_path, model):
    may_answer = threading.Event()
    model.script = lambda _: may_answer.wait(PATIENCE) and "Ship on **Friday**."
    ours, theirs = pty.openpty()
    settings = model.settings | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen([LUCY, "chat"], env=environment(tmp_path, **settings), **streams)
    os.close(theirs)
    screen = Screen(ours)
    try:
        eventually(lambda: screen.shows(">"))
        os.write(ours, b"when do we ship?\r")
        eventually(lambda: screen.shows("Lucy is working"))
        may_answer.set()
        # In line mode, even for the moment that she prints, Ctrl-D would be lost.
        give_up = time.monotonic() + PATIENCE
        while not screen.shows("Ship on Friday."):
            assert not termios.tcgetattr(ours)[3] & termios.ICANON
            assert time.monotonic() < give_up
        os.write(ours, b"\x04")
        assert process.wait(PATIENCE) == 0
    finally:
        process.kill()
        process.wait()
        os.close(ours)
