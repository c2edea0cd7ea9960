"""The doctor's message, through the real triage and agent, with each step broken in turn."""

import pytest

from lucy.flows import checkup
from lucy.local.serving import json_response
from lucy.slack import events
from lucy.store import spend
from lucy.store.queue import Wait
from operating import failures
from world.model import Fault
from world.wire import aws_outage


def test_it_reaches_the_model_and_the_sandbox_and_posts_nothing(deployed, office, sandbox):
    ran = deployed.run("doctor")

    assert ran.status == 0
    assert "ok    Agent to the model: test/main answered" in ran.out
    assert "ok    Agent to the sandbox: It ran a command" in ran.out
    assert not [call for call in office.slack.calls if call.method.startswith("chat.")]
    day = spend.read(office.table, spend.DAILY.key("workspace", spend.today(office.table)))
    assert day.dollars or day.tokens


@pytest.mark.parametrize(
    ("call", "said"), [("PutItem", "write to the table"), ("SendMessage", "send to the queue")]
)
def test_a_failure_in_triage_is_named(deployed, office, call, said):
    office.wire.before(call, aws_outage)

    [(subject, text)] = failures(deployed).items()

    assert (subject, said in text, "aws logs tail lucy-TriageLogs" in text) == (
        "Triage",
        True,
        True,
    )


def test_a_stack_that_does_not_know_the_message_is_told_to_be_updated(deployed, monkeypatch):
    parse = events.parse
    monkeypatch.setattr(
        events, "parse", lambda e, now: None if e["type"] == "lucy_checkup" else parse(e, now)
    )

    assert "older than this one" in failures(deployed)["Triage"]


def test_a_queue_that_nothing_reads_is_named(deployed):
    deployed.agent = lambda: False

    assert failures(deployed).keys() == {"Queue"}


def test_an_agent_that_dies_as_it_starts_is_named(deployed, office, aws):
    sqs = aws.client("sqs")
    deployed.agent = lambda: sqs.receive_message(QueueUrl=office.queue.url).get("Messages")

    [(subject, text)] = failures(deployed).items()

    assert (subject, "tail lucy-AgentLogs --region us-east-1" in text) == ("Agent", True)


def test_an_agent_that_dies_on_the_way_is_named_at_that_step(deployed, office):
    office.wire.before("auth.test", office.wire.kill)

    assert "stopped before it had a result" in failures(deployed)["Agent to Slack"]


def test_what_works_from_the_laptop_and_not_from_the_agent_fails(deployed, office):
    loop, key = office.model.script, deployed.secrets["OPENAI_API_KEY"]
    office.model.script = lambda asked: loop(asked) if asked.tools else Fault(403, f"no {key} here")
    office.refusals["auth.test"] = [{"error": "accesslimited"}]

    found = failures(deployed)

    assert found.keys() == {"Agent to Slack", "Agent to the model"}
    assert "accesslimited" in found["Agent to Slack"]
    assert found["Agent to the model"].startswith("test/main: ")


def test_the_workspaces_cap_holds_for_it_too(deployed, office):
    office.configure(LUCY_BUDGET_WORKSPACE_DAILY_USD="0.000001")

    assert "spending limit" in failures(deployed)["Agent to the model"]
    assert all(asked.tools for asked in office.model.asked)


def test_a_sandbox_that_lambda_cannot_start_is_named_with_its_code(deployed, sandbox):
    refusal = json_response({"__type": "EC2AccessDeniedException"}, 502)
    sandbox.functions["sandbox"] = lambda _: refusal

    [(subject, text)] = failures(deployed).items()

    assert (subject, "EC2AccessDeniedException" in text) == ("Agent to the sandbox", True)


def test_a_program_that_the_sandbox_lacks_is_named(deployed, sandbox, monkeypatch):
    monkeypatch.setattr(checkup, "PROGRAMS", ["sed", "xargs"])

    assert "Unlike the local one, it lacks xargs.\n" in deployed.run("doctor").out


def test_a_sandbox_that_cannot_reach_the_bucket_fails(deployed, sandbox):
    sandbox.functions["sandbox"] = lambda _: json_response({"fault": "TimeoutError"})

    assert "reach the workspace (TimeoutError)" in failures(deployed)["Agent to the sandbox"]


def test_a_sandbox_that_cannot_run_python_fails(deployed, sandbox):
    answer = {"status": 127, "output": "python3: not found", "size": 18, "files": [], "left": []}
    sandbox.functions["sandbox"] = lambda _: json_response(answer)

    assert "python3: not found" in failures(deployed)["Agent to the sandbox"]


def test_a_replayed_or_unsigned_request_spends_nothing(office):
    payload = {"type": "lucy_checkup", "name": "a1"}
    for _ in range(2):
        assert office.deliver(payload) == 200
        office.queue.put_off({"checkup": "a1"}, "again", Wait(office.clock.now()))
        office.work()
    forged = office.request(payload | {"name": "b2"}) | {"headers": {}}

    assert (office.run_triage(forged)["statusCode"], office.work_once()) == (401, False)
    assert len(office.model.asked) == 1
