"""`make invoke` without Docker: each sample in events/, through the built functions."""

import json
import platform
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import boto3
import pytest
from lambda_runtime import invoke
from moto import mock_aws

from lucy.clock import Clock
from lucy.conversation import Thread
from lucy.local.aws import AwsServer
from lucy.local.serving import LoopbackServer, json_response
from lucy.local.slack import TEAM, SlackServer, Workspace
from lucy.pipeline.humanize import FALLBACKS
from lucy.store import accounts, links
from lucy.store.shelf import TOKENIZER, WEIGHTS, model_key
from lucy.store.table import Table
from world.notes import Notes

pytestmark = [
    pytest.mark.built,
    pytest.mark.filterwarnings("ignore:Tried to parse AWS"),  # moto skips the functions.
    pytest.mark.skipif(sys.platform != "linux", reason="The runtime client is for Linux only."),
]

ROOT = Path(__file__).parents[2]


@pytest.fixture
def moto():
    with mock_aws(), AwsServer() as server:  # `mock_aws` empties moto afterwards.
        yield server


@pytest.fixture
def model():
    scripted = SimpleNamespace(answer="", calls=[], requests=[])

    def complete(request):
        scripted.requests.append(request.json)
        message = {"role": "assistant", "content": scripted.answer}
        if scripted.calls and request.json.get("tools"):
            call = {"id": "call_1", "type": "function", "function": scripted.calls.pop()}
            message = {"role": "assistant", "tool_calls": [call]}
        return json_response({"choices": [{"message": message, "finish_reason": "stop"}]})

    with LoopbackServer(complete) as server:
        scripted.url = server.url
        yield scripted


@pytest.fixture
def workspace():
    return Workspace()


@pytest.fixture
def message(workspace, deployment):
    """Its file is served once the deployment has a Slack."""
    priya, general = workspace.add_person("Priya"), workspace.add_channel("general")
    table = workspace.attach("a.csv", b"k,n\nx,40\ny,2\n")
    return workspace.write(priya, general, "test", files=[table])


@pytest.fixture
def deployment(moto, workspace, model):
    """Deploys template.yaml to moto, and gives the environment that leads there."""
    aws = boto3.Session("dummy", "dummy", region_name="us-east-1")
    template = (ROOT / "template.yaml").read_text()
    aws.client("cloudformation").create_stack(StackName="lucy", TemplateBody=template)
    with SlackServer(workspace) as slack:
        settings = {
            "SLACK_SIGNING_SECRET": workspace.signing_secret,
            "SLACK_BOT_TOKEN": workspace.token,
            "SLACK_API_URL": slack.api_url,
            "SLACK_CLIENT_ID": workspace.client_id,
            "SLACK_CLIENT_SECRET": workspace.client_secret,
            "OPENAI_BASE_URL": model.url,
            "OPENAI_API_KEY": "scripted-key",
            "LUCY_MODEL": "scripted",
        }
        ssm = aws.client("ssm")
        for name, value in settings.items():
            ssm.put_parameter(Name=f"/lucy/{name}", Value=value, Type="SecureString")
        yield {
            "AWS_ENDPOINT_URL": moto.url,
            "AWS_ACCESS_KEY_ID": moto.access_key,
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }


@pytest.fixture
def replay(deployment, message, tmp_path):
    link = f"https://acme.slack.com/archives/{message['channel']}/p{message['ts'].replace('.', '')}"

    def replay(sample, environment=(), **changes):
        prepare = [sys.executable, ROOT / "scripts/prepare_invoke.py", sample, tmp_path]
        function = subprocess.check_output([*prepare, "--message", link], env=deployment, text=True)
        event = json.loads((tmp_path / "event.json").read_text())
        variables = json.loads((tmp_path / "env.json").read_text())["Parameters"]
        return invoke(function.strip(), event | changes, deployment | variables | dict(environment))

    return replay


def test_triage_answers_slacks_challenge(replay):
    response = replay("triage/url_verification")

    assert (response["statusCode"], response["body"]) == (200, "pQ7vN2xKd9LmT4sWb8RzYc3H")


def test_triage_refuses_a_sample_with_the_signature_it_was_saved_with(replay):
    saved = json.loads((ROOT / "events/triage/url_verification.json").read_text())

    assert replay("triage/url_verification", headers=saved["headers"])["statusCode"] == 401


def test_a_mention_waits_for_the_agent_which_posts_the_models_answer(
    replay, workspace, message, model
):
    model.answer = "When **order** matters."

    assert replay("triage/mention")["statusCode"] == 200
    assert workspace.replies(message) == []
    assert replay("agent/wake") == {"batchItemFailures": []}

    assert [reply["text"] for reply in workspace.replies(message)] == ["When *order* matters."]
    assert workspace.working == set()
    prompt = "\n".join(str(each["content"]) for each in model.requests[-1]["messages"])
    assert "pick a FIFO queue" in prompt
    assert (ROOT / "prompts/SOUL.md").read_text().strip() in prompt


