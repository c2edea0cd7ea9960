"""EventBridge's part: fixed rates, and the one-off schedules that moto stores but never runs."""

import logging
import math
import threading
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from lucy.conversation import Json
from lucy.local.isolation import REGION
from lucy.local.pool import Pool
from lucy.local.worker import InvocationFailed
from lucy.store.refusals import ignoring


class Alarms:
    """One-off schedules with a queue as their target, which is all that Lucy makes."""

    def __init__(self, session: boto3.Session, group: str, queue_url: str) -> None:
        self._scheduler, self._sqs = session.client("scheduler"), session.client("sqs")
        self._group, self._queue_url = group, queue_url

    def fire_due(self, now: float) -> float:
        """Fire the schedules that are due, and return when the next one is."""
        later = [math.inf]
        for listed in self._scheduler.list_schedules(GroupName=self._group)["Schedules"]:
            # A worker may call one off meanwhile, as it does whenever a card is answered.
            with ignoring("ResourceNotFoundException"):
                later.append(self._fire_if_due(listed["Name"], now))
        return min(later)

    def _fire_if_due(self, name: str, now: float) -> float:
        """Return when it is due, which is never once it has fired."""
        schedule = self._scheduler.get_schedule(Name=name, GroupName=self._group)
        at = datetime.fromisoformat(schedule["ScheduleExpression"][3:-1]).replace(tzinfo=UTC)
        if at.timestamp() > now:
            return at.timestamp()
        target = schedule["Target"]
        self._sqs.send_message(
            QueueUrl=self._queue_url,
            MessageBody=target["Input"],
            MessageGroupId=target["SqsParameters"]["MessageGroupId"],
        )
        self._scheduler.delete_schedule(Name=name, GroupName=self._group)
        return math.inf


class Clockwork:
    def __init__(self, alarms: Alarms) -> None:
        self._alarms, self._is_open = alarms, True
        self._changed = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._changed.set()

    def close(self) -> None:
        self._is_open = False
        self.wake()
        self._thread.join()

    def _run(self) -> None:
        while self._is_open:
            self._changed.clear()
            try:
                pause = self._alarms.fire_due(time.time()) - time.time()
            except (BotoCoreError, ClientError):
                logging.exception("Could not fire the schedules")
                pause = 1
            self._changed.wait(min(pause, 60))  # A laptop that sleeps stops this timer.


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
