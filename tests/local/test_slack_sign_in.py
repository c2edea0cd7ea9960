"""Sign in with Slack on the stand-in, as a browser and the real Slack SDK use it."""

from urllib.parse import parse_qsl, urlsplit

import httpx2
import jwt
import pytest
from bs4 import BeautifulSoup
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from lucy.local.slack import TEAM, SlackServer, Workspace

BACK = "https://lucy.example/accounts/slack"


class App:
    def __init__(self):
        self.now = 1_800_000_000
        self.slack = Workspace(now=lambda: self.now)
        self.slack.redirect_urls.append(BACK)
        self.ada = self.slack.add_person("Ada")
        self.server = SlackServer(self.slack)

    def authorize(self, **changes):
        asked = {"response_type": "code", "scope": "openid", "client_id": self.slack.client_id}
        asked |= {"redirect_uri": BACK, "state": "a&b", "nonce": "once"} | changes
        return get(f"{self.server.url}/openid/connect/authorize", params=asked)

    def code(self, **changes):
        return query(self.authorize(**changes, **{"as": self.ada.id}))["code"]

    def exchange(self, code, **changes):
        client = {"client_id": self.slack.client_id, "client_secret": self.slack.client_secret}
        args = client | {"code": code, "redirect_uri": BACK} | changes
        try:
            return WebClient(base_url=self.server.api_url).openid_connect_token(**args)
        except SlackApiError as error:
            return error.response["error"]


def get(url, **more):
    return httpx2.get(url, trust_env=False, **more)


def query(response):
    return dict(parse_qsl(urlsplit(response.headers["location"]).query))


@pytest.fixture
def app():
    app = App()
    with app.server:
        yield app


def test_whoever_signs_in_is_named_in_a_token_that_slacks_key_verifies(app):
    app.slack.add_person("Alerts", is_bot=True)
    app.slack.change(app.slack.add_person("Gone"), has_left=True)
    [link] = BeautifulSoup(app.authorize().text, "lxml").find_all("a")
    back = query(get(link["href"]))

    token = app.exchange(back["code"])["id_token"]

    [key] = get(f"{app.server.url}/openid/connect/keys").json()["keys"]
    expected = {"audience": app.slack.client_id, "issuer": "https://slack.com"}
    untimed = {"verify_exp": False, "verify_iat": False}
    claims = jwt.decode(token, jwt.PyJWK(key), ["RS256"], untimed, **expected)
    assert (link.text, back["state"], claims["nonce"]) == ("Continue as Ada", "a&b", "once")
    assert claims["https://slack.com/user_id"] == app.ada.id
    assert claims["https://slack.com/team_id"] == TEAM
    assert claims["exp"] > app.now


@pytest.mark.parametrize(
    "change",
    [
        {"response_type": "token"},
        {"scope": "profile"},
        {"scope": "openid chat:write"},
        {"client_id": "1.2"},
        {"redirect_uri": f"{BACK}er"},
        {"redirect_uri": f"{BACK}/../x"},
        {"redirect_uri": BACK.replace("lucy", "other")},
        {"as": "U0LUCY"},
    ],
)
def test_a_request_that_slack_would_refuse_sends_the_browser_nowhere(app, change):
    assert app.authorize(**{"as": app.ada.id} | change).status_code == 400


def test_a_code_works_once_within_ten_minutes_for_the_app_that_asked(app):
    code, late = app.code(), app.code()

    assert app.exchange(code, client_id="1.2") == "invalid_client_id"
    assert app.exchange(code, client_secret=app.slack.token) == "bad_client_secret"
    assert app.exchange(code)["ok"]
    assert app.exchange(code) == "invalid_code"
    assert app.exchange(app.code(), redirect_uri=None) == "bad_redirect_uri"
    challenged = app.code(code_challenge="x", code_challenge_method="S256")
    assert app.exchange(challenged, code_verifier="y") == "invalid_code_verifier"
    app.now += 601
    assert app.exchange(late) == "invalid_code"
