"""API Gateway's part: HTTP requests become payload 2.0 events, and results become responses."""

import base64
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress

from werkzeug.wrappers import Request, Response

from lucy.conversation import Json
from lucy.local.pool import Pool
from lucy.local.resources import Route
from lucy.local.serving import json_response
from lucy.local.worker import InvocationFailed

LARGEST_BODY = 6 * 1024 * 1024
"""Lambda's limit on an event."""


def route_for(request: Request, routes: Iterable[Route]) -> Route | None:
    """Of the routes that match, the most specific."""
    found = (r for r in routes if r.parameters_in(request.method, request.path) is not None)
    return min(found, key=lambda each: ("+}" in each.path, each.path.count("{")), default=None)


def forward(request: Request, route: Route, pool: Pool) -> Response:
    try:
        result = pool.invoke(http_event(request, route))
    except InvocationFailed:
        return json_response({"message": "Internal Server Error"}, 500)
    if not (isinstance(result, dict) and "statusCode" in result):
        return json_response(result)
    body = result.get("body") or ""
    content = base64.b64decode(body) if result.get("isBase64Encoded") else body
    response = Response(content, result["statusCode"], result.get("headers"))
    for cookie in result.get("cookies", ()):
        response.headers.add("Set-Cookie", cookie)
    return response


def http_event(request: Request, route: Route | None = None) -> Json:
    route = route or Route(request.method, request.path)
    key = f"{route.method} {route.path}"
    headers = {name.lower(): value for name, value in request.headers}
    cookies = (each.strip() for each in headers.pop("cookie", "").split(";"))
    if_any = {
        "cookies": list(filter(None, cookies)),
        "pathParameters": route.parameters_in(request.method, request.path),
        "queryStringParameters": {name: ",".join(each) for name, each in request.args.lists()},
    }
    return {
        "version": "2.0",
        "routeKey": key,
        "rawPath": request.path,
        "rawQueryString": request.query_string.decode(errors="replace"),
        "headers": headers,
        "requestContext": {
            "http": {
                "method": request.method,
                "path": request.path,
                "protocol": "HTTP/1.1",
                "sourceIp": request.remote_addr,
                "userAgent": request.user_agent.string,
            },
            "domainName": request.host,
            "requestId": str(uuid.uuid4()),
            "routeKey": key,
            "stage": "$default",
            "timeEpoch": int(time.time() * 1000),
        },
        **{name: value for name, value in if_any.items() if value},
        **_body(request),
    }


def _body(request: Request) -> Json:
    """The event's body. API Gateway passes JSON and text as is, and encodes all else."""
    content = request.get_data()
    if not content:
        return {"isBase64Encoded": False}
    if request.is_json or request.mimetype.startswith("text/"):
        with suppress(UnicodeDecodeError):
            return {"body": content.decode(), "isBase64Encoded": False}
    return {"body": base64.b64encode(content).decode(), "isBase64Encoded": True}
