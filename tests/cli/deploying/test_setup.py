import json
import re
from pathlib import Path
from urllib.parse import unquote

import pytest

from lucy import config
from lucy.cli.deploying import answers, sam, slack_app
from lucy.local.slack import TEAM
from operating import manifest_in

STORE = ("setup", "--no-deploy")


def servers_file(folder, **servers):
    path = folder / "mcp.json"
    path.write_text(json.dumps({"mcpServers": servers}, indent=8))
    return path


def test_an_unattended_run_stores_the_secrets_deploys_and_gives_the_final_manifest(operator):
    ran = operator.run("setup", "--yes")

    assert ran.status == 0
    assert operator.stored() == operator.values | {"SLACK_TEAM_ID": TEAM}
    assert {each["Type"] for each in operator.parameters().values()} == {"SecureString"}
    (build, variables), (deploy, _) = operator.sam_runs()
    assert build == ["build"]
    assert deploy[:5] == ["deploy", "--stack-name", "lucy", "--region", "us-east-1"]
    assert "--no-confirm-changeset" in deploy
    assert "--parameter-overrides" not in deploy
    assert not operator.secrets.keys() & variables
    manifest = json.dumps(manifest_in(ran))
    assert re.findall(r'https?://[^"]+', manifest) == [operator.url] * 3
    assert operator.run("doctor").status == 0


def test_the_first_link_has_her_name_and_every_scope_but_nothing_that_needs_a_url(operator):
    ran = operator.run("setup", "--yes", "--name", "Zoë")

    first = json.loads(unquote(re.search(r"manifest_json=(\S+)", ran.out)[1]))
    assert not re.search(r'url"|bot_events|interactivity|slash_commands', json.dumps(first))
    assert set(first["oauth_config"]["scopes"]["bot"]) == slack_app.scopes()
    for manifest in (first, manifest_in(ran)):
        assert manifest["display_information"]["name"] == "Zoë"
        assert manifest["features"]["bot_user"]["display_name"] == "Zoe"
        assert "Lucy" not in json.dumps(manifest)
    assert operator.stored()["LUCY_NAME"] == "Zoë"


def test_at_a_terminal_secrets_are_asked_for_without_echo(operator, monkeypatch):
    hidden = []

    def getpass(prompt):
        hidden.append(re.match(r"\w+", prompt)[0])
        return operator.secrets.get(hidden[-1], "")

    for name in operator.values.keys() - {"SLACK_API_URL"}:
        monkeypatch.delenv(name)
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr(answers, "getpass", getpass)
    monkeypatch.setattr(
        "builtins.input", lambda prompt: operator.values.get(prompt.rstrip(": "), "")
    )

    assert operator.run("setup").status == 0
    assert hidden == [*answers.SLACK_SECRETS, "OPENROUTER_API_KEY", "OPENAI_API_KEY"]
    assert operator.stored() == operator.values | {"SLACK_TEAM_ID": TEAM}
    assert "--confirm-changeset" in operator.sam_runs()[-1][0]


def test_a_second_run_keeps_what_is_stored_until_told_to_replace_it(operator, monkeypatch):
    operator.run("setup", "--yes", "--name", "Ada")
    monkeypatch.setenv("OPENAI_API_KEY", "rotated-key")

    again = operator.run("setup", "--yes")

    assert {each["Version"] for each in operator.parameters().values()} == {1}
    assert "new_app" not in again.out
    assert manifest_in(again)["display_information"]["name"] == "Ada"

    assert operator.run(*STORE, "--set", "OPENAI_API_KEY", "--unset", "LUCY_NAME").status == 0
    assert operator.stored()["OPENAI_API_KEY"] == "rotated-key"
    assert "LUCY_NAME" not in operator.stored()
    assert len(operator.sam_runs()) == 4


def test_the_regions_pandas_layer_is_looked_up_and_its_absence_is_told(operator, aws, monkeypatch):
    assert "will have no pandas" in operator.run("setup", "--yes").out
    # Only AWS may write under the real name.
    monkeypatch.setattr("lucy.cli.deploying.account.PANDAS_LAYER", "/public/pandas")
    aws.client("ssm").put_parameter(Name="/public/pandas", Value="arn:layer:11", Type="String")

    assert "pandas" not in operator.run("setup", "--yes").out
    assert 'PandasLayer="arn:layer:11"' in operator.sam_runs()[-1][0]


def test_the_templates_parameters_reach_sam(operator):
    operator.run("setup", "--yes", "--no-sandbox", "--spaces", "--alarm-email", "ops@acme.example")

    assert operator.sam_runs()[-1][0][-4:] == [
        "--parameter-overrides",
        'Sandbox="false"',
        'Spaces="true"',
        'AlarmEmail="ops@acme.example"',
    ]


def test_the_dashboard_is_deployed_only_when_asked_for(operator):
    operator.run("setup", "--yes")
    assert "Dashboard" not in str(operator.sam_runs()[-1][0])

    operator.run("setup", "--yes", "--dashboard")
    assert 'Dashboard="true"' in operator.sam_runs()[-1][0]


def test_bedrock_is_offered_at_a_terminal_and_needs_no_key(operator, monkeypatch):
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "LUCY_MODEL"):
        monkeypatch.delenv(name)
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda prompt: "y" if "Bedrock" in prompt else "")

    ran = operator.run("setup")

    assert (ran.status, "form" in ran.out) == (0, True)
    assert [name for name in operator.stored() if "SLACK" not in name] == ["LUCY_MODEL_API"]
    assert operator.sam_runs()[-1][0][-1] == 'Bedrock="true"'


