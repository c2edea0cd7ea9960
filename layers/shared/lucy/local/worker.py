"""The stack's end of one worker process."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any, cast


class InvocationFailed(Exception):
    """The handler raised, timed out or died."""


class NotTaken(InvocationFailed):
    """The worker was dead before it saw the event, so another may be given it."""


@dataclass(frozen=True)
class Program:
    """What a worker runs: the `handler` of a module, under Lambda's terms."""

    name: str
    module: str
    timeout: float
    memory: int = 1024
    environment: dict[str, str] = field(default_factory=dict)


class Worker:
    def __init__(self, program: Program, log: IO[str]) -> None:
        self._program = program
        # -P keeps files in the user's directory from shadowing modules.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", "lucy.local.runtime", program.module],
            env=os.environ | program.environment | {"AWS_LAMBDA_FUNCTION_NAME": program.name},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        )
        self._events = cast("IO[str]", self._process.stdin)
        self._reports = cast("IO[str]", self._process.stdout)
        self._in_use = threading.Lock()
        self.pid = self._process.pid
        self.is_usable = True

    def wait_until_ready(self) -> None:
        self._next_report()

    def invoke(self, event: Any) -> Any:
        context = {
            "function_name": self._program.name,
            "memory_limit_in_mb": self._program.memory,
            "deadline": time.time() + self._program.timeout,
        }
        timer = threading.Timer(self._program.timeout, self.kill)
        timer.daemon = True
        timer.start()
        try:
            with self._in_use:
                self._hand_over({"event": event, "context": context})
                return self._next_report()
        finally:
            timer.cancel()

    def kill(self) -> None:
        self.is_usable = False
        self._process.kill()

    def wait_for_exit(self) -> None:
        self._process.wait()
        with self._in_use:
            self._reports.close()
            with suppress(OSError):  # It tries once more to send what the worker never read.
                self._events.close()

    def _hand_over(self, invocation: dict[str, Any]) -> None:
        line = json.dumps(invocation)
        try:
            print(line, file=self._events, flush=True)
            self._next_report()
        except (OSError, ValueError, InvocationFailed) as error:
            self.kill()
            raise NotTaken from error

    def _next_report(self) -> Any:
        line = self._reports.readline()
        if not line.endswith("\n"):
            self.kill()
            raise InvocationFailed("its process died or ran out of time")
        report = json.loads(line)
        if "error" in report:
            raise InvocationFailed(report["error"])
        return report["result"]
