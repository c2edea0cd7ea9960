"""The demo model on loopback. The agent reaches it as it would any other endpoint."""

import secrets
import socket
from typing import IO

from lucy.local.model import weights
from lucy.local.pool import Pool
from lucy.local.serving import HOST
from lucy.local.worker import Program

CONTEXT_TOKENS = 16_384
DEFAULTS = {
    "LUCY_CONTEXT_TOKENS": str(CONTEXT_TOKENS),
    "LUCY_MAX_OUTPUT_TOKENS": "1024",
    "LUCY_SILENCE_SECONDS": "240",  # A laptop reads a long prompt slowly, and in silence.
}


class DemoModel:
    """The demo model's server. Its address is known at once, and it answers after `load`."""

    def __init__(self) -> None:
        self._key = f"local-{secrets.token_hex(16)}"
        # The port is held until the engine takes it, so that no other part of the stack does.
        self._reserved = socket.create_server((HOST, 0))
        self._port = self._reserved.getsockname()[1]
        self.settings = {
            "OPENAI_BASE_URL": f"http://{HOST}:{self._port}/v1",
            "OPENAI_API_KEY": self._key,
            "LUCY_MODEL": weights.MODEL,
        }

    def load(self, log: IO[str]) -> Pool:
        """Fetch the model if need be, and begin serving it from a process of its own."""
        environment = {
            "MODEL_FILE": str(weights.fetch()),
            "MODEL_HOST": HOST,
            "MODEL_PORT": str(self._port),
            "MODEL_KEY": self._key,
            "MODEL_CONTEXT": str(CONTEXT_TOKENS),
        }
        self.close()
        program = Program("demo model", "lucy.local.model.engine", 10, environment=environment)
        return Pool(program, log, warm=1, size=1)

    def close(self) -> None:
        self._reserved.close()
