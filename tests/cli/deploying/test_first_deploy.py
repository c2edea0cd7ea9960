"""Setup in a new account, after a try that failed, and on an upgrade."""

import re
import subprocess
from contextlib import suppress
from pathlib import Path
from shutil import which

import boto3
import pytest
from botocore.exceptions import LoginTokenLoadError
from cloud import Refusal

from lucy.cli import place
from lucy.cli.deploying import limits, slack_app
from lucy.local import template
from operating import failures

ROOT, MAKE = Path(__file__).parents[3], which("make")
NO_VPC = {"SandboxVpc": "The maximum number of VPCs has been reached."}


def runs(operator):
    return [words[0] for words, _ in operator.sam_runs()]


def test_one_run_deploys_to_a_new_account_and_says_what_to_raise(operator):
    cloud = operator.cloud
    cloud.concurrency, cloud.memory = 10, 512

    ran = operator.run("setup", "--yes", "--spaces")

    assert (ran.status, cloud.status) == (0, "CREATE_COMPLETE")
    assert runs(operator) == ["build", "deploy", "deploy"]
    assert set(cloud.memory_sizes().values()) == {512}
    assert (cloud.parameters["MaxConcurrentAgents"], cloud.parameters["Spaces"]) == ("2", "true")
    last_words = ran.out.rpartition("}")[2]
    assert all(each in last_words for each in ("Concurrent executions", "--agents 6", "--memory"))
    assert failures(operator) == {}


def test_what_was_learnt_is_kept_and_can_be_lifted(operator):
    cloud = operator.cloud
    cloud.concurrency, cloud.memory = 10, 512
    operator.run("setup", "--yes")

    assert operator.run("setup", "--yes").status == 0
    assert runs(operator)[3:] == ["build", "deploy"]

    too_soon = operator.run("setup", "--yes", "--agents", 6, "--memory", 2048)
    assert (too_soon.status, cloud.deletions) == (0, 1)
    assert limits.Size.of(cloud.parameters) == limits.Size(2, 512, True)
    assert (cloud.status, failures(operator)) == ("UPDATE_ROLLBACK_COMPLETE", {})

    cloud.concurrency, cloud.memory = 1_000, 10_240
    lifted = operator.run("setup", "--yes", "--agents", 6, "--memory", 2048)
    assert limits.Size.of(cloud.parameters) == limits.Size(6, 2048, True)
    assert "Service Quotas" not in lifted.out


@pytest.mark.parametrize(
    ("concurrency", "words", "agents"),
    [
        (10, [], 2),
        (10, ["--no-sandbox"], 4),
        (17, [], 5),
        (18, [], 6),
        (50, ["--agents", 100], 22),
        (1_000, ["--agents", 3], 3),
        (None, [], 6),
    ],
)
def test_agents_and_their_sandboxes_leave_room_for_triage(operator, concurrency, words, agents):
    operator.cloud.concurrency, operator.cloud.memory = concurrency, 3_008

    assert operator.run("setup", "--yes", *words).status == 0

    assert operator.cloud.parameters["MaxConcurrentAgents"] == str(agents)
    assert runs(operator) == ["build", "deploy"]


def test_the_spare_lambdas_cover_the_dead_letters_and_nothing_is_reserved():
    stack = template.read()
    events = stack["Resources"]["AgentFunction"]["Properties"]["Events"]
    dead_letters = events["DeadLetters"]["Properties"]["ScalingConfig"]["MaximumConcurrency"]

    assert limits.SPARE - dead_letters - len(["refresh", "spaces"]) >= 2
    assert "ReservedConcurrentExecutions" not in str(stack)  # An account of 10 refuses any.


@pytest.mark.parametrize(("concurrency", "remedy"), [(10, "deploys what fits"), (5, "too busy")])
def test_the_doctor_finds_a_stack_that_could_starve_triage(deployed, concurrency, remedy):
    deployed.cloud.concurrency = concurrency

    assert remedy in failures(deployed)["Limits"]


def test_a_failed_first_try_is_cleared_away_and_its_choices_are_kept(operator):
    cloud = operator.cloud
    cloud.broken = NO_VPC
    first = operator.run("setup", "--yes", "--bedrock", "--alarm-email", "ops@acme.example")
    assert (first.status, cloud.status, cloud.deletions) == (1, "ROLLBACK_COMPLETE", 0)

    cloud.broken = {}
    again = operator.run("setup", "--yes", "--no-sandbox")

    assert (again.status, cloud.status) == (0, "CREATE_COMPLETE")
    assert f"rolled back. SandboxVpc: {NO_VPC['SandboxVpc']}" in again.out
    assert "Bedrock asks for a form" in again.out
    kept = [cloud.parameters[name] for name in ("Bedrock", "AlarmEmail", "Sandbox")]
    assert kept == ["true", "ops@acme.example", "false"]


def test_a_try_that_was_cut_off_is_waited_for_and_learnt_from(operator):
    operator.cloud.memory = 512
    with suppress(Refusal):
        operator.cloud.deploy("lucy", {}, waits=False)

    ran = operator.run("setup", "--yes")

    assert (ran.status, runs(operator)) == (0, ["build", "deploy"])
    assert ran.out.count("Waiting for the stack, which is ROLLBACK_IN_PROGRESS") == 1


