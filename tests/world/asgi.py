"""Serves an app of the official MCP SDK on loopback."""

import socket
import threading
import time

import uvicorn


class AsgiServer:
    """It has its URL before it has its app, since an app may need to know that."""

    def __init__(self):
        self._listener = socket.create_server(("127.0.0.1", 0))
        # Or each answer waits 40 ms between its headers and its body.
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.origin = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.url = f"{self.origin}/mcp"

    def serve(self, app):
        self._web = uvicorn.Server(uvicorn.Config(app, log_config=None, log_level="critical"))
        threading.Thread(target=self._web.run, args=([self._listener],), daemon=True).start()
        while not self._web.started:
            time.sleep(0.01)

    def close(self):
        self._web.should_exit = True
