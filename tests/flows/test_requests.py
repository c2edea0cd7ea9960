"""What triage does with a request before it is a message."""

import base64
import json
import subprocess
import sys

import pytest

from world.wire import aws_outage


def event_for(office, text="what is our refund window?"):
    message = office.slack.write(office.ann, office.dm, text)
    return message, office.slack.events(message)[0]


def test_the_url_challenge_is_echoed_as_plain_text(office):
    response = office.run_triage(office.request({"type": "url_verification", "challenge": "<b>c1"}))
    assert (response["statusCode"], response["body"]) == (200, "<b>c1")
    assert response["headers"]["content-type"] == "text/plain"


@pytest.mark.parametrize("skew", [-301, 302])
def test_a_stale_signature_gets_401(office, skew):
    assert office.deliver(event_for(office)[1], at=office.clock.now() + skew) == 401
    assert not office.wire.crossed


@pytest.mark.parametrize(
    "headers",
    [
        {"x-slack-signature": "v0=00"},
        {"x-slack-signature": "v0=é"},
        {"x-slack-signature": ""},
        {"x-slack-request-timestamp": "soon"},
        {"x-slack-request-timestamp": "9" * 5000},
        {"x-slack-request-timestamp": "²"},
    ],
)
def test_a_wrong_signature_gets_401(office, headers):
    request = office.request(event_for(office)[1])
    request["headers"] |= headers
    assert office.run_triage(request)["statusCode"] == 401
    assert not office.wire.crossed


@pytest.mark.parametrize(
    "body",
    [
        "",
        "{nope",
        "[1]",
        "[" * 100_000,
        '{"type": "url_verification", "challenge": 7}',
        '{"type": "event_callback"}',
        '{"type": "event_callback", "event": {"type": "message", "user": "U1"}}',
    ],
    ids=lambda body: body[:40],
)
def test_signed_but_malformed_json_gets_400(office, body):
    assert office.deliver(body) == 400


def test_an_id_that_could_bend_a_key_gets_400(office):
    _, event = event_for(office)
    event["event"]["channel"] = "D1/other"
    assert office.deliver(event) == 400


@pytest.mark.parametrize(
    "payload",
    [{"type": "app_rate_limited"}, {"type": "event_callback", "event": {"type": "pin_added"}}],
)
def test_an_unknown_event_gets_200_and_costs_nothing(office, payload):
    assert office.deliver(payload) == 200
    assert not office.wire.crossed


def test_a_base64_body_works(office):
    message, event = event_for(office, "was ist die Rückgabefrist?")
    request = office.request(json.dumps(event, ensure_ascii=False))
    request |= {
        "body": base64.b64encode(request["body"].encode()).decode(),
        "isBase64Encoded": True,
    }
    assert office.run_triage(request)["statusCode"] == 200
    office.work()
    assert office.replies(message) == ["Noted."]
    assert "Rückgabefrist" in office.model.asked[0].text("user")


def test_half_a_surrogate_pair_is_answered_all_the_same(office):
    message, event = event_for(office)
    event["event"]["text"] = "what does \ud83d mean?"
    assert office.deliver(event) == 200
    office.work()
    assert office.replies(message) == ["Noted."]


@pytest.mark.parametrize("moment", ["before", "after"])
@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("what is our refund window?", "PutItem"),
        ("what is our refund window?", "SendMessage"),
        ("hi", "PutItem"),
        ("hi", "UpdateItem"),
    ],
)
def test_when_aws_fails_triage_says_5xx_and_the_retry_gives_one_reply(office, text, call, moment):
    message, event = event_for(office, text)
    getattr(office.wire, moment)(call, aws_outage)
    assert office.deliver(event) == 500
    assert office.deliver(event, retry=1) == 200
    office.work()
    assert len(office.replies(message)) == 1


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("handlers.triage", {"openai", "pydantic", "slack_sdk", "markdown_it", "mcp", "httpx2"}),
        ("tools.toolbox", {"openai", "mcp", "jsonschema", "PIL", "openpyxl"}),  # For "help".
    ],
)
def test_triage_imports_nothing_that_it_does_not_need(module, heavy):
    script = f"import sys, lucy.{module}; print(*{{m.split('.')[0] for m in sys.modules}})"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert "lucy" in loaded.stdout.decode().split()
    assert not heavy & set(loaded.stdout.decode().split())