def test_a_stack_that_has_worked_is_never_deleted(deployed):
    deployed.cloud.broken, deployed.cloud.has_new_code = NO_VPC, True

    assert [deployed.run("setup", "--yes").status for _ in range(2)] == [1, 1]
    assert (deployed.cloud.status, deployed.cloud.deletions) == ("UPDATE_ROLLBACK_COMPLETE", 0)


def test_a_stack_that_will_not_go_is_reported_with_the_reason(operator):
    operator.cloud.broken, operator.cloud.is_stuck = NO_VPC, True
    operator.run("setup", "--yes")

    ran = operator.run("setup", "--yes")

    assert (ran.status, "SandboxSubnet: The subnet has dependencies" in ran.err) == (1, True)
    builds = runs(operator).count("build")
    assert "finish the deletion" in operator.run("setup", "--yes").err
    assert runs(operator).count("build") == builds
    assert "SandboxSubnet" in failures(operator)["Stack lucy"]


def test_a_declined_change_set_is_not_reported_as_a_deploy(operator, monkeypatch):
    operator.run("setup", "--yes")
    monkeypatch.setenv("SAM_DECLINED", "yes")

    changed = operator.run("setup", "--yes", "--no-sandbox")
    assert (changed.status, "Nothing was deployed" in changed.err) == (1, True)
    assert "The stack is as it was" in operator.run("setup", "--yes").out
    assert operator.run("setup", "--yes", "--stack", "staging").status == 1
    assert place.remembered() == place.Place("lucy", "us-east-1")


def test_a_stack_in_the_middle_of_an_update_is_not_taken_for_a_new_one(deployed):
    deployed.cloud.deploy("lucy", {"Spaces": "true"}, waits=False)
    deployed.slack.scopes.remove("mpim:read")

    assert "reinstall it: mpim:read." in deployed.run("setup", "--yes").out


def test_an_upgrade_names_the_scopes_and_events_that_are_new(deployed):
    assert "She needs" not in deployed.run("setup", "--yes").out
    deployed.slack.scopes.remove("mpim:read")
    shown = deployed.cloud.shown
    shown["SlackEvents"] = shown["SlackEvents"].replace("member_left_channel", "")

    out = deployed.run("setup", "--yes").out

    assert "reinstall it: mpim:read.\n" in out
    assert "save the manifest: member_left_channel.\n" in out


def test_the_stack_records_the_manifests_events():
    assert set(template.read()["Outputs"]["SlackEvents"]["Value"].split()) == slack_app.events()


def test_a_new_stack_points_to_the_table_that_its_forerunner_left(operator, aws):
    for name in ("lucy-Table-OLD1", "lucy-staging-Table-OTHER"):
        aws.client("dynamodb").create_table(
            TableName=name,
            KeySchema=[{"AttributeName": "pk", "KeyType": "HASH"}],
            AttributeDefinitions=[{"AttributeName": "pk", "AttributeType": "S"}],
            BillingMode="PAY_PER_REQUEST",
        )

    out = operator.run("setup", "--yes").out

    assert "`lucy import --table lucy-Table-OLD1 --stack lucy`" in out
    assert out.count("lucy import") == 1


def test_later_commands_go_where_setup_went(operator):
    operator.run("setup", "--yes", "--stack", "ada", "--region", "eu-west-1")
    there = ["--stack-name", "ada", "--region", "eu-west-1"]

    assert operator.run("setup", "--yes").status == 0
    assert operator.sam_runs()[-1][0][1:5] == there
    assert "eu-west-1.\nok    Stack ada" in operator.run("doctor").out
    elsewhere = operator.run("doctor", "--stack", "other").out
    assert "us-east-1.\nFAIL  Stack other" in elsewhere
    assert "the same --stack and --region" in elsewhere

    def planned(*words, **environment):
        dry_run, folder = [MAKE, "-n", "-f", ROOT / "Makefile", *words], Path(place.FILE).parent
        plan = subprocess.check_output(dry_run, cwd=folder, env=environment, text=True)
        return re.search(r"sam (de.*)", plan)[1].split()

    assert planned("deploy") == ["deploy", *there]
    assert planned("undeploy") == planned("undeploy", "STACK=ada") == ["delete", *there]
    other = ["delete", "--stack-name", "other"]
    assert planned("undeploy", "STACK=other") == planned("undeploy", STACK="other") == other


def test_credentials_from_aws_login_get_as_far_as_their_token(tmp_path, monkeypatch):
    """Without `boto3[crt]`, botocore refuses such a profile before it looks for the token."""
    (tmp_path / "config").write_text("[profile new]\nlogin_session = arn:aws:iam::1:user/ada\n")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_LOGIN_CACHE_DIRECTORY", str(tmp_path))

    with pytest.raises(LoginTokenLoadError):
        boto3.Session(profile_name="new").get_credentials().get_frozen_credentials()
