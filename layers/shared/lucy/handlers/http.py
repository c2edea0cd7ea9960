"""API Gateway's payload 2.0."""

import base64
from http import HTTPStatus

from lucy.conversation import Json


def body_of(request: Json) -> bytes:
    text = request.get("body") or ""
    return base64.b64decode(text) if request.get("isBase64Encoded") else text.encode()


def text_response(status: HTTPStatus, text: str) -> Json:
    return {"statusCode": status.value, "headers": {"content-type": "text/plain"}, "body": text}