def test_a_live_stack_has_the_permission_for_as_long_as_it_has_the_setting(operator):
    operator.run("setup", "--yes")
    before = operator.stored()

    refused = operator.run(*STORE, "--bedrock")
    assert (refused.status, "needs a deploy" in refused.err, operator.stored()) == (1, True, before)

    assert operator.run("setup", "--yes", "--bedrock").status == 0
    assert operator.stored_at_deploys[-1] == before
    assert [name for name in operator.stored() if "SLACK" not in name] == ["LUCY_MODEL_API"]

    assert operator.run("setup", "--yes", "--no-bedrock").status == 0
    assert operator.stored_at_deploys[-1] == before
    assert operator.sam_runs()[-1][0][-1] == 'Bedrock="false"'


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--set", "TAVILY_API_KEY=hunter2"], "cannot be an argument"),
        (["--set", "TRACKER_KEY=hunter2"], "cannot be an argument"),
        (["--set", "xoxb-hunter2"], "takes a setting's name"),
        (["--set", "TAVILY_API_KEY"], "not in the environment"),
        (["--set", "PATH"], "neither a setting nor a variable"),
        (["--set", "LUCY_WEB=maybe"], "must be true or false"),
        (["--set", "LUCY_SPACES_BUCKET=mine"], "The stack sets"),
        (["--set", "SLACK_TEAM_ID=T0OTHER"], "--unset SLACK_TEAM_ID"),
        (["--unset", "LUCY_WBE"], "neither a setting nor stored"),
        (["--name", "<!here>"], "--name must be"),
        (["--mcp-config", "absent.json"], "cannot be read"),
        (["--spaces"], "need a deploy"),
    ],
)
def test_a_bad_request_is_refused_in_one_line_and_stores_nothing(operator, words, complaint):
    ran = operator.run(*STORE, *words)

    assert (ran.status, ran.err.count("\n"), operator.stored()) == (2, 1, {})
    assert complaint in ran.err
    assert "hunter2" not in ran.out + ran.err


def test_a_token_that_slack_refuses_is_not_stored(operator, monkeypatch):
    monkeypatch.setenv("SLACK_BOT_TOKEN", "xoxb-revoked")

    ran = operator.run("setup", "--yes")

    assert (ran.status, ran.err) == (1, "Slack refused SLACK_BOT_TOKEN (invalid_auth).\n")
    assert (operator.stored(), operator.sam_runs()) == ({}, [])


def test_servers_are_stored_with_their_variables_and_no_deploy(operator, tmp_path, monkeypatch):
    tracker = {"url": "http://127.0.0.1:1/mcp", "headers": {"x-key": "${TRACKER_KEY}"}}
    path = servers_file(tmp_path, tracker=tracker, old={"url": "${GONE}", "disabled": True})
    monkeypatch.setenv("TRACKER_KEY", "hunter2")

    ran = operator.run(*STORE, "--mcp-config", path, "--set", "LUCY_WEB=false")

    settings = config.load(operator.stored())
    assert [server.headers for server in settings.servers] == [{"x-key": "hunter2"}]
    assert not settings.has_web
    assert "hunter2" not in ran.out
    assert operator.sam_runs() == []


@pytest.mark.parametrize(
    ("size", "status", "said"), [(5_000, 0, "advanced parameter"), (9_000, 2, "holds 8,192")]
)
def test_a_long_value_takes_the_advanced_tier_and_a_longer_one_is_refused(
    operator, tmp_path, size, status, said
):
    path = servers_file(tmp_path, big={"url": "http://127.0.0.1:1", "description": "x" * size})

    ran = operator.run(*STORE, "--mcp-config", path)

    assert ran.status == status
    assert said in ran.out + ran.err
    assert bool(operator.stored()) == (status == 0)


@pytest.mark.parametrize(
    ("variable", "value", "complaint"),
    [
        ("SAM_FAILS", "build", "`sam build` failed"),
        ("SAM_FAILS", "deploy", "`sam deploy` failed"),
        ("SAM_DECLINED", "yes", "accept the change set"),
    ],
)
def test_a_deploy_that_did_not_happen_is_reported_and_can_be_run_again(
    operator, monkeypatch, variable, value, complaint
):
    monkeypatch.setenv(variable, value)
    ran = operator.run("setup", "--yes")

    assert ran.status == 1
    assert complaint in ran.err
    assert "App Manifest" not in ran.out

    for name in (variable, *operator.values):
        monkeypatch.delenv(name)
    assert operator.run("setup", "--yes").status == 0


def test_with_no_terminal_a_deploy_needs_yes(operator):
    ran = operator.run("setup")

    assert (ran.status, operator.sam_runs()) == (2, [])
    assert "--yes" in ran.err


def test_outside_a_checkout_it_says_so_in_one_line(operator, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    ran = operator.run("setup", "--yes")

    assert (ran.status, ran.out, ran.err.count("\n")) == (1, "", 1)
    assert "not a checkout" in ran.err


def test_without_credentials_it_says_how_to_get_them(operator, monkeypatch):
    monkeypatch.setenv("AWS_PROFILE", "no-such-profile")

    ran = operator.run("setup", "--yes")

    assert ran.status == 1
    assert "aws configure" in ran.err


def test_setup_runs_the_same_sam_as_make(operator, monkeypatch):
    monkeypatch.setenv("UV", "uv")

    assert f"$(UV) {' '.join(sam.Sam.find().program[1:])}\n" in Path("Makefile").read_text()
