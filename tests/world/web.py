"""A web with no sockets in it, and Tavily on loopback."""

import httpx2

from lucy.clients.web.fetch import Network
from lucy.local.serving import LoopbackServer, json_response

PUBLIC = "93.184.216.34"
TAVILY_KEY = "tvly-4be1c07d92aa"


class Web:
    def __init__(self):
        self.pages, self.names, self.requests, self.time = {}, {}, [], 0
        self.network = Network(
            lambda host: self.names.get(host, [PUBLIC]),
            lambda: httpx2.MockTransport(self._answer),
            lambda: self.time,
        )

    def serve(self, url, body="", status=200, **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        self.pages[url] = status, {"content-type": "text/html", **named}, body

    @property
    def visited(self):
        return list(map(_url, self.requests))

    def _answer(self, request):
        self.requests.append(request)
        status, headers, body = self.pages.get(_url(request), (404, {}, b""))
        body = body.encode() if isinstance(body, str) else body
        chunks = iter([body]) if isinstance(body, bytes) else body
        return httpx2.Response(status, headers=headers, content=chunks)


def _url(request):
    return f"{request.url.scheme}://{request.headers['host']}{request.url.raw_path.decode()}"


class Tavily(LoopbackServer):
    def __init__(self):
        self.results, self.asked = [], []
        super().__init__(self._answer)

    def _answer(self, request):
        if request.headers.get("authorization") != f"Bearer {TAVILY_KEY}":
            return json_response({"detail": {"error": "Unauthorized"}}, 401)
        if (request.method, request.path) != ("POST", "/search"):
            return json_response({}, 404)
        self.asked.append(request.json)
        return json_response({"query": request.json["query"], "results": self.results})
