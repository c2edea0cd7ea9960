"""EventBridge's part: invokes a function at a fixed rate."""

import threading
import uuid
from contextlib import suppress
from datetime import UTC, datetime

from lucy.local.isolation import REGION
from lucy.local.pool import Pool
from lucy.local.template import Json
from lucy.local.worker import InvocationFailed


class Schedule:
    """Invokes a pool at a fixed rate. It first waits a period, so trying Lucy costs nothing."""

    def __init__(self, seconds: float, pool: Pool) -> None:
        self._closed = threading.Event()
        threading.Thread(target=self._run, args=(seconds, pool), daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _run(self, seconds: float, pool: Pool) -> None:
        while not self._closed.wait(seconds):
            with suppress(InvocationFailed):  # The pool has logged it.
                pool.invoke(_scheduled_event())


def _scheduled_event() -> Json:
    return {
        "version": "0",
        "id": str(uuid.uuid4()),
        "detail-type": "Scheduled Event",
        "source": "aws.events",
        "time": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "region": REGION,
        "resources": [],
        "detail": {},
    }
