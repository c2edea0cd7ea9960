import json
import re
from contextlib import suppress
from types import SimpleNamespace

import pytest
from cloud import Refusal

from lucy.cli.deploying import checks, slack_app
from lucy.store import dead_letters
from operating import CONFIG_TOKEN, failures
from world.model import UTILITY, Fault, calls
from world.tracker import KEY

LISTS = calls(("list_todos", {}))


def events_of(app):
    return app["settings"]["event_subscriptions"]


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
        *("MCP server tracker", "Skills", "Limits", "Request URL", "Triage", "Queue", "Agent"),
        *("Agent to Slack", "Agent to the model", "Agent to the sandbox"),
        *("Dead-letter queue", "Kept dead letters"),
    ]
    assert (len(office.model.asked), len(office.model.asked_utility)) == (3, 2)
    first, second, _the_agents = office.model.asked
    office.ask("what is on my list?")
    real = office.model.asked[3]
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


def test_each_bad_state_of_the_stack_has_its_cause_and_remedy(operator, office):
    def deploy(**how):
        with suppress(Refusal):
            operator.cloud.deploy("lucy", {}, **how)
        return failures(operator).get("Stack lucy")

    operator.cloud.broken = {"SandboxVpc": "The maximum number of VPCs has been reached."}
    assert re.search(r"rolled back. SandboxVpc: The maximum.*\n.*deletes it", deploy())

    operator.cloud.broken = {}
    assert operator.run("setup", "--yes").status == 0
    operator.cloud.broken, operator.cloud.has_new_code = {"Alarms": "Rate exceeded."}, True
    assert re.search(r"the one before runs. Alarms: Rate exceeded.\n.*again", deploy())
    assert "under way finish" in deploy(waits=False)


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


def test_without_a_configuration_token_it_says_what_it_cannot_see(deployed):
    out = deployed.run("doctor").out

    assert re.search(r"skip  Slack app: .*message.im.*\n.*SLACK_CONFIG_TOKEN", out)
    assert "All is well" not in out


@pytest.mark.parametrize(
    ("change", "lack"),
    [
        (lambda app: app["display_information"].update(name="Ada"), None),
        (lambda app: events_of(app)["bot_events"].append("pin_added"), None),
        (lambda app: events_of(app)["bot_events"].remove("message.im"), "the event message.im"),
        (lambda app: events_of(app).update(request_url="https://old.example"), "events sent to"),
        (lambda app: app["settings"].update(socket_mode_enabled=True), "events sent to"),
        (lambda app: app["settings"].pop("interactivity"), "interactivity at"),
        (lambda app: app["features"]["app_home"].pop("home_tab_enabled"), "the Home tab"),
        (lambda app: app.update(slack_app.manifest("Lucy", None)), "a slash command at"),
    ],
)
def test_the_installed_app_is_compared_with_the_manifest(deployed, monkeypatch, change, lack):
    monkeypatch.setenv("SLACK_CONFIG_TOKEN", CONFIG_TOKEN)
    change(deployed.slack.saved)

    found = failures(deployed)

    assert found.keys() == ({"Slack app"} if lack else set())
    assert not lack or found["Slack app"].startswith(f"It lacks {lack}")


def test_a_configuration_token_that_slack_refuses_is_named(deployed, monkeypatch):
    monkeypatch.setenv("SLACK_CONFIG_TOKEN", "xoxb-the-wrong-kind")

    assert "refused SLACK_CONFIG_TOKEN (not_allowed_token_type)" in failures(deployed)["Slack app"]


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

    assert found.keys() == {"Model test/main", "Agent to the model"}
    assert remedy in found["Model test/main"]


def test_a_server_that_lists_nothing_is_reported_without_its_key(deployed, tracker):
    connect(deployed, url=f"{tracker.url}/wrong?key=${{TRACKER_KEY}}")

    assert "--mcp-config" in failures(deployed)["MCP server tracker"]


def test_a_risk_for_a_misspelt_tool_is_reported(deployed, tracker):
    connect(deployed, url=tracker.url, risk={"serch_tickets": "read"})

    assert "serch_tickets" in failures(deployed)["MCP server tracker"]


def test_approvers_for_a_misspelt_tool_are_reported(deployed, tracker):
    connect(deployed, url=tracker.url, approvers={"*": ["U1"], "craete_ticket": ["U1"]})

    assert "does not have: craete_ticket." in failures(deployed)["MCP server tracker"]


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
