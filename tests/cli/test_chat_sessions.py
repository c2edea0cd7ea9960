"""`lucy chat` across runs: resuming, being killed, running twice at once, and its events."""

import json
import subprocess
import threading
from argparse import Namespace

import pytest

from lucy.cli.admin import target
from lucy.cli.chat import UNSAVED
from lucy.local import home
from lucy.store.changes import Key
from lucy.store.schedules import Alarm
from world.laptop import LUCY, PATIENCE, TextModel, environment, eventually

LOCAL = Namespace(stack=None, region=None)


@pytest.fixture
def model():
    with TextModel() as model:
        yield model


def lucy(model, *words):
    env = environment(home.data_directory(), **model.settings)
    return subprocess.run(
        [LUCY, *words], env=env, input="", capture_output=True, text=True, timeout=PATIENCE
    )


def test_a_conversation_is_listed_and_resumed_with_its_history(model):
    model.script = lambda _: "On **Friday** & not before."
    first = lucy(model, "chat", "--jsonl", "when do we ship?")
    events = list(map(json.loads, first.stdout.splitlines()))
    session = events[0]["session"]
    assert events == [
        {"type": "message", "session": session, "text": "when do we ship?"},
        {"type": "reply", "session": session, "text": "On Friday & not before."},
        {"type": "turn_end", "session": session, "outcome": "answered"},
    ]
    _, row = lucy(model, "sessions").stdout.splitlines()
    assert row.startswith(session)
    assert row.endswith("when do we ship?")
    with target.stack(LOCAL) as stack:
        stack.scheduler.arm(Alarm("U1", "overdue", 1_700_000_000))

    model.script = lambda _: "The tests."
    second = lucy(model, "chat", "--resume", session, "what is holding it up?")

    assert (second.returncode, second.stdout) == (0, "The tests.\n")
    assert "when do we ship?" in second.stderr
    assert any("Friday" in str(each["content"]) for each in model.requests[-1][1:])
    with target.stack(LOCAL) as stack:
        assert stack.scheduler.client().list_schedules(GroupName="lucy")["Schedules"] == []
    saved = b"".join(path.read_bytes() for path in home.data_directory().glob("state*"))
    assert model.settings["OPENAI_API_KEY"].encode() not in saved
    assert b"xoxb-" not in saved


def test_a_second_chat_goes_unsaved_and_a_killed_one_loses_nothing(model):
    is_over = threading.Event()
    model.script = lambda _: is_over.wait(PATIENCE) and "Too late."
    env = environment(home.data_directory(), **model.settings)
    with subprocess.Popen([LUCY, "chat", "when do we ship?"], env=env) as first:
        try:
            eventually(lambda: model.requests)
            model.script = lambda _: "Noted."
            second = lucy(model, "chat", "what else is there?")
            refused = lucy(model, "dev", "--port", "0")
            with target.table(LOCAL) as table:
                table.put(Key("written", "meanwhile"), {})
        finally:
            first.kill()
            first.wait()
            is_over.set()
    assert (second.stdout, second.stderr) == ("Noted.\n", f"{UNSAVED}\n")
    assert refused.returncode == 1
    assert "Another Lucy is using" in refused.stderr
    with target.table(LOCAL) as table:
        assert table.get(Key("written", "meanwhile"))

    model.script = lambda _: "Friday."
    third = lucy(model, "chat", "--resume")

    assert (third.returncode, third.stdout) == (0, "")
    assert "Friday." in third.stderr
    [listed] = map(json.loads, lucy(model, "sessions", "--jsonl").stdout.splitlines())
    assert (listed["title"], listed["messages"]) == ("when do we ship?", 2)


def test_an_unknown_conversation_is_an_error_event(model):
    done = lucy(model, "chat", "--jsonl", "--resume", "nope")

    assert done.returncode == 2
    assert json.loads(done.stdout) == {"type": "error", "text": done.stderr.strip()}
    assert "no conversation 'nope'" in done.stderr
