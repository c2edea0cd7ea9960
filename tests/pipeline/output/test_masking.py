import json
import random
import string
from urllib.parse import quote, quote_plus

import pytest

from lucy.pipeline.mrkdwn import escape
from lucy.pipeline.secrets import MASK, mask

KEY = "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
HASH = "4be1f09c7d3a52e86b90cc41d7f2a3e5b8c6d017"
UUID = "550e8400-e29b-41d4-a716-446655440000"


@pytest.mark.parametrize(
    "prefix",
    [
        "xoxp-1-",
        "xapp-1-",
        "sk-ant-api03-",
        "rk_live_",
        "github_pat_",
        "glpat-",
        "AIza",
        "hf_",
        "npm_",
    ],
)
@pytest.mark.parametrize("setting", ["Use {}.", r'"a\n{}"', "?q=a%20{}&b=1", "`X={}`"])
def test_a_vendors_key_is_masked_wherever_it_stands(prefix, setting):
    assert mask(setting.format(prefix + KEY)) == setting.format(MASK)


@pytest.mark.parametrize("value", [KEY, HASH, UUID])
@pytest.mark.parametrize(
    "setting",
    [
        "The token for staging is {}.",
        "**API key:** `{}`",
        "API key (prod): {}",
        "| API key | {} |",
        "The secret is:\n```\n{}\n```",
        '{{"client_secret": "{}"}}',
        r"{{\"apiKey\": \"{}\"}}",
        "STRIPE_KEY={}",
        "https://e.com/?access_token={}&a=1",
        "https://e.com/f?sig={}&a=1",
        "deploy --token {} now",
        "Authorization: Basic {}",
        "Cookie: session={}; a=1",
        "https://discord.com/api/webhooks/12/{}",
    ],
)
def test_a_value_labelled_as_a_credential_is_masked(setting, value):
    assert mask(setting.format(value)) == setting.format(MASK)


@pytest.mark.parametrize(
    "setting",
    [
        "The password is {}.",
        "DB_PASSWORD={}",
        "redis://:{}@cache:6379",
        "curl -u ana:{} https://e.com",
        "mysql -u ana -p{} sales",
    ],
)
@pytest.mark.parametrize("password", ["hunter22", "Tr0ub@dor!"])
def test_a_password_is_masked_though_it_is_short(setting, password):
    assert mask(setting.format(password)) == setting.format(MASK)


@pytest.mark.parametrize("newline", ["\n", r"\n", "\n> "])
@pytest.mark.parametrize("ending", ["{n}Qw=={n}-----END PRIVATE KEY-----", "\n\nRotate it."])
def test_a_private_key_is_masked_even_when_cut_short(newline, ending):
    body = newline.join(["-----BEGIN PRIVATE KEY-----", KEY, KEY])

    masked = mask(body + ending.format(n=newline))

    assert KEY not in masked
    assert "Qw" not in masked
    assert masked.endswith(ending[-10:])


@pytest.mark.parametrize(
    "text",
    [
        f"Order {UUID} shipped from commit {HASH}, tracking {KEY}.",
        f'{{"next_page_token": "{KEY}", "idempotency_key": "{KEY}"}}',
        f"The key is {UUID}",
        "key: reports/2024/q3_summary_final.csv",
        "The password is required, and the password is 12+ characters.",
        'password = os.environ["DB_PASSWORD"]',
        "postgres://app:${DB_PASSWORD}@db and https://e.com:8080/a@b",
        "API_KEY=your_api_key_goes_here",
        "token = self.oauth2Client.accessToken",
        "secret: prod/db-credentials-v2",
        "sk-learn-migration-checklist-2024 and task-management-system-overhaul",
        "Bearer authentication/authorization",
    ],
)
def test_ids_names_and_code_are_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize("spell", [str, quote, quote_plus, escape, lambda s: json.dumps(s)[1:-1]])
def test_a_configured_secret_is_masked_in_every_spelling(spell):
    secret = 'a b/c&d<e>"é'

    assert mask(f"({spell(secret)})", [secret]) == f"({MASK})"


def test_a_secret_that_contains_another_is_masked_whole():
    assert mask("orchard-gate", ["orchard", "orchard-gate"]) == MASK


def test_a_blank_or_tiny_value_masks_nothing():
    assert mask("true, 1", ["", " ", "1", "true"]) == "true, 1"
