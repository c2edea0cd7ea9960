"""HTTP servers that listen on loopback and nowhere else."""

import json
import socket
import threading
from collections.abc import Callable
from typing import Any, Self

from werkzeug.serving import WSGIRequestHandler, make_server
from werkzeug.wrappers import Request, Response

HOST = "127.0.0.1"

Answer = Callable[[Request], Response]


class LoopbackServer:
    """Answers each request in a thread of its own, from creation until `close`."""

    def __init__(self, answer: Answer, port: int = 0) -> None:
        # Bound here because werkzeug ends the process when the port is taken.
        with socket.create_server((HOST, port), backlog=256) as listener:
            self._server = make_server(
                HOST,
                port,
                Request.application(answer),
                threaded=True,
                request_handler=_QuietHandler,
                fd=listener.fileno(),
            )
        self.url = f"http://{HOST}:{self._server.port}"
        self._is_open = True
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self) -> None:
        if not self._is_open:
            return
        self._is_open = False
        # One last connection wakes the thread, which therefore never has to poll.
        socket.create_connection((HOST, self._server.port)).close()
        self._thread.join()
        self._server.server_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _serve(self) -> None:
        while self._is_open:
            self._server.handle_request()


class _QuietHandler(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def log_request(self, *_: object) -> None:
        """Keep routine requests out of the log."""


def json_response(body: Any, status: int = 200) -> Response:
    return Response(json.dumps(body), status, mimetype="application/json")
