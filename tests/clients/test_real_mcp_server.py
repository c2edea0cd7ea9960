"""The loop against MCP's reference server, written in TypeScript. Run by `make check-mcp`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from world.model import calls, in_turn, use

pytestmark = pytest.mark.peer

SERVER = "node_modules/@modelcontextprotocol/server-everything/dist/index.js"
SLOW = "trigger-long-running-operation"
# The server has no host option, and would listen on every interface.
ON_LOOPBACK = """
const { Server } = require("node:net");
const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => {
    const { address, port } = this.address();
    require("node:fs").writeSync(Number(process.env.ADDRESS_FD), `${address}:${port}\\n`);
  });
};
"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    preload = tmp_path_factory.mktemp("peer") / "loopback.cjs"
    preload.write_text(ON_LOOPBACK)
    program = Path(os.environ["MCP_PEER"]) / SERVER
    ours, theirs = os.pipe()
    server = subprocess.Popen(
        [shutil.which("node"), "--require", preload, program, "streamableHttp"],
        # One of its tools returns its whole environment.
        env={"PATH": os.environ["PATH"], "ADDRESS_FD": str(theirs)},
        pass_fds=[theirs],
    )
    os.close(theirs)
    try:
        with os.fdopen(ours) as pipe:
            address = pipe.readline().strip()
        assert address.startswith("127.0.0.1:")
        yield f"http://{address}/mcp"
    finally:
        server.kill()
        server.wait()


@pytest.fixture
def connect(office, url):
    def connect(**entry):
        servers = {"mcpServers": {"peer": {"url": url, **entry}}}
        office.configure(LUCY_MCP_CONFIG=json.dumps(servers))

    connect()
    return connect


@pytest.fixture
def result_of(office, connect):
    """What the model is shown for a call that needs no approval."""

    def result_of(name, **arguments):
        office.model.script = use(f"peer__{name}", arguments)
        assert office.replies(office.ask()) == ["Done."]
        [result] = office.model.asked[-1].results
        return result

    return result_of


def test_its_tools_are_offered_with_their_schemas(office, connect):
    office.ask()
    offered = {t["function"]["name"]: t["function"] for t in office.model.asked[0].body["tools"]}
    assert {"peer__echo", "peer__get-tiny-image", f"peer__{SLOW}"} <= set(offered)
    assert offered["peer__get-sum"]["parameters"]["required"] == ["a", "b"]


def test_reads_run_unasked_side_by_side(office, connect):
    wanted = ("peer__echo", {"message": "grüß 🙂"}), ("peer__get-sum", {"a": 2, "b": 3})
    office.model.script = in_turn(calls(*wanted), "Done.")
    assert office.replies(office.ask()) == ["Done."]
    assert office.model.asked[-1].results == ["Echo: grüß 🙂", "The sum of 2 and 3 is 5."]


def test_a_trigger_waits_for_approval_although_it_is_marked_read_only(office, connect):
    office.model.script = use(f"peer__{SLOW}", {"duration": 0.1, "steps": 1})
    root = office.ask()
    assert len(office.model.asked) == 1

    office.click(office.card(root), "Approve")
    office.work()

    [result] = office.model.asked[-1].results
    assert result.startswith("Long running operation completed. Duration: 0.1 seconds")
    assert f"approved by {office.ann.mention}" in office.replies(root)[-1]


def test_arguments_that_break_the_schema_come_back_as_a_result(result_of):
    assert "Invalid arguments. $.a" in result_of("get-sum", a="two", b=3)


def test_arguments_that_only_the_server_can_judge_come_back_as_its_error(result_of):
    result = result_of("get-resource-reference", resourceId=-1)
    assert result.startswith("Failed: Invalid resourceId: -1")


def test_a_structured_result_is_shown_once_as_json(result_of):
    weather = json.loads(result_of("get-structured-content", location="New York"))
    assert weather == {"temperature": 33, "conditions": "Cloudy", "humidity": 82}


def test_an_image_is_named_and_its_bytes_stay_out(result_of):
    assert result_of("get-tiny-image").splitlines() == [
        "Here's the image you requested:",
        "[image content, which cannot be shown]",
        "The image above is the MCP logo.",
    ]


def test_a_text_resource_is_read(result_of):
    assert "This is a plaintext resource" in result_of("get-resource-reference")


def test_a_binary_resource_is_named(result_of):
    result = result_of("get-resource-reference", resourceType="Blob")
    assert "[resource content, which cannot be shown]" in result


def test_resource_links_keep_their_addresses(result_of):
    result = result_of("get-resource-links", count=2)
    assert "Text Resource 2: demo://resource/dynamic/text/2" in result


def test_a_read_past_its_time_limit_fails_and_the_server_still_serves(connect, result_of):
    connect(timeout=4, risk={SLOW: "read"})
    assert result_of(SLOW, duration=3600, steps=1) == "Failed: No answer within 4 seconds."
    assert result_of("echo", message="still here") == "Echo: still here"


def test_a_write_past_its_time_limit_has_an_unknown_outcome(office, connect):
    connect(timeout=4, risk={SLOW: "write"})
    office.model.script = use(f"peer__{SLOW}", {"duration": 3600, "steps": 1})
    [reply] = office.replies(office.ask())
    assert "Outcome unknown" in reply


def test_a_tool_that_runs_only_as_an_mcp_task_is_told_as_a_failure(office, connect):
    office.model.script = use("peer__simulate-research-query", {"topic": "tides"})
    [reply] = office.replies(office.ask())
    assert "Failed to run “simulate-research-query”" in reply
    assert "tides" in reply
    assert "task" in office.model.asked[-1].results[0]
