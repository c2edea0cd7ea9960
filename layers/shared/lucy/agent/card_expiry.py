"""Waking a thread when its card expires, so that the buttons go though no Lambda has waited.

The deadline holds without this, and a wake for an answered card finds nothing to do. So a failure
is only logged: a retry would keep the asker's click waiting.
"""

import hashlib
from dataclasses import asdict

from botocore.exceptions import BotoCoreError, ClientError

from lucy.session.records import Asked
from lucy.session.session import TaskLog
from lucy.store.queue import Wake
from lucy.store.schedules import Scheduler
from lucy.telemetry import log_failure

GRACE_SECONDS = 4
"""This long after a deadline, triage has stored any click that came in time."""


def arm(scheduler: Scheduler, log: TaskLog, asked: Asked) -> None:
    # The hop sets it apart from the wake for the task's other cards, which SQS would take it for.
    wake = Wake(log.session.thread, log.task.id, hop=log.task.latest(Asked).seq)
    due = int(asked.deadline) + GRACE_SECONDS
    try:
        scheduler.send_at(due, _name(log, asked.card), asdict(wake), wake.group)
    except (BotoCoreError, ClientError) as error:
        log_failure("A card will keep its buttons until its thread next wakes", error)


def disarm(scheduler: Scheduler, log: TaskLog, card: str) -> None:
    try:
        scheduler.call_off(_name(log, card))
    except (BotoCoreError, ClientError) as error:
        log_failure("A settled card will wake its thread for nothing", error)


def _name(log: TaskLog, card: str) -> str:
    """Scheduler takes no slash in a name, and at most 64 characters."""
    return "card-" + hashlib.sha256(f"{log.session.thread.key}/{card}".encode()).hexdigest()[:32]
