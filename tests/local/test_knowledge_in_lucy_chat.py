"""Documents on a laptop: the real commands, and the search function in a process of its own."""

import subprocess

import pytest
from dev_stack import model_settings, running, slack_settings

from lucy.local.slack import SlackServer, Workspace
from world.laptop import LUCY, PATIENCE, environment, eventually
from world.library import write_pages
from world.model import ScriptedModel, use
from world.wire import Wire

pytestmark = pytest.mark.long


@pytest.fixture
def model():
    with ScriptedModel(Wire()) as model:
        model.script = use("search_knowledge", {"query": "maternity pto"}, "Sixteen weeks.")
        yield model


@pytest.fixture
def run(tmp_path, toy_model):
    folder = write_pages(tmp_path / "handbook", {"leave.md": "Parental leave is sixteen weeks."})

    def run(*words, **settings):
        options = {"capture_output": True, "text": True, "timeout": PATIENCE, "input": ""}
        done = subprocess.run([LUCY, *words], env=environment(tmp_path, **settings), **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def sync(**settings):
        run("knowledge", "start", "--model", toy_model, **settings)
        run("knowledge", "sync", folder, **settings)

    run.sync = sync
    return run


def test_what_was_synced_while_she_was_off_is_there_for_lucy_chat(run, model):
    run.sync()
    assert "Sixteen weeks." in run("chat", "how long is baby leave?", **model_settings(model))
    assert "Parental leave is sixteen weeks." in model.asked[-1].results[-1]


def test_a_sync_reaches_a_running_stack_at_once(tmp_path, run, model):
    workspace = Workspace()
    with SlackServer(workspace) as slack:
        settings = model_settings(model) | slack_settings(slack, workspace)
        with running(tmp_path, **settings) as dev:
            run.sync()
            message = dev.ask(workspace, "how long is baby leave?")
            eventually(lambda: "Sixteen weeks." in str(workspace.replies(message)))
    assert "search_knowledge" in model.asked[0].tools
    assert "Parental leave is sixteen weeks." in model.asked[-1].results[-1]
