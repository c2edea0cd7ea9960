"""`lucy dev` as a process, reached as Slack reaches it."""

import json
import os
import signal
import subprocess
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from dev_stack import fetch, running, slack_settings

from lucy.local.serving import LoopbackServer, json_response
from lucy.local.slack import SlackServer, Workspace
from world.laptop import LUCY, PATIENCE, TextModel, environment, eventually, is_running

needs_proc = pytest.mark.skipif(not Path("/proc/self").exists(), reason="reads /proc")


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """One stack, on a machine whose every AWS and proxy setting leads to a decoy."""
    folder, workspace, strays = tmp_path_factory.mktemp("dev"), Workspace(), []

    def record(request):
        strays.append(request.url)
        return json_response({}, 500)

    with LoopbackServer(record) as decoy, SlackServer(workspace) as slack, TextModel() as model:
        (folder / "aws").write_text(f"[default]\nendpoint_url = {decoy.url}\n")
        settings = model.settings | slack_settings(slack, workspace)
        settings |= {
            "LUCY_LEASE_SECONDS": "2",
            "AWS_PROFILE": "production",
            "AWS_SESSION_TOKEN": "the-users-own-token",
            "AWS_CONFIG_FILE": str(folder / "aws"),
            "AWS_ENDPOINT_URL_DYNAMODB": decoy.url,
            "http_proxy": decoy.url,
            "HTTPS_PROXY": decoy.url,
            "no_proxy": "",
            "NO_PROXY": "",
        }
        with running(folder, **settings) as dev:
            yield SimpleNamespace(dev=dev, workspace=workspace, model=model, strays=strays)


def answers(workspace, message):
    return [reply["text"] for reply in eventually(lambda: workspace.replies(message))]


def worker_environment(stack):
    entries = Path(f"/proc/{stack.dev.agent_pids()[0]}/environ").read_text().split("\0")
    return dict(entry.split("=", 1) for entry in entries if entry)


def test_health_names_four_agents_in_the_stacks_process_group(stack):
    groups = [os.getpgid(pid) for pid in stack.dev.agent_pids()]
    assert groups == [os.getpgid(stack.dev.process.pid)] * 4


def test_a_question_is_answered_without_touching_the_users_aws_or_proxy(stack):
    stack.model.script = lambda _: "It is **Tuesday**."
    message = stack.dev.ask(stack.workspace, "which day is the release?")

    assert answers(stack.workspace, message) == ["It is *Tuesday*."]
    assert stack.strays == []


def test_threads_are_worked_on_side_by_side(stack):
    together = threading.Barrier(3, timeout=PATIENCE)
    stack.model.script = lambda _: f"Number {together.wait()}."
    messages = [stack.dev.ask(stack.workspace, "which number am I given?") for _ in range(3)]

    given = sorted(answers(stack.workspace, message) for message in messages)
    assert given == [["Number 0."], ["Number 1."], ["Number 2."]]


@needs_proc
def test_a_workers_environment_holds_no_secret(stack):
    values = set(worker_environment(stack).values())
    secrets = {stack.workspace.token, stack.workspace.signing_secret, "the-users-own-token"}
    assert values.isdisjoint({*secrets, stack.model.settings["OPENAI_API_KEY"]})


@needs_proc
def test_moto_gives_the_secrets_only_to_this_runs_key(stack):
    worker = worker_environment(stack)

    def read_with(key):
        scope = "20260101/us-east-1/ssm/aws4_request"
        headers = {
            "authorization": f"AWS4-HMAC-SHA256 Credential={key}/{scope}",
            "content-type": "application/x-amz-json-1.1",
            "x-amz-target": "AmazonSSM.GetParametersByPath",
        }
        body = json.dumps({"Path": worker["LUCY_PARAMETER_PATH"], "WithDecryption": True})
        status, content = fetch(worker["AWS_ENDPOINT_URL"], body.encode(), headers)
        return status, stack.workspace.token in content.decode()

    assert read_with(worker["AWS_ACCESS_KEY_ID"]) == (200, True)
    assert read_with("ANOTHERKEY") == (403, False)
    assert fetch(f"{worker['AWS_ENDPOINT_URL']}/moto-api/data.json")[0] == 403


