"""The functions' own entries, with settings read from parameters as on AWS."""

import threading

import pytest

from lucy.handlers import triage, wiring

HEALTH = {"requestContext": {"http": {"method": "GET"}}, "headers": {}}


@pytest.fixture
def put_parameter(office, aws, monkeypatch):
    monkeypatch.setenv("LUCY_PARAMETER_PATH", "/test")
    monkeypatch.setenv("LUCY_TABLE", office.table.name)
    monkeypatch.setenv("LUCY_QUEUE_URL", office.queue.url)
    monkeypatch.setattr(wiring, "SETTINGS_SECONDS", 0)
    monkeypatch.setattr(wiring, "PATIENCE_SECONDS", 30)
    monkeypatch.setattr(wiring, "aws", office.aws)
    monkeypatch.setattr(wiring, "CLOCK", office.clock)
    # A new container.
    monkeypatch.setattr(triage._intake, "_last", None)
    monkeypatch.setattr(triage._intake, "_stale_at", 0)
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


@pytest.mark.parametrize("fault", ["AWS is down", "a setting is invalid"])
def test_the_last_good_settings_serve_until_a_read_works_again(
    office, put_parameter, logged, fault
):
    put_parameter("SLACK_BOT_TOKEN", "xoxb-token")
    put_parameter("OPENROUTER_API_KEY", "sk-or-v1-key")
    put_parameter("SLACK_SIGNING_SECRET", office.slack.signing_secret)
    request = office.request({"type": "url_verification", "challenge": "c"})
    assert triage.handler(request, None)["statusCode"] == 200

    put_parameter("SLACK_SIGNING_SECRET", "the-new-secret")
    if fault == "AWS is down":
        office.take_down(wiring.RETRY_SECONDS, "GetParametersByPath")
    else:
        put_parameter("LUCY_WEB", "maybe")
    assert [triage.handler(request, None)["statusCode"] for _ in range(3)] == [200] * 3
    assert len(logged("Could not read the settings; the last good ones serve")) == 1

    put_parameter("LUCY_WEB", "true")
    office.clock.time += wiring.RETRY_SECONDS
    assert triage.handler(request, None)["statusCode"] == 401


def test_while_the_last_good_settings_serve_any_channel_may_have_a_trigger(office, put_parameter):
    for name, value in office._values.items():
        put_parameter(name, value)
    office.run_triage = lambda request: triage.handler(request, None)
    office.say("disk is full")
    assert "Query" not in office.wire.crossed
    office.take_down(wiring.RETRY_SECONDS, "GetParametersByPath")
    office.say("disk is full")
    assert "Query" in office.wire.crossed


def test_a_read_that_hangs_is_not_waited_for(office, put_parameter, monkeypatch):
    for name in ("SLACK_BOT_TOKEN", "OPENROUTER_API_KEY", "SLACK_SIGNING_SECRET"):
        put_parameter(name, f"the-{name}")
    assert triage.handler(HEALTH, None)["statusCode"] == 200
    monkeypatch.setattr(wiring, "PATIENCE_SECONDS", 0.05)
    released, has_ended = threading.Event(), threading.Event()
    office.wire.before("GetParametersByPath", lambda: released.wait(30))
    office.wire.after("GetParametersByPath", has_ended.set)

    assert (triage.handler(HEALTH, None)["statusCode"], has_ended.is_set()) == (200, False)

    released.set()
    assert has_ended.wait(30)
