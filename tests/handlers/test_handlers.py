"""The functions' own entries, with settings read from parameters as on AWS."""

import pytest

from lucy.handlers import triage, wiring

HEALTH = {"requestContext": {"http": {"method": "GET"}}, "headers": {}}


@pytest.fixture
def put_parameter(office, aws, monkeypatch):
    monkeypatch.setenv("LUCY_PARAMETER_PATH", "/test")
    monkeypatch.setenv("LUCY_TABLE", office.table.name)
    monkeypatch.setenv("LUCY_QUEUE_URL", office.queue.url)
    monkeypatch.setattr(wiring, "SETTINGS_SECONDS", 0)
    monkeypatch.setattr(wiring, "aws", aws.client)
    ssm = aws.client("ssm")
    return lambda name, value: ssm.put_parameter(
        Name=f"/test/{name}", Value=value, Type="SecureString", Overwrite=True
    )


def test_triage_refuses_to_serve_until_its_parameters_are_there(put_parameter, caplog):
    put_parameter("SLACK_SIGNING_SECRET", "signing-secret")
    put_parameter("OPENROUTER_API_KEY", "sk-or-v1-key")
    assert triage.handler(HEALTH, None)["statusCode"] == 500
    assert caplog.records[-1].code == "SLACK_BOT_TOKEN is not set."
    put_parameter("SLACK_BOT_TOKEN", "xoxb-token")
    assert triage.handler(HEALTH, None)["statusCode"] == 200


def test_a_rotated_secret_takes_effect_without_a_deploy(office, put_parameter):
    put_parameter("SLACK_BOT_TOKEN", "xoxb-token")
    put_parameter("OPENROUTER_API_KEY", "sk-or-v1-key")
    request = office.request({"type": "url_verification", "challenge": "c"})
    for secret, status in [("the-old-secret", 401), (office.slack.signing_secret, 200)]:
        put_parameter("SLACK_SIGNING_SECRET", secret)
        assert triage.handler(request, None)["statusCode"] == status
