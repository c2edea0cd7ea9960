"""API Gateway to the pages by which a person connects an account."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from html import escape
from http import HTTPStatus
from urllib.parse import parse_qsl

from lucy.clients.mcp_oauth import METADATA_DOCUMENT, NotConnected, metadata_document
from lucy.config import Settings
from lucy.conversation import Json
from lucy.flows.connecting import Connecting
from lucy.handlers import wiring
from lucy.store.links import VISITS
from lucy.telemetry import count, log_failure, logger

COOKIE = "lucy_visit"
_HEADERS = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": (
        "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
    ),
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}
_PAGE = (
    '<!DOCTYPE html><html lang="en"><meta name="viewport" content="width=device-width">'
    '<meta name="color-scheme" content="light dark"><title>{0}</title>'
    '<body style="font:1.1rem/1.5 system-ui;max-width:34rem;margin:15vh auto;padding:0 1rem">'
    "<h1>{0}</h1><p>{1}</p>"
)


@wiring.FromSettings
def _connecting(settings: Settings) -> Connecting:
    kms = partial(wiring.aws, "kms")
    return Connecting(settings, wiring.table(), wiring.queue(), kms, settings.accounts_url)


def handler(event: Json, _context: object) -> Json:
    return serve(_connecting, event)


def serve(connecting: Callable[[], Connecting], request: Json) -> Json:
    try:
        flow, host = connecting(), request["requestContext"]["domainName"]
        return _step(replace(flow, base_url=flow.base_url or f"https://{host}/accounts"), request)
    except NotConnected as refusal:
        logger.warning("An account was not connected", cause=str(refusal))
        return _page(HTTPStatus.BAD_REQUEST, "That didn't work", str(refusal))
    except Exception as error:  # noqa: BLE001  Whatever it was, a person is looking at the page.
        log_failure("Connecting an account failed", error)
        count("Errors")
    again = "Load this page again, or else open the link in Slack once more."
    return _page(HTTPStatus.INTERNAL_SERVER_ERROR, "Something failed on my side", again)


def _step(flow: Connecting, request: Json) -> Json:
    step, query = request["pathParameters"]["proxy"], request.get("rawQueryString", "")
    cookie = dict(each.partition("=")[::2] for each in request.get("cookies", ())).get(COOKIE, "")
    if link := re.fullmatch(r"connect/([A-Z0-9]{1,32})/([0-9a-f]{24})", step):
        cookie, url = flow.follow(*link.groups())
        secure = "; Secure" if flow.base_url.startswith("https:") else ""
        terms = f"Path=/accounts; Max-Age={VISITS.lifetime}; HttpOnly; SameSite=Lax{secure}"
        return _redirect(url) | {"cookies": [f"{COOKIE}={cookie}; {terms}"]}
    if step == "slack":
        given = dict(parse_qsl(query))
        return _redirect(flow.signed_in(cookie, given.get("state", ""), given.get("code", "")))
    if re.fullmatch(r"\w+/callback", step):
        server, goes_on = flow.consented(cookie, f"{flow.base_url}/{step}?{query}")
        then = (
            "I'll go on in Slack." if goes_on else "If I haven't answered in Slack, ask me again."
        )
        done = f"You can close this page. {then} My Home tab can disconnect it."
        return _page(HTTPStatus.OK, f"Your {server} account is connected", done)
    if step == METADATA_DOCUMENT:
        document = json.dumps(metadata_document(flow.base_url, flow.settings.name))
        return {
            "statusCode": 200,
            "headers": {"content-type": "application/json"},
            "body": document,
        }
    return _page(HTTPStatus.NOT_FOUND, "There is no such page", "Open the link in Slack again.")


def _redirect(url: str) -> Json:
    return {"statusCode": 302, "headers": _HEADERS | {"location": url}, "body": ""}


def _page(status: HTTPStatus, title: str, text: str) -> Json:
    body = _PAGE.format(escape(title), escape(text))
    return {"statusCode": status.value, "headers": _HEADERS, "body": body}
