"""Requests and responses, as API Gateway would pass them."""

from types import SimpleNamespace

import pytest
from werkzeug.wrappers import Request

from lucy.local import gateway
from lucy.local.resources import Route

ROUTES = [Route("GET", "/a/{rest+}"), Route("GET", "/a/{one}"), Route("GET", "/a/b.c")]


@pytest.mark.parametrize(
    ("path", "key", "parameters"),
    [
        ("/a/b.c", "GET /a/b.c", None),
        ("/a/bxc", "GET /a/{one}", {"one": "bxc"}),
        ("/a/b/c", "GET /a/{rest+}", {"rest": "b/c"}),
    ],
)
def test_the_most_specific_route_takes_a_request(path, key, parameters):
    request = Request.from_values(path)
    event = gateway.http_event(request, gateway.route_for(request, ROUTES))
    assert (event["routeKey"], event.get("pathParameters")) == (key, parameters)


@pytest.mark.parametrize(("method", "path"), [("POST", "/a/b"), ("GET", "/a/"), ("GET", "/ab")])
def test_another_method_or_an_empty_segment_has_no_route(method, path):
    assert gateway.route_for(Request.from_values(path, method=method), ROUTES) is None


def test_cookies_travel_beside_the_headers_in_both_directions():
    events = []
    result = {"statusCode": 302, "cookies": ["c=3; HttpOnly", "d=4"]}
    pool = SimpleNamespace(invoke=lambda event: events.append(event) or result)
    request = Request.from_values("/a/b", headers={"Cookie": "a=1; b=2"})

    response = gateway.forward(request, ROUTES[1], pool)

    assert events[0]["cookies"] == ["a=1", "b=2"]
    assert "cookie" not in events[0]["headers"]
    assert response.headers.getlist("Set-Cookie") == result["cookies"]