def test_a_file_goes_through_the_workspace_and_a_reader_to_a_query(replay, model):
    sql = 'SELECT sum(n) AS total FROM "a.csv"'
    model.answer, model.calls = (
        "Done.",
        [{"name": "query_tables", "arguments": json.dumps({"sql": sql})}],
    )

    replay("triage/mention")
    replay("agent/wake")

    assert "total\n42" in model.requests[-1]["messages"][-1]["content"]


def test_a_greeting_is_answered_from_the_pools_without_the_model(replay, workspace, message, model):
    assert replay("triage/greeting")["statusCode"] == 200
    # On a slow machine triage leaves the post to the agent. Either way there is one.
    replay("agent/wake")

    [reply] = workspace.replies(message)
    assert reply["text"] in FALLBACKS["greeting"]
    assert model.requests == []


def test_after_a_refresh_she_greets_with_the_models_lines(replay, workspace, message, model):
    lines = [f"Hello! What is {place} on your list?" for place in ("first", "next", "top", "left")]
    lines += ["Hi! What can I take on?", "Hey, what shall we tackle?"]
    model.answer = json.dumps({"greeting": lines})

    replay("refresh/schedule")
    replay("triage/greeting")
    replay("agent/wake")

    [reply] = workspace.replies(message)
    assert reply["text"] in lines


def test_a_webhook_that_no_trigger_has_is_refused(replay):
    response = replay("hooks/unknown")

    assert (response["statusCode"], response["body"]) == (404, "There is no such webhook.")


def test_a_connect_link_that_has_expired_gets_a_page_that_says_so(replay):
    response = replay("accounts/expired_link")

    assert response["statusCode"] == 400
    assert "has expired" in response["body"]


def test_the_layer_alone_reads_slacks_id_token_and_seals_with_kms(replay, workspace, message):
    aws = boto3.Session("dummy", "dummy", region_name="us-east-1")
    dynamodb, user = aws.client("dynamodb"), message["user"]
    table = Table(dynamodb, dynamodb.list_tables()["TableNames"][0], Clock())
    link = links.Link(user, "notes", None, Thread(TEAM, message["channel"], message["ts"]), "card")
    links.save(table, link, time.time() + 600)
    key = {"LUCY_ACCOUNTS_KEY_ID": aws.client("kms").create_key()["KeyMetadata"]["Arn"]}

    [rest] = json.loads((ROOT / "events/accounts/expired_link.json").read_text())["pathParameters"]

    def visit(step, **request):
        return replay("accounts/expired_link", key, pathParameters={rest: step}, **request)

    with closing(Notes()) as notes:
        servers = json.dumps({"mcpServers": {"notes": {"url": notes.url, "oauth": True}}})
        aws.client("ssm").put_parameter(Name="/lucy/LUCY_MCP_CONFIG", Value=servers, Type="String")
        followed = visit(f"connect/{user}/{link.name}")
        asked = dict(parse_qsl(urlsplit(followed["headers"]["location"]).query))
        workspace.redirect_urls.append(asked["redirect_uri"])
        back = urlsplit(workspace.sign_in(user, asked)).query
        cookie = followed["cookies"][0].partition(";")[0]
        signed_in = visit("slack", rawQueryString=back, cookies=[cookie])

    assert signed_in["headers"].get("location", "").startswith(f"{notes.issuer}/authorize?")
    assert [item for item in accounts.SEALED.items(table, user) if item["sealed"]]


@pytest.mark.skipif(
    (platform.machine(), sys.version_info[:2]) != ("x86_64", (3, 13)),
    reason="The search function's package has no twin, so it needs its own platform.",
)
def test_the_search_functions_own_package_indexes_a_document_and_finds_it(
    replay, toy_model, tmp_path
):
    assert replay("search/no_collection") == {"hits": []}
    s3 = boto3.Session("dummy", "dummy", region_name="us-east-1").client("s3")
    bucket = json.loads((tmp_path / "env.json").read_text())["Parameters"]["LUCY_KNOWLEDGE_BUCKET"]
    for name, file in ((WEIGHTS, "model.onnx"), (TOKENIZER, "tokenizer.json")):
        s3.upload_file(toy_model / file, bucket, model_key("toy", name))
    page, part = {"id": "1", "path": "a.md", "title": "A", "date": ""}, "added/handbook/1"

    def cold(name, **request):
        (tmp_path / name).mkdir()
        return replay("search/no_collection", {"TMPDIR": str(tmp_path / name)}, **request)

    text = "Parental leave is sixteen weeks."
    assert cold("first", add=text, model="toy", page=page, part=part) == {"passages": 1}
    [hit] = cold("second", search="maternity pto", parts=[part], live=[part])["hits"]
    assert (hit["text"], hit["is_good"]) == (text, True)
