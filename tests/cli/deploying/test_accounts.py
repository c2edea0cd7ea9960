"""Setup and the doctor, where people connect their own accounts."""

import json
import re

import pytest
from cloud import SIGN_IN_URL
from mcp.client.oauth import issuer_hash

from operating import CONFIG_TOKEN, failures, manifest_in

CLIENT = {"SLACK_CLIENT_ID": "1000.2000", "SLACK_CLIENT_SECRET": "5f0c9d2e7b41a8366d1e"}


@pytest.fixture
def servers(tmp_path, notes_server):
    def write(oauth=True):
        path = tmp_path / "mcp.json"
        path.write_text(
            json.dumps({"mcpServers": {"notes": {"url": notes_server.url, "oauth": oauth}}})
        )
        return path

    return write


@pytest.fixture
def exported(operator, monkeypatch):
    operator.secrets["SLACK_CLIENT_SECRET"] = CLIENT["SLACK_CLIENT_SECRET"]
    for name, value in CLIENT.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def connected(deployed, exported, servers):
    return deployed.run("setup", "--yes", "--mcp-config", servers())


def test_a_server_with_oauth_brings_the_key_the_client_and_the_redirect_url(deployed, connected):
    oauth = manifest_in(connected)["oauth_config"]

    assert deployed.cloud.parameters["Accounts"] == "true"
    assert CLIENT.items() <= deployed.stored().items()
    assert "SLACK_CLIENT_SECRET" not in deployed.sam_runs()[-1][1]
    assert (oauth["redirect_urls"], oauth["scopes"]["user"]) == ([SIGN_IN_URL], ["openid"])
    assert "until you save the manifest's redirect URL" in connected.out
    assert failures(deployed) == {}


def test_without_such_a_server_there_is_none_of_that(operator, exported, servers):
    ran = operator.run("setup", "--yes", "--mcp-config", servers(oauth=False))

    assert operator.cloud.parameters["Accounts"] == "false"
    assert not CLIENT.keys() & operator.stored().keys()
    assert not re.search("openid|redirect", ran.out)


def test_nothing_is_stored_or_deployed_without_slacks_client(deployed, servers):
    ran = deployed.run("setup", "--yes", "--mcp-config", servers())

    assert ran.status == 2
    assert "SLACK_CLIENT_ID is not in the environment" in ran.err
    assert "LUCY_MCP_CONFIG" not in deployed.stored()
    assert deployed.sam_runs() == []


def test_the_key_outlives_its_last_server_until_the_operator_says_so(deployed, connected):
    ran = deployed.run("setup", "--yes", "--unset", "LUCY_MCP_CONFIG")

    assert deployed.cloud.parameters["Accounts"] == "true"
    assert "--no-accounts` deletes it, and so every connection" in ran.out

    ran = deployed.run("setup", "--yes", "--no-accounts")

    assert deployed.cloud.parameters["Accounts"] == "false"
    assert "redirect_urls" not in manifest_in(ran)["oauth_config"]


def test_the_key_is_not_deleted_while_a_server_needs_it(deployed, connected):
    ran = deployed.run("setup", "--yes", "--no-accounts")

    assert (ran.status, deployed.cloud.parameters["Accounts"]) == (2, "true")
    assert "notes" in ran.err


def test_storing_such_a_server_says_that_a_deploy_is_due(deployed, exported, servers):
    ran = deployed.run("setup", "--no-deploy", "--mcp-config", servers())

    assert "Nobody can connect to notes until you run setup with a deploy." in ran.out
    assert failures(deployed).keys() == {"Accounts"}


def test_the_doctor_names_what_of_slacks_client_is_lacking(deployed, servers):
    deployed.store(LUCY_MCP_CONFIG=servers().read_text(), SLACK_CLIENT_ID="1000.2000")

    found = failures(deployed)

    assert "the settings lack SLACK_CLIENT_SECRET." in found["Sign in with Slack"]
    assert "Run `lucy setup`" in found["Accounts"]


def test_the_doctor_sees_that_the_manifest_was_not_saved(deployed, connected, monkeypatch):
    monkeypatch.setenv("SLACK_CONFIG_TOKEN", CONFIG_TOKEN)

    lacks = f"the redirect URL {SIGN_IN_URL}, the user scope openid"
    assert lacks in failures(deployed)["Slack app"]

    deployed.slack.saved = manifest_in(connected)
    assert failures(deployed) == {}


def test_the_doctor_gives_the_redirect_uri_of_a_registered_app(
    deployed, connected, servers, notes_server
):
    client = {"client_id": "lucy", "issuer": notes_server.issuer}
    deployed.store(LUCY_MCP_CONFIG=servers(client).read_text())

    uri = f"https://api.example/accounts/{issuer_hash(notes_server.issuer)}/callback"
    assert uri in deployed.run("doctor").out
