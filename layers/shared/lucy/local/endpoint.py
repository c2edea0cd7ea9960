"""Stands in for the sandbox's gateway endpoint, and for S3's check of a presigned link.

A sandbox has a network of its own. It opens a port there and hands it out, and requests to that
port are answered from here: those for the links of its own command, and no others.
"""

import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler
from shutil import copyfileobj
from socketserver import BaseServer
from urllib.parse import urlsplit

from lucy.conversation import Json
from lucy.local.serving import HOST

PORT = 9000
OPEN_THE_PORT = f"""
import os, socket, sys
port = socket.create_server(("{HOST}", {PORT}))
with socket.socket(fileno=int(sys.argv[1])) as out:
    socket.send_fds(out, [b"."], [port.fileno()])
os.execv(sys.executable, [sys.executable, *sys.argv[2:]])
"""
"""Runs first in the sandbox. Its arguments are the socket to the outside, and then Python's."""


class Endpoint(BaseServer):
    def __init__(self, event: Json) -> None:
        super().__init__((HOST, PORT), _Forwarder)
        self.links: dict[tuple[str, str], str] = {}
        self.event: Json = event | {
            "address": HOST,
            "files": {name: self._admit("GET", link) for name, link in event["files"].items()},
            "links": [self._admit("PUT", link) for link in event["links"]],
        }
        """The event with links that lead here. The real ones hold the local stack's access key."""

    def _admit(self, method: str, link: str) -> str:
        path = f"/{len(self.links)}?signed"
        self.links[method, path] = link
        return f"http://{HOST}:{PORT}{path}"

    @contextmanager
    def served(self) -> Iterator[socket.socket]:
        """Yields the socket for `OPEN_THE_PORT`, and answers until the block ends."""
        ours, theirs = socket.socketpair()
        ports: list[socket.socket] = []
        thread = threading.Thread(target=self._serve, args=(ours, ports), daemon=True)
        thread.start()
        with ours, theirs:
            try:
                yield theirs
            finally:
                for each in (ours, *ports):  # This wakes the thread.
                    with suppress(OSError):
                        each.shutdown(socket.SHUT_RDWR)

    def _serve(self, ours: socket.socket, ports: list[socket.socket]) -> None:
        with (
            suppress(OSError, IndexError),
            socket.socket(fileno=socket.recv_fds(ours, 1, 1)[1][0]) as port,
        ):
            ports.append(port)
            while True:
                connection, address = port.accept()
                with connection, suppress(OSError, ValueError):
                    self.finish_request(connection, address)


class _Forwarder(BaseHTTPRequestHandler):
    server: Endpoint
    timeout = 15

    def _forward(self) -> None:
        if (link := self.server.links.get((self.command, self.path))) is None:
            self.send_error(403)
            return
        url, body = urlsplit(link), self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name: self.headers[name] for name in ("if-none-match",) if name in self.headers}
        if self.command == "PUT" and headers != {"if-none-match": "*"}:  # It is a signed header.
            self.send_error(403)
            return
        with closing(HTTPConnection(HOST, url.port)) as moto:
            moto.request(self.command, f"{url.path}?{url.query}", body or None, headers)
            response = moto.getresponse()
            self.send_response(response.status)
            self.send_header("content-length", response.getheader("content-length", "0"))
            self.end_headers()
            copyfileobj(response, self.wfile)

    do_GET = do_PUT = _forward  # noqa: N815

    def log_message(self, *_: object) -> None:
        """Keep routine requests out of the log."""
