"""The sandbox function's code under real bubblewrap, and its place in the template."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from moto import mock_aws
from werkzeug.wrappers import Response

from lucy.clients import sandbox
from lucy.local import bubblewrap, endpoint, resources, sandbox_app, template
from lucy.local.serving import LoopbackServer, json_response


@pytest.fixture
def run(needs_bubblewrap):
    """Runs a command. What it gave back is in `files`, by name."""
    stored = {}

    def bucket(request):
        if request.method == "PUT":
            stored[request.path] = request.get_data()
        return Response(stored.get(request.path), 200 if request.path in stored else 404)

    def run(command, seconds=60, **files):
        stored.update({f"/{name}": content for name, content in files.items() if content})
        event = {
            "command": command,
            "files": {name: f"{server.url}/{name}?signed" for name in files},
            "links": [f"{server.url}/{number}?signed" for number in range(21)],
            "seconds": seconds,
        }
        ran = bubblewrap.invoke(json.dumps(event).encode()).json
        made = {name: stored[f"/{number}"] for number, name in enumerate(ran.get("files", ()))}
        return ran | {"files": made} if "files" in ran else ran

    with LoopbackServer(bucket) as server:
        yield run


def test_its_one_open_port_serves_only_the_links_that_it_was_given(run):
    get = f"import urllib.request as u; u.urlopen('http://127.0.0.1:{endpoint.PORT}/other?signed')"

    assert "HTTP Error 403" in run(f'python3 -c "{get}"', own=b"1")["output"]


def test_a_file_that_cannot_be_fetched_is_a_fault_and_the_command_does_not_run(run):
    assert run("echo ran", gone=None) == {"fault": "HTTP 404"}


def test_it_cannot_reach_a_server_on_this_machine(run):
    heard = []
    with LoopbackServer(lambda request: heard.append(request) or json_response({})) as server:
        ran = run(f"python3 -c 'import urllib.request as u; u.urlopen(\"{server.url}\")'")

    assert "Connection refused" in ran["output"]
    assert heard == []


def test_it_sees_no_home_no_project_and_no_variable_of_ours(run, tmp_path, monkeypatch):
    monkeypatch.setenv("A_SECRET", "hunter2")
    places = f"'{Path.home()}' '{__file__}' '{tmp_path}'"

    ran = run(f'for each in {places}; do test -e "$each" && echo seen; done; env')

    assert "PATH=" in ran["output"]
    assert not any(word in ran["output"] for word in ("seen", "hunter2", "AWS_"))


def test_it_has_the_programs_that_lambda_has_and_no_others(run):
    ran = run("ls /bin/; /usr/bin/find; xargs; tar; awk 'BEGIN { print 6 * 7 }'")

    *listed, find, xargs, tar, answer = ran["output"].splitlines()
    assert (sorted(listed), answer) == (sorted(sandbox.PROGRAMS), "42")
    assert all("not found" in line or "No such file" in line for line in (find, xargs, tar))


def test_sh_is_bash_as_on_lambda(run):
    assert run("sh -c '[[ 1 ]] && echo yes'")["output"] == "yes\n"


HOLD = "python3 -c 'import time; held = b\"x\" * ({} << 20); time.sleep({})'".format


@pytest.mark.parametrize(
    "command",
    [
        HOLD(300, 50),
        f"for n in 1 2 3 4; do {HOLD(70, 50)} & done; wait",
        "head -c 300M /dev/zero >$TMPDIR/large; sleep 50",
    ],
    ids=["one process", "several", "a file"],
)
def test_past_its_memory_the_whole_sandbox_ends_as_on_lambda(run, monkeypatch, command):
    monkeypatch.setattr(bubblewrap, "MEMORY_BYTES", 200 * 2**20)

    assert run(command) == {"errorType": "Runtime.ExitError"}


def test_within_its_memory_it_is_left_alone(run, monkeypatch):
    monkeypatch.setattr(bubblewrap, "MEMORY_BYTES", 200 * 2**20)

    assert run(HOLD(70, 0.3))["status"] == 0
    assert "Read-only" in run("echo >/dev/shm/uncounted")["output"]


def test_only_new_or_changed_plain_files_come_back(run):
    ran = run(
        "echo 4 >work/kept; echo 2 >>changed; echo 3 >new; "
        "ln -s same link; mkfifo pipe; mkdir sub; touch empty",
        same=b"0",
        changed=b"1",
    )

    assert ran["files"] == {"changed": b"12\n", "new": b"3\n", "work/kept": b"4\n"}
    assert ran["left"] == ["empty", "link", "pipe", "sub"]


def test_a_link_in_place_of_the_folder_is_not_followed(run):
    ran = run("echo 1 >own; cd ..; mkdir other; echo 2 >other/x; mv files old; ln -s other files")

    assert list(ran["files"]) == ["own"]


def test_output_and_files_past_their_limits_are_left_behind(run):
    many = "for n in {10..20}; do echo >b$n; done"
    ran = run(f"truncate -s {sandbox.FILE_BYTES + 1} a; {many}; head -c 900000 /dev/zero")

    assert (len(ran["files"]), ran["left"]) == (11, ["a", "b20"])
    assert ran["files"]["work/output.txt"] == bytes(900_000)
    assert (len(ran["output"]), ran["size"]) == (48 * 1024, 900_000)


@pytest.mark.skipif(sys.platform != "linux", reason="It runs on Linux only.")
@pytest.mark.parametrize(("ending", "seconds", "status"), [("wait", 2, None), ("exit 3", 60, 3)])
def test_the_whole_process_group_is_killed(ending, seconds, status):
    """Without bubblewrap, as on Lambda, since that would kill them all in any case."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        connect = f"exec 3<>/dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        event = {"command": f"{connect}; sleep 90 & {ending}", "seconds": seconds}

        assert sandbox_app.handler(event | {"files": {}, "links": []}, None)["status"] == status

        with server.accept()[0] as held_by_the_child:
            held_by_the_child.settimeout(60)
            assert held_by_the_child.recv(1) == b""


