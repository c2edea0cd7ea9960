"""A person's browser. Her own pages go to their handler, and all else over HTTP."""

import json
import re
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

import httpx2

from world.model import use

BASE = "https://accounts.example/accounts"


def set_up_accounts(office, aws, server, **entry):
    server.reset()
    office.slack.redirect_urls.append(f"{BASE}/slack")
    office.configure(
        LUCY_MCP_CONFIG=json.dumps(
            {"mcpServers": {"notes": {"url": server.url, "oauth": True, **entry}}}
        ),
        LUCY_ACCOUNTS_URL=BASE,
        LUCY_ACCOUNTS_KEY_ID=aws.client("kms").create_key()["KeyMetadata"]["Arn"],
        SLACK_CLIENT_ID=office.slack.client_id,
        SLACK_CLIENT_SECRET=office.slack.client_secret,
    )


def links_for(office, person):
    """The Connect links that stand in their DM, oldest first."""
    dm = office.slack.dm_of(person)
    threads = [office.slack.thread(each) for each in office.slack.messages(dm)] if dm else []
    return list(dict.fromkeys(re.findall(rf"<({BASE}/connect/[^|]+)\|", json.dumps(threads))))


@dataclass
class Page:
    url: str
    status: int
    text: str


class Browser:
    """It is signed in to Slack as its person, and to the app under their name in lower case."""

    def __init__(self, office, person):
        self._office, self._person, self.cookies = office, person, []

    def open(self, url, stop_at=None):
        """Follow redirects to a page. With `stop_at`, return the first URL that holds it."""
        while not (stop_at and stop_at in url):
            page, location = self._get(url)
            if not location:
                return page
            url = urljoin(url, location)
        return url

    def back_from_slack(self, link):
        """The URL to which Slack sends it, not yet opened."""
        asked = self.open(link)
        assert "/openid/connect/authorize" in asked.url, asked.text
        return self.open(f"{asked.url}&as={self._person.id}", stop_at=f"{BASE}/slack?")

    def back_from_consent(self, link, choice=None):
        asked = self.open(self.back_from_slack(link))
        assert "/consent" in asked.url, asked.text
        return self.consent(asked.url, choice)

    def consent(self, url, choice=None):
        choice = choice or f"account={self._person.name.lower()}"
        return self.open(f"{url}&{choice}", stop_at="/callback?")

    def connect(self):
        """Go all the way with their newest link, and let the workers finish."""
        page = self.open(self.back_from_consent(links_for(self._office, self._person)[-1]))
        assert page.status == 200, page.text
        self._office.work()

    def _get(self, url):
        if not url.startswith(BASE):
            got = httpx2.get(url, trust_env=False)
            return Page(url, got.status_code, got.text), got.headers.get("location")
        parts = urlsplit(url)
        request = {
            "requestContext": {"domainName": parts.netloc},
            "pathParameters": {"proxy": parts.path.removeprefix("/accounts/")},
            "rawQueryString": parts.query,
        }
        got = self._office.run_accounts(
            request | ({"cookies": self.cookies} if self.cookies else {})
        )
        self.cookies = [each.partition(";")[0] for each in got.get("cookies", ())] or self.cookies
        return Page(url, got["statusCode"], got["body"]), got["headers"].get("location")


def connected(office, person):
    """Have them connect their account, by way of a request."""
    office.model.script = use("notes__open_account", {})
    office.ask("open my notes", by=person)
    Browser(office, person).connect()
