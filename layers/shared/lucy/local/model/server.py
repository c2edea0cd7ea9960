"""The model behind a chat-completions endpoint, so that the agent treats it like any other."""

import json
import secrets
import time
import uuid
from typing import IO

from werkzeug.wrappers import Request, Response

from lucy.local.model import weights
from lucy.local.model.prompt import simplify
from lucy.local.pool import Pool
from lucy.local.serving import LoopbackServer, json_response
from lucy.local.template import Json
from lucy.local.worker import InvocationFailed, Program

MAX_TOKENS = 256
TIMEOUT_SECONDS = 180


class ModelServer(LoopbackServer):
    """Has its address from the start, and answers once `load` has been called."""

    def __init__(self) -> None:
        self.key = f"local-{secrets.token_hex(16)}"
        self._pool: Pool | None = None
        super().__init__(self._answer)
        self.api_url = f"{self.url}/v1"

    def load(self, log: IO[str]) -> Pool:
        """Download the model if need be, and begin loading it in a process of its own."""
        environment = {"MODEL_FOLDER": str(weights.fetch()), "RUST_LOG": "error"}
        engine = "lucy.local.model.engine"
        program = Program("demo model", engine, TIMEOUT_SECONDS, environment=environment)
        self._pool = Pool(program, log, warm=1, size=1)
        return self._pool

    def _answer(self, request: Request) -> Response:
        if request.headers.get("authorization") != f"Bearer {self.key}":
            return _error(401, "Unknown key.")
        if (request.method, request.path) != ("POST", "/v1/chat/completions"):
            return _error(404, "Only chat completions are served.")
        try:
            event = _event(json.loads(request.get_data()))
        except (AttributeError, KeyError, TypeError, ValueError):
            return _error(400, "Expected a chat completion request without streaming.")
        if self._pool is None:
            return _error(503, "The model is not loaded.")
        try:
            return json_response(_completion(self._pool.invoke(event)))
        except InvocationFailed:
            return _error(500, "The model failed.")


def _event(body: Json) -> Json:
    if body.get("stream"):
        raise ValueError("stream")
    asked = int(body.get("max_completion_tokens") or MAX_TOKENS)
    return {"messages": simplify(body["messages"]), "max_tokens": min(asked, MAX_TOKENS)}


def _completion(result: Json) -> Json:
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": result["text"].strip()},
        "finish_reason": "length" if result["is_cut"] else "stop",
    }
    tokens = {name: result[name] for name in ("prompt_tokens", "completion_tokens")}
    return {
        "id": f"chatcmpl-{uuid.uuid4().hex}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": weights.MODEL,
        "choices": [choice],
        "usage": tokens | {"total_tokens": sum(tokens.values()), "cost": 0},
    }


def _error(status: int, message: str) -> Response:
    return json_response({"error": {"code": status, "message": message}}, status)