def test_without_bubblewrap_there_is_no_sandbox(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))

    assert not bubblewrap.works.__wrapped__()


def test_the_function_needs_no_library_and_keeps_the_limits_that_the_agent_states():
    folder = Path(__file__).parents[2] / "functions/sandbox"
    subprocess.run([sys.executable, "-S", "-B", "-c", "import app"], cwd=folder, check=True)
    timeout = template.read()["Resources"]["SandboxFunction"]["Properties"]["Timeout"]

    assert sandbox_app.MOST_SECONDS == sandbox.COMMAND_SECONDS < timeout < sandbox.ANSWER_SECONDS
    assert sandbox_app.OUTPUT_BYTES == sandbox.OUTPUT_BYTES
    assert sandbox_app.FILE_BYTES == sandbox.FILE_BYTES
    assert sandbox_app.MOST_FILES == sandbox.MOST_FILES_BACK


def test_its_network_leads_only_to_the_bucket_and_one_parameter_leaves_it_all_out(aws):
    declared = template.read()["Resources"]
    network = {each["Type"] for each in declared.values() if "::EC2::" in each["Type"]}
    own = [each for name, each in declared.items() if name.startswith("Sandbox")]
    with mock_aws():
        functions = resources.create(aws, {}, Sandbox="false")

    assert {each.removeprefix("AWS::EC2::") for each in network} == {
        *("VPC", "Subnet", "SecurityGroup"),
        *("RouteTable", "SubnetRouteTableAssociation", "VPCEndpoint"),
    }
    [statement] = declared["SandboxEndpoint"]["Properties"]["PolicyDocument"]["Statement"]
    assert statement["Resource"] == {"Sub": "${WorkspaceBucket.Arn}/*"}
    assert declared["SandboxVpc"]["Properties"]["EnableDnsSupport"] is False
    assert {each["Condition"] for each in own} == {"HasSandbox"}
    for name in ("agent", "triage"):
        assert functions[name].environment["LUCY_SANDBOX_FUNCTION"] == ""
