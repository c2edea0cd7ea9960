"""API Gateway to a published page."""

import os
from functools import partial
from html import escape

from lucy.conversation import Json
from lucy.handlers import wiring
from lucy.store.pages import Bucket

_HEADERS = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": (
        "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; "
        "style-src 'unsafe-inline'; img-src data:; font-src data:; media-src data:; "
        "form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "x-dns-prefetch-control": "off",
    "x-robots-tag": "noindex",
}
# No policy stops a top-level page from sending the browser elsewhere. In a frame, this one does.
_FRAME = (
    '<!DOCTYPE html><meta name="viewport" content="width=device-width"><title>Lucy Spaces</title>'
    '<iframe sandbox="allow-scripts" title="The page" '
    'style="position:fixed;inset:0;width:100%;height:100%;border:0" srcdoc="{}"></iframe>'
)


def handler(event: Json, _context: object) -> Json:
    bucket = Bucket(partial(wiring.aws, "s3"), os.environ["LUCY_SPACES_BUCKET"])
    return serve(bucket, event["rawPath"].rpartition("/")[2], wiring.CLOCK.now())


def serve(bucket: Bucket, token: str, now: float) -> Json:
    html = bucket.get(token, now)
    body = "This page has expired, or never was." if html is None else _FRAME.format(escape(html))
    return {"statusCode": 404 if html is None else 200, "headers": _HEADERS, "body": body}
