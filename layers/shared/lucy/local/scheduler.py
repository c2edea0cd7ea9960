"""Fires what is in moto's EventBridge Scheduler, which stores schedules and never runs them."""

import logging
import threading
import time
from datetime import UTC, datetime

import boto3
from botocore.exceptions import BotoCoreError, ClientError


class Triggers:
    """One-off schedules with a queue as their target, which is all that Lucy makes."""

    def __init__(self, session: boto3.Session, group: str, queue_url: str) -> None:
        self._scheduler, self._sqs = session.client("scheduler"), session.client("sqs")
        self._group, self._queue_url = group, queue_url

    def fire_due(self, now: float) -> float:
        """Fire the schedules that are due, and return when the next one is."""
        later = [float("inf")]
        for listed in self._scheduler.list_schedules(GroupName=self._group)["Schedules"]:
            name, group = listed["Name"], self._group
            schedule = self._scheduler.get_schedule(Name=name, GroupName=group)
            at = datetime.fromisoformat(schedule["ScheduleExpression"][3:-1]).replace(tzinfo=UTC)
            if at.timestamp() > now:
                later.append(at.timestamp())
                continue
            target = schedule["Target"]
            self._sqs.send_message(
                QueueUrl=self._queue_url,
                MessageBody=target["Input"],
                MessageGroupId=target["SqsParameters"]["MessageGroupId"],
            )
            self._scheduler.delete_schedule(Name=name, GroupName=group)
        return min(later)


class Clockwork:
    def __init__(self, triggers: Triggers) -> None:
        self._triggers, self._is_open = triggers, True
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
                pause = self._triggers.fire_due(time.time()) - time.time()
            except (BotoCoreError, ClientError):
                logging.exception("Could not fire the schedules")
                pause = 1
            self._changed.wait(min(pause, 60))  # A laptop that sleeps stops this timer.
