"""A worker process: imports one handler and runs it on events, as Lambda's runtime does.

It speaks JSON Lines with the stack. It reports once when it is ready, and twice for each event:
on taking it, and with the outcome. Whatever the handler prints goes to standard error.
"""

import json
import os
import signal
import sys
import threading
import time
import traceback
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from queue import SimpleQueue
from typing import Any, TextIO

from lucy.handlers.lifecycle import starting


@dataclass(frozen=True)
class Context:
    """What Lambda passes to a handler beside the event."""

    function_name: str
    memory_limit_in_mb: int
    deadline: float
    function_version: str = "$LATEST"
    aws_request_id: str = field(default_factory=lambda: str(uuid.uuid4()))

    @property
    def invoked_function_arn(self) -> str:
        return f"arn:aws:lambda:us-east-1:123456789012:function:{self.function_name}"

    def get_remaining_time_in_millis(self) -> int:
        return max(0, int((self.deadline - time.time()) * 1000))


def main(module: str) -> None:
    # Ctrl-C reaches the whole process group, and stopping workers is the stack's job.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    invocations: SimpleQueue[dict[str, Any]] = SimpleQueue()
    threading.Thread(target=_listen, args=(invocations,), daemon=True).start()

    with starting():
        _report(reports, lambda: import_module(module).handler.__name__)
    while True:
        _invoke(module, invocations.get(), reports)


def _listen(invocations: SimpleQueue[dict[str, Any]]) -> None:
    """Queue events, and exit when the pipe closes, so even a busy worker is never orphaned."""
    try:
        for line in sys.stdin:
            invocations.put(json.loads(line))
    finally:
        os._exit(0)


def _invoke(module: str, invocation: dict[str, Any], reports: TextIO) -> None:
    context = Context(**invocation["context"])
    _report(reports, lambda: "taken")
    _report(reports, lambda: import_module(module).handler(invocation["event"], context))


def _report(reports: TextIO, work: Callable[[], Any]) -> None:
    try:
        line = json.dumps({"result": work()})
    except Exception as error:  # noqa: BLE001 - a handler's failure is an outcome, as on Lambda.
        traceback.print_exc()
        line = json.dumps({"error": f"{type(error).__name__}: {error}".splitlines()[0]})
    print(line, file=reports)


if __name__ == "__main__":
    main(sys.argv[1])
