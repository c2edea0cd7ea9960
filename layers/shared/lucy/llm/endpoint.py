"""Event streams from an OpenAI-compatible endpoint, through the official SDK."""

import json
import socket
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from queue import Empty, LifoQueue
from typing import Any

import httpx2
import openai

from lucy.clock import Clock
from lucy.config import Provider
from lucy.conversation import Json
from lucy.line import REUSE_SECONDS, Line
from lucy.llm.model import ModelFailed
from lucy.pipeline.faults import TIMED_OUT, UNAVAILABLE, classify_error

CONNECT_SECONDS = 10
LARGEST_EVENT_BYTES = 16 * 1024 * 1024
"""Large, because the last event of a Responses stream repeats the whole answer."""

_tls = cache(httpx2.create_ssl_context)


class Endpoint:
    def __init__(self, provider: Provider, clock: Clock) -> None:
        self._provider, self._clock = provider, clock
        self._idle: LifoQueue[tuple[_Connection, float]] = LifoQueue()

    def events(self, path: str, body: Json, line: Line) -> Generator[Json]:
        connection = self._connection()
        try:
            with (
                _our_errors(),
                line.cut_by(connection.cut),
                closing(connection.post(path, body, line)) as r,
            ):
                yield from map(_checked, _read(r))
        finally:
            self._idle.put((connection, self._clock.now()))

    def _connection(self) -> "_Connection":
        # httpx expires a connection too, but by a clock that may stand still in a freeze.
        with suppress(Empty):
            while True:
                connection, since = self._idle.get_nowait()
                if self._clock.now() - since < REUSE_SECONDS:
                    return connection
                connection.close()
        return _Connection(self._provider)


class _Connection:
    """A client that serves one call at a time, and so knows which socket that call is on.

    The SDK cannot break off a request that has no answer yet, and shutting its socket can.
    """

    def __init__(self, provider: Provider) -> None:
        self._socket: socket.socket | None = None
        self._line = Line()
        self._client = openai.OpenAI(
            base_url=provider.url,
            api_key=provider.key,
            default_headers=provider.vendor.headers,
            max_retries=0,
            timeout=httpx2.Timeout(provider.silence_seconds + 1, connect=CONNECT_SECONDS),
            http_client=openai.DefaultHttpxClient(
                verify=_tls(), event_hooks={"request": [self._watch]}
            ),
        )

    def post(self, path: str, body: Json, line: Line) -> httpx2.Response:
        self._line = line
        # The typed methods drop the fields that vendors add, and walk the whole history in Python.
        return self._client.post(
            path, body=body, cast_to=object, stream=True, stream_cls=openai.Stream[object]
        ).response

    def close(self) -> None:
        self._client.close()

    def cut(self) -> None:
        if self._socket:
            self._socket.shutdown(socket.SHUT_RDWR)

    def _watch(self, request: httpx2.Request) -> None:
        request.extensions["trace"] = self._trace

    def _trace(self, event: str, info: Json) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = info["return_value"].get_extra_info("socket")
        elif event.endswith("send_request_headers.started"):
            self._line.check()  # While it was connecting there was no socket to shut.


def _read(response: httpx2.Response) -> Iterator[Any]:
    """Yield events to the stream's end. The SDK stops at `[DONE]`, which loses the connection."""
    if "json" in response.headers.get("content-type", ""):  # An error, or no streaming here.
        yield json.loads(response.read())
        return
    for event in httpx2.EventSource(response, max_event_size=LARGEST_EVENT_BYTES):
        if event.data.strip() not in ("", "[DONE]"):
            yield json.loads(event.data)


def _checked(event: Any) -> Json:
    if not isinstance(event, dict):
        raise failure_inside_200(event)
    if event.get("error"):
        raise failure_inside_200(event["error"])
    return event


def failure_inside_200(error: Any, status: int = 502) -> ModelFailed:
    code = str(error.get("code")) if isinstance(error, dict) else ""
    status = int(code) if code.isdecimal() else status
    return ModelFailed(classify_error(status, str(error)), status, error)


@contextmanager
def _our_errors() -> Iterator[None]:
    try:
        yield
    except (openai.APITimeoutError, httpx2.TimeoutException):
        raise ModelFailed(TIMED_OUT, body="The connection timed out.") from None
    except openai.APIStatusError as error:
        status, text = error.status_code, error.response.text
        pause = error.response.headers.get("retry-after", "")
        raise ModelFailed(
            classify_error(status, text),
            status,
            text,
            retry_after=int(pause) if pause.isdecimal() else 0,
        ) from None
    except (openai.APIError, httpx2.HTTPError, httpx2.StreamError, ValueError) as error:
        cause = error.__cause__ if isinstance(error, openai.APIError) else None
        raise ModelFailed(UNAVAILABLE, body=str(cause or error)) from None
