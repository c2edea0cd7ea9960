import json
import re
from types import SimpleNamespace

import pytest

from lucy.cli.deploying import checks
from lucy.store import dead_letters
from world.model import UTILITY, Fault, calls
from world.tracker import KEY

LISTS = calls(("list_todos", {}))


@pytest.fixture
def deployed(operator):
    operator.store(**operator.values, LUCY_MODEL_UTILITY=UTILITY)
    operator.deploy()
    return operator


def failures(operator):
    """The finding and remedy of each check that fails, by its subject."""
    ran = operator.run("doctor")
    found = dict(re.findall(r"^FAIL  (.+?): (.*\n {6}.+)", ran.out, re.MULTILINE))
    assert ran.status == (1 if found else 0)
    return found


def connect(operator, **server):
    entry = {"headers": {"Authorization": "Bearer ${TRACKER_KEY}"}, **server}
    operator.secrets["TRACKER_KEY"] = KEY
    operator.store(LUCY_MCP_CONFIG=json.dumps({"mcpServers": {"tracker": entry}}), TRACKER_KEY=KEY)


def test_a_sound_deployment_passes_with_a_tool_loop_on_each_model(deployed, office, tracker):
    connect(deployed, url=tracker.url)

    ran = deployed.run("doctor")

    assert ran.status == 0
    assert re.findall(r"^ok    (.+?):", ran.out, re.MULTILINE) == [
        *("AWS", "Stack lucy", "Settings", "Slack", "Model test/main", "Model test/utility"),
        *("MCP server tracker", "Skills", "Request URL", "Dead-letter queue", "Kept dead letters"),
    ]
    assert (len(office.model.asked), len(office.model.asked_utility)) == (2, 2)
    first, second = office.model.asked
    office.ask("what is on my list?")
    real = office.model.asked[2]
    assert (first.messages[0], first.body["tools"]) == (real.messages[0], real.body["tools"])
    assert second.results
    assert office.model.provider.blocks(second)


@pytest.mark.parametrize(
    ("script", "said"),
    [
        (lambda asked: Fault(400, "bad grammar") if asked.tools else "OK.", "bad grammar"),
        (lambda asked: Fault(400, "no role tool") if asked.results else LISTS, "no role tool"),
        (lambda _: "You have nothing to do.", "it called none"),
    ],
)
def test_a_model_that_can_only_say_ok_fails(deployed, office, script, said):
    office.model.script = script

    assert said in failures(deployed)["Model test/main"]


def test_bedrock_is_tried_and_so_is_the_stacks_permission(operator, office, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", office.model.url)
    slack = {name: value for name, value in operator.values.items() if "SLACK" in name}
    operator.store(**slack, LUCY_MODEL_API="bedrock")
    operator.deploy()
    loop = office.model.script
    office.model.script = lambda asked: (
        Fault(403, "no form") if "opus" in asked.model else loop(asked)
    )

    found = failures(operator)

    assert found.keys() == {"Model global.anthropic.claude-opus-5-6", "Bedrock"}
    assert "Bedrock console" in found["Model global.anthropic.claude-opus-5-6"]


def test_without_credentials_nothing_else_is_tried(deployed, office, monkeypatch):
    monkeypatch.setenv("AWS_PROFILE", "no-such-profile")

    assert "aws configure" in failures(deployed)["AWS"]
    assert office.model.asked == []


def test_an_empty_account_lacks_the_stack_and_the_secrets(operator):
    found = failures(operator)

    assert found.keys() == {"Stack lucy", "Settings"}
    assert "SLACK_SIGNING_SECRET is not set" in found["Settings"]


@pytest.mark.parametrize(
    ("status", "remedy"),
    [
        ("ROLLBACK_COMPLETE", "delete it"),
        ("UPDATE_ROLLBACK_COMPLETE", "again"),
        ("UPDATE_IN_PROGRESS", "finish"),
    ],
)
def test_each_bad_state_of_the_stack_has_its_remedy(status, remedy):
    with pytest.raises(checks.Unwell) as raised:
        checks.stack(checks.Stack(status, {"RequestUrl": "http://127.0.0.1"}))

    assert remedy in raised.value.remedy


@pytest.mark.parametrize(
    ("name", "value", "subject", "said"),
    [
        ("LUCY_LEASE_SECOND", "5", "Settings", "Did you mean LUCY_LEASE_SECONDS?"),
        ("SLACK_BOT_TOKEN", "xoxb-revoked", "Slack", "--set SLACK_BOT_TOKEN"),
        ("SLACK_TEAM_ID", "T0OTHER", "Slack", "SLACK_TEAM_ID is T0OTHER"),
        ("SLACK_SIGNING_SECRET", "not-read-yet", "Request URL", "five minutes"),
    ],
)
def test_a_wrong_setting_fails_only_its_own_check(deployed, name, value, subject, said):
    deployed.store(**{name: value})

    found = failures(deployed)

    assert found.keys() == {subject}
    assert said in found[subject]


def test_missing_scopes_are_named(deployed):
    deployed.slack.scopes.remove("files:write")

    assert "lacks files:write." in failures(deployed)["Slack"]


def test_slack_and_the_gateway_being_down_are_both_reported(deployed):
    deployed.slack.close()
    deployed.gateway.close()

    assert failures(deployed).keys() == {"Slack", "Request URL"}


@pytest.mark.parametrize(
    ("status", "remedy"), [(402, "Add credit"), (404, "Check the id"), (503, "try again")]
)
def test_a_failing_model_is_not_hidden_by_its_fallback(deployed, office, status, remedy):
    deployed.store(LUCY_MODEL_FALLBACK=UTILITY)
    office.model.script = lambda _: Fault(status, deployed.secrets["OPENAI_API_KEY"])

    found = failures(deployed)

    assert found.keys() == {"Model test/main"}
    assert remedy in found["Model test/main"]


def test_a_server_that_lists_nothing_is_reported_without_its_key(deployed, tracker):
    connect(deployed, url=f"{tracker.url}/wrong?key=${{TRACKER_KEY}}")

    assert "--mcp-config" in failures(deployed)["MCP server tracker"]


def test_a_risk_for_a_misspelt_tool_is_reported(deployed, tracker):
    connect(deployed, url=tracker.url, risk={"serch_tickets": "read"})

    assert "serch_tickets" in failures(deployed)["MCP server tracker"]


def test_a_faulty_skill_is_named(deployed, tmp_path, monkeypatch):
    (tmp_path / "prompts/skills/refunds").mkdir(parents=True)
    monkeypatch.setattr(checks, "files", lambda _: tmp_path)

    assert "skills/refunds/SKILL.md is missing" in failures(deployed)["Skills"]


def test_dead_letters_are_counted_in_the_queue_and_the_table(deployed, office, aws):
    url = deployed.dead_letters["QueueUrl"]
    aws.client("sqs").send_message(
        QueueUrl=url, MessageBody="{}", MessageGroupId="a", MessageDeduplicationId="a"
    )
    for ts, seconds in (("1.1", 3_600), ("1.2", -3_600)):
        key = dead_letters.key_of(SimpleNamespace(team="T1", channel="C1", ts=ts))
        office.table.put(key, {"message": "{}", "expires": office.table.after(seconds)})

    found = failures(deployed)

    assert "Waiting: 1." in found["Dead-letter queue"]
    assert re.search(r"on: 1\.\n.*lucy redrive --stack lucy", found["Kept dead letters"])