def test_requests_reach_triage_by_the_templates_routes_alone(stack):
    events = f"{stack.dev.url}/slack/events"
    assert fetch(events, b"\xff not signed")[0] == 401
    assert fetch(events)[0] == 404


def test_killed_agents_are_replaced_and_their_work_is_finished(stack):
    is_asked, is_killed = threading.Event(), threading.Event()

    def stall(_):
        is_asked.set()
        is_killed.wait(PATIENCE)
        return "Still here."

    stack.model.script = stall
    message = stack.dev.ask(stack.workspace, "what survives a crash?")
    assert is_asked.wait(PATIENCE)
    killed = stack.dev.agent_pids()
    for pid in killed:
        os.kill(pid, signal.SIGKILL)
    is_killed.set()

    assert answers(stack.workspace, message) == ["Still here."]
    eventually(lambda: len(set(stack.dev.agent_pids()) - set(killed)) == 4)


def test_with_no_token_it_plays_slack_and_a_signal_stops_it_cleanly(tmp_path):
    elsewhere = Workspace()
    secret = {"SLACK_SIGNING_SECRET": elsewhere.signing_secret}
    with TextModel() as model, running(tmp_path, **model.settings, **secret) as dev:
        message = dev.ask(elsewhere, "where do your posts go?")
        eventually(lambda: f"Lucy in {message['channel']}: Noted." in dev.output.read_text())
        agents = dev.agent_pids()
        # The system may hand a signal to any thread. On Linux, this picks one.
        threads = sorted(int(each.name) for each in Path(f"/proc/{dev.process.pid}/task").glob("*"))
        os.kill(next((t for t in threads if t != dev.process.pid), dev.process.pid), signal.SIGTERM)
        dev.process.wait(PATIENCE)

    assert dev.process.returncode == 0
    assert not any(map(is_running, agents))
    assert "Traceback" not in dev.output.read_text()


def refusal(folder, *arguments, **settings):
    done = subprocess.run(
        [LUCY, "dev", *arguments],
        env=environment(folder, **settings),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    [line] = done.stderr.splitlines()
    return done.returncode, line


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"LUCY_LEASE_SECONDS": "soon"}, "LUCY_LEASE_SECONDS"),
        ({"SLACK_BOT_TOKEN": "xoxb-real"}, "SLACK_SIGNING_SECRET"),
        ({"LUCY_MODEL_API": "bedrock"}, "LUCY_MODEL_API"),
        ({"OPENAI_API_KEY": "sk-alone"}, "OPENAI_BASE_URL"),
    ],
)
def test_a_bad_setting_stops_start_up_with_a_line_that_names_it(tmp_path, settings, named):
    status, line = refusal(tmp_path, "--port", "0", **settings)
    assert status == 2
    assert line.startswith(named)


def test_a_port_in_use_gets_one_line(tmp_path):
    with LoopbackServer(json_response) as other:
        port = other.url.rpartition(":")[2]
        status, line = refusal(tmp_path, "--port", port)
    assert status == 1
    assert line.startswith(f"Cannot listen on port {port}")


def test_a_failed_download_gets_one_line(tmp_path):
    caches = {"HF_HUB_CACHE": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    status, line = refusal(tmp_path, "--port", "0", HF_HUB_OFFLINE="1", **caches)
    assert status == 1
    assert line.startswith("Could not download the demo model")


def test_without_the_engine_one_line_says_how_to_name_a_model(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['xllamacpp'] = None")
    status, line = refusal(tmp_path, "--port", "0", PYTHONPATH=str(tmp_path))
    assert status == 1
    assert "no build for this system, so set OPENROUTER_API_KEY" in line
