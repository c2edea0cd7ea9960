import json
import random
import re
import string
from urllib.parse import quote, quote_plus

import pytest

from lucy.pipeline.mrkdwn import escape
from lucy.pipeline.secrets import MASK, mask
from lucy.pipeline.secrets.shapes import SHAPES, SHORTEST_KEY
from world.files import read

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
        "https://api.e.com/v1?token={}",
        "<apiKey>{}</apiKey>",
        "- name: API_TOKEN\n  value: {}",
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
        "user: marta pw: {}",
        "pwd={};",
        "smtp_pass = {}",
        "<password>{}</password>",
        "Use this for the password: {}",
        "jdbc:mysql://db/sales?user=ana&password={}",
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
        "Parcel tracking token: 1Z999AA10123456784",
        "Booking token: 7KQ2M9XW4B8ZP3NH5D",
        f"Spreadsheet key: {KEY}, Figma key: {KEY}",
        "Ticket for the password: OPS-20417",
        "privateKey = keyPair.privateKey; apiKey = getApiKeyFromVault2(); secret = jwtSecretForEnv",
        "password = form.password1, password=hashed_pw2",
        "first_pass=1200.50, second pass: 130075, bypass=route66a",
        f"The token 0x{HASH} is a contract.",
        "arn:aws:secretsmanager:eu-west-1:123456789012:secret:Ab3dEf9xQ7w2Zk4m",
        "Policy pol_2024118837 covers sk-20240917-blue-xl-000123.",
        "Meeting password: 482913",
    ],
)
def test_ids_names_and_code_are_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize("name", ["pwd", "passcode", "resourcekey", "rlkey", "key", "token"])
@pytest.mark.parametrize(
    "link", ["https://e.com/j/81?{}={}", "<https://e.com/?a=1&amp;{}={}|join>"]
)
def test_a_link_that_is_meant_to_be_shared_keeps_its_passcode(link, name):
    assert mask(link.format(name, KEY)) == link.format(name, KEY)


@pytest.mark.parametrize(
    "table",
    [
        "User name,Password,Access key ID,Secret access key\r\nana,{password},A1,{key}\r\n",
        'name;client_secret;pw\n"Ruiz; Ana";"{key}";{password}\nBo;;none',
        "API key\tPassword\n{key}\t{password}",
        "| Service | **API key** | Password |\n|-|-|-|\n| Mail | `{key}` | {password} |",
        r'{{"text": "user,password,api_key\nana,{password},{key}\nbo,,"}}',
    ],
)
def test_a_column_headed_as_credentials_is_masked(table):
    masked = mask(table.format(key=f"{KEY}/+a", password="Tr0ub4dor!"))

    assert masked == table.format(key=MASK, password=MASK)


@pytest.mark.parametrize("rows", [1, 2_000])
def test_a_file_of_access_keys_is_masked_as_it_is_read(rows):
    content = "User name,Secret access key\n" + f"deployer,{KEY}\n" * rows

    masked = mask(read("keys.csv", content).text)

    assert f"deployer | {MASK}" in masked
    assert KEY[:8] not in masked


@pytest.mark.parametrize(
    "text",
    [
        f"Key,Summary,Tracking token\n{UUID},Late,{KEY}",
        "user,password,password_changed\nana,required,2024-05-01T10:00",
        f"user,password\nana,\n\ncommit,{HASH}",
    ],
)
def test_other_columns_and_later_lines_are_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "manifest",
    [
        "kind: Secret\nmetadata:\n  name: db\ndata:\n  dsn: {0}\n  user: '{0}'\ntype: Opaque",
        "apiVersion: v1\nstringData:\n  config: |\n    {0}\n\n  b: ${{B}}\nkind: Secret\n",
        "items:\n- apiVersion: v1\n  data:\n    a: {0}\n  kind: Secret\n"
        "- apiVersion: v1\n  data:\n    level: debug\n  kind: ConfigMap",
        "kind: ConfigMap\ndata:\n  level: debug\n---\nkind: Secret\ndata:\n  a: {0}",
        '{{"data": {{"a": "{0}", "b": "{0}"}}, "kind": "Secret", "type": "Opaque"}}',
        r'"{{\"kind\":\"Secret\",\"data\":{{\"a\":\"{0}\"}}}}"',
    ],
)
def test_a_kubernetes_secret_keeps_its_names_and_loses_its_values(manifest):
    masked = mask(manifest.format("YWRtaW4="))

    assert masked == manifest.format(MASK) == mask(masked)


@pytest.mark.parametrize("spell", [str, quote, quote_plus, escape, lambda s: json.dumps(s)[1:-1]])
def test_a_configured_secret_is_masked_in_every_spelling(spell):
    secret = 'a b/c&d<e>"é'

    assert mask(f"({spell(secret)})", [secret]) == f"({MASK})"


def test_a_secret_that_contains_another_is_masked_whole():
    assert mask("orchard-gate", ["orchard", "orchard-gate"]) == MASK


def test_a_blank_or_tiny_value_masks_nothing():
    assert mask("true, 1", ["", " ", "1", "true"]) == "true, 1"


def test_no_vendors_key_can_be_shorter_than_the_words_that_are_searched_for_one():
    shortest = [re._parser.parse(s.pattern).getwidth()[0] for s in SHAPES if s.is_one_word]
    assert min(shortest) == SHORTEST_KEY
