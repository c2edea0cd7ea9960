"""What the tests of the `lucy` command share."""

import os
import re
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from lucy import config
from lucy.local.serving import LoopbackServer, json_response

LUCY = str(Path(sys.executable).with_name("lucy"))
PATIENCE = 180
"""Only so that a hang ends. Nothing here is timed."""


def environment(data, **settings):
    """This process's environment, with `settings` in place of the developer's own."""
    own = config.collect(os.environ)
    kept = {name: value for name, value in os.environ.items() if name not in own}
    return kept | {"LUCY_DATA_DIR": str(data)} | settings


def eventually(look):
    give_up = time.monotonic() + PATIENCE
    while not (found := look()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.02)
    return found


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    # In a container, nothing may collect an orphan that has ended.
    status = Path(f"/proc/{pid}/status")
    try:
        return "zombie" not in status.read_text()
    except OSError:
        return not Path("/proc/self").exists()


class TextModel(LoopbackServer):
    """Answers with whatever `script` makes of the last message. Side calls learn nothing."""

    def __init__(self):
        self.script = lambda _: "Noted."
        self.requests = []
        super().__init__(self._answer)
        self.settings = {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": "scripted-model-key",
            "LUCY_MODEL": "scripted",
            "LUCY_MODEL_UTILITY": "aside",
        }

    def _answer(self, request):
        body, content = request.get_json(), "{}"
        if body["model"] != "aside":
            self.requests.append(body["messages"])
            content = self.script(body["messages"][-1]["content"])
        message = {"role": "assistant", "content": content}
        return json_response({"choices": [{"message": message, "finish_reason": "stop"}]})


class Screen:
    """All the text that has been written to a terminal."""

    def __init__(self, terminal):
        self._written = b""
        threading.Thread(target=self._read, args=(terminal,), daemon=True).start()

    def _read(self, terminal):
        with suppress(OSError):
            while more := os.read(terminal, 4096):
                self._written += more

    def shows(self, words):
        return words in re.sub(r"\x1b\[[\d;?]*\w", "", self._written.decode(errors="replace"))
