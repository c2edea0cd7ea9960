"""Whether what happened is what was asked for, and nothing else."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from lucy.local.slack.records import Json
from lucy.store.schedules import Schedule

_EFFECTS = ("note", "todo", "due", "done", "reminder", "ticket", "card", "file", "other")


@dataclass(frozen=True)
class Happened:
    asked_at: float
    finished_at: float
    reply: str
    effects: dict[str, list[str]] = field(default_factory=dict)
    """By kind, the text of each thing that was stored, made or shown."""
    schedules: Sequence[Schedule] = ()


def fault_in(happened: Happened, expected: Json) -> str:
    """What is wrong, or nothing."""
    for kind in _EFFECTS:
        found, wanted = happened.effects.get(kind, []), expected.get(kind)
        if len(found) != bool(wanted):
            return f"{kind}: {found or 'none'}"
        words = [wanted] if isinstance(wanted, str) else wanted if isinstance(wanted, list) else []
        if found and not _holds(found[0], words):
            return f"{kind}: {found[0]!r}"
    if "reminder" in expected and not _is_on_time(happened, expected):
        return f"reminder: {happened.schedules[0].standing}"
    reply = re.sub(r"(?<=\d),(?=\d)", "", happened.reply)
    return "" if _holds(reply, expected.get("says", [])) else f"reply: {happened.reply[:200]!r}"


def _holds(text: str, words: Sequence[str]) -> bool:
    return all(any(each in text.lower() for each in word.lower().split("|")) for word in words)


def _is_on_time(happened: Happened, expected: Json) -> bool:
    """Everyone here lives in UTC."""
    [schedule] = happened.schedules
    if bool(schedule.rhythm.cron or schedule.rhythm.every_minutes) != expected.get(
        "repeats", False
    ):
        return False
    if "minutes" in expected:
        # A model may give the time on the clock, to the minute.
        set_at = schedule.due - 60 * expected["minutes"]
        return bool(happened.asked_at - 60 <= set_at <= happened.finished_at)
    due = datetime.fromtimestamp(schedule.due, UTC)
    day = datetime.fromtimestamp(happened.asked_at, UTC) + timedelta(days=expected.get("days", 0))
    return f"{due:%H:%M}" == expected["at"] and ("days" not in expected or due.date() == day.date())
