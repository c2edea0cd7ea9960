import json

import pytest

from lucy import config

BASE = {"SLACK_SIGNING_SECRET": "s", "SLACK_BOT_TOKEN": "t", "OPENROUTER_API_KEY": "sk-or-key"}
URL = "https://mcp.example/mcp"


def load(entry, **more):
    text = entry if isinstance(entry, str) else json.dumps({"mcpServers": {"wiki": entry}})
    return config.load(config.collect(BASE | {"LUCY_MCP_CONFIG": text} | more))


def test_a_file_saved_on_windows_reads_like_the_text(tmp_path):
    document = {"mcpServers": {"wiki": {"type": "http", "url": URL}, "old": {"disabled": True}}}
    path = tmp_path / "mcp.json"
    path.write_text(json.dumps(document, indent=2), "utf-8-sig", newline="\r\n")
    assert [(server.name, server.url) for server in load(str(path)).servers] == [("wiki", URL)]


def test_credentials_are_secrets_wherever_they_stand_and_names_are_not():
    headers = {
        "Authorization": "Bearer hunter-two",
        "X-Team": "acme-corp",
        "X-Other": "v1 ${WIKI_TOKEN}",
        "X-Project": "${PROJECT}",
    }
    url = f"{URL}/s/Zq8Lm2Vx7Rt4Np9Kd3Hs6W?api_key=query-key&region=eu-west-1"
    settings = load({"url": url, "headers": headers}, WIKI_TOKEN="from-env", PROJECT="phoenix")
    assert settings.servers[0].headers["X-Other"] == "v1 from-env"
    assert set(settings.servers[0].secrets) == {
        "hunter-two",
        "from-env",
        "query-key",
        "Zq8Lm2Vx7Rt4Np9Kd3Hs6W",
    }


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("/no/such/file.json", "cannot be read"),
        ('{"mcpServers": {,}}', "not JSON"),
        ('{"servers": {}}', "must look like"),
        ({"command": "npx"}, "needs a url"),
        ({"url": "http://mcp.example"}, "https://"),
        ({"url": URL, "users": ["U1"]}, "'users' is none of"),
        ({"url": URL, "people": "U1"}, "list of Slack ids"),
        ({"url": URL, "channels": ["#ops"]}, "list of Slack ids"),
        ({"url": URL, "headers": {"a": "${MISSING}"}}, "needs MISSING"),
        ({"url": URL, "headers": {"a": "one\ntwo"}}, "one line"),
        ({"url": URL, "risk": {"x": "safe"}}, "read, write, approve"),
        ({"url": URL, "timeout": "60"}, "timeout"),
    ],
)
def test_a_fault_is_named(entry, cause):
    with pytest.raises(config.ConfigError, match=f"^LUCY_MCP_CONFIG .*{cause}"):
        load(entry)
