"""A server that is a bare socket, since only that shows what becomes of a connection."""

import socket
import threading
from queue import SimpleQueue


class Peer:
    """Sends `opening` for each request, and `drip` whenever the line has been idle a moment."""

    def __init__(self):
        self.opening, self.drip, self.connections = b"", b"", 0
        self.asked, self.closed = threading.Event(), SimpleQueue()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            connection, _ = self._listener.accept()
            self.connections += 1
            threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection):
        connection.settimeout(0.1)
        with connection:
            while self._pass(connection):
                pass
        self.closed.put(True)

    def _pass(self, connection):
        try:
            try:
                heard = connection.recv(1 << 20)
            except TimeoutError:
                connection.sendall(self.drip)
                return True
            if heard.endswith(b"}"):
                connection.sendall(self.opening)
                self.asked.set()
        except OSError:
            return False
        return bool(heard)
