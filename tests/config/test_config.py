import re
from pathlib import Path

import pytest

from lucy import config
from lucy.config.vendors import DEFAULT_MODELS

SLACK = {"SLACK_SIGNING_SECRET": "signing-secret", "SLACK_BOT_TOKEN": "xoxb-token"}
OPENROUTER = SLACK | {"OPENROUTER_API_KEY": "sk-or-v1-hidden"}
OTHER = SLACK | {
    "OPENAI_BASE_URL": "https://llm.example/v1",
    "OPENAI_API_KEY": "sk-hidden",
    "LUCY_MODEL": "main",
}


def test_one_openrouter_key_is_enough():
    provider = config.load(OPENROUTER).provider
    assert (provider.url, provider.models) == (config.OPENROUTER_URL, DEFAULT_MODELS)


def test_a_tiers_own_model_beats_the_one_for_all_tiers():
    provider = config.load(OTHER | {"LUCY_MODEL_CODE": "coder"}).provider
    assert (provider.models["code"], provider.models["fast"]) == ("coder", "main")
    assert provider.fallbacks["code"] == "main"


def test_values_are_read_as_people_paste_them():
    pasted = {"SLACK_BOT_TOKEN": " xoxb-token\r\n", "LUCY_ALLOW_GUESTS": "C1, C2", "LUCY_MODEL": ""}
    settings = config.load(OPENROUTER | pasted | {"LUCY_ALLOW_OUTSIDERS": "False"})
    assert (settings.bot_token, settings.guests_in) == ("xoxb-token", {"C1", "C2"})
    assert not settings.outsiders_in


@pytest.mark.parametrize(
    ("values", "named"),
    [
        (OPENROUTER | {"SLACK_SIGNING_SECRET": " "}, "SLACK_SIGNING_SECRET"),
        (SLACK, "OPENROUTER_API_KEY"),
        (OPENROUTER | {"OPENAI_BASE_URL": "https://llm.example"}, "OPENAI_BASE_URL"),
        (SLACK | {"OPENAI_API_KEY": "sk-hidden"}, "OPENAI_BASE_URL"),
        (OTHER | {"OPENAI_API_KEY": ""}, "OPENAI_API_KEY"),
        (OTHER | {"OPENAI_API_KEY": "sk-or-v1-hidden"}, "OPENAI_API_KEY"),
        (OTHER | {"OPENAI_API_KEY": "sk-hidden…"}, "OPENAI_API_KEY"),
        (OTHER | {"OPENAI_BASE_URL": config.OPENROUTER_URL}, "OPENAI_API_KEY"),
        (OTHER | {"OPENAI_BASE_URL": "http://llm.example/v1"}, "OPENAI_BASE_URL"),
        (OTHER | {"LUCY_MODEL_API": "grpc"}, "LUCY_MODEL_API"),
        (OPENROUTER | {"LUCY_MODEL_API": "bedrock"}, "OPENROUTER_API_KEY"),
        (OTHER | {"LUCY_SILENCE_SECONDS": "0"}, "LUCY_SILENCE_SECONDS"),
        (OTHER | {"OPENAI_BASE_URL": "llm.example"}, "OPENAI_BASE_URL"),
        (OTHER | {"OPENAI_BASE_URL": "https://llm.example:port"}, "OPENAI_BASE_URL"),
        (OTHER | {"LUCY_MODEL": ""}, "LUCY_MODEL"),
        (OTHER | {"LUCY_MODEL_CODING": "x"}, "LUCY_MODEL_CODE"),
        (OTHER | {"LUCY_LEASE_SECOND": "5"}, "LUCY_LEASE_SECONDS"),
        (OTHER | {"LUCY_LEASE_SECONDS": "soon"}, "LUCY_LEASE_SECONDS"),
        (OTHER | {"LUCY_LEASE_SECONDS": "0"}, "LUCY_LEASE_SECONDS"),
        (OTHER | {"LUCY_ALLOW_GUESTS": "#general"}, "LUCY_ALLOW_GUESTS"),
    ],
)
def test_a_bad_setting_is_named_in_one_line_without_its_value(values, named):
    with pytest.raises(config.ConfigError, match=named) as raised:
        config.load(values)
    assert "\n" not in str(raised.value)
    assert "hidden" not in str(raised.value)


def test_printing_the_settings_shows_no_secret():
    settings = config.load(OTHER)
    assert not [secret for secret in settings.secrets if secret in f"{settings}{settings.provider}"]


def test_every_setting_that_is_named_as_a_credential_is_among_the_secrets():
    names = [name for name in config.NAMES if name.endswith(("_KEY", "_TOKEN", "_SECRET"))]
    values = {name: f"value-of-{name}" for name in names if name != "OPENAI_API_KEY"}
    settings = config.load(values | {"AGENTMAIL_INBOX": "lucy@acme.example"})
    assert set(values.values()) <= set(settings.secrets), "add it to Settings.secrets"


def test_the_configuration_page_lists_every_setting():
    page = (Path(__file__).parents[2] / "docs/configuration.md").read_text()
    assert set(config.NAMES) <= set(re.findall(r"`([A-Z_]+)`", page))


@pytest.mark.parametrize(
    ("url", "api"),
    [
        ("https://api.openai.com/v1", "responses"),
        ("https://acme.openai.azure.com/openai/v1", "responses"),
        ("https://api.openai.com.example/v1", "chat"),
        ("http://localhost:11434/v1", "chat"),
    ],
)
def test_the_url_chooses_the_api_unless_a_setting_does(url, api):
    values = OTHER | {"OPENAI_BASE_URL": url}
    assert config.load(values).provider.api == api
    assert config.load(values | {"LUCY_MODEL_API": "chat"}).provider.api == "chat"
