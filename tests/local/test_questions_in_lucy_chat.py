"""A server's form and a Connect link in `lucy chat`."""

import json
import subprocess
from contextlib import closing, contextmanager

import pytest
from dev_stack import model_settings

from lucy.cli.terminal.script import NOT_WAITED_FOR
from world.laptop import LUCY, PATIENCE, environment
from world.model import ScriptedModel, calls
from world.notes import Notes
from world.wire import Wire

BOOK = "Book a room for Monday in the notes app"


def book(asked):
    if asked.messages[-1]["role"] != "tool":
        return calls(("notes__book_room", {"day": "Monday"}))
    return next(each for each in asked.messages[-1]["content"].splitlines() if "ooked" in each)


@contextmanager
def chatting(folder, *lines, has_oauth=False):
    with ScriptedModel(Wire()) as model, closing(Notes(has_oauth)) as notes:
        model.script = book
        servers = {"notes": {"url": notes.url, "oauth": has_oauth, "risk": {"book_room": "write"}}}
        settings = environment(
            folder,
            **model_settings(model),
            LUCY_MCP_CONFIG=json.dumps({"mcpServers": servers}),
        )
        options = {"capture_output": True, "text": True, "timeout": PATIENCE}
        yield subprocess.run([LUCY, "chat"], env=settings, input="\n".join(lines), **options), notes


def test_a_form_is_shown_and_stays_open_until_it_is_answered_rightly(tmp_path):
    tries = "/answer floor=2", "/answer room=oak seats=40", "/answer room=elm projector=yes"
    with chatting(tmp_path, BOOK, *tries) as (chat, _):
        for words in ("Which room?", "Room: one of Oak, Elm", "Seats: now 4", "'floor=2' is not"):
            assert words in chat.stderr
        assert "haven't sent that" in chat.stderr
        assert '{"projector": true, "room": "Elm", "seats": 4}' in chat.stdout


@pytest.mark.parametrize("lines", [[], ["/cancel"], ["/approve"]])
def test_a_form_that_gets_anything_but_an_answer_is_declined(tmp_path, lines):
    with chatting(tmp_path, BOOK, *lines) as (chat, notes):
        assert (chat.stdout.splitlines()[0].rpartition("said: ")[2], notes.ran) == (
            "Not booked.",
            [],
        )


def test_a_script_does_not_wait_for_an_account_to_be_connected(tmp_path):
    with chatting(tmp_path, BOOK, has_oauth=True) as (chat, _):
        assert "/accounts/connect/" in chat.stderr
        assert (chat.returncode, NOT_WAITED_FOR in chat.stderr) == (1, True)
