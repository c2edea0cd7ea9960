"""When something is due. A fault raises `BadTime`, whose message is fit to show."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, time
from itertools import islice, pairwise
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

SHORTEST_INTERVAL_MINUTES = 5
FURTHEST_YEARS = 5
TOO_FAR = f"That is more than {FURTHEST_YEARS} years away."
MORNING, END_OF_DAY = time(9), time(23, 59)


class BadTime(Exception):
    pass


@dataclass(frozen=True)
class Rhythm:
    """How a schedule repeats. With neither field, it runs once."""

    timezone: str
    cron: str = ""
    every_minutes: int = 0

    @property
    def repeats(self) -> bool:
        return bool(self.cron or self.every_minutes)

    def after(self, due: float, now: float) -> float | None:
        """The run that follows `due`. Runs that an outage has passed over are not made up."""
        if self.every_minutes:
            step = self.every_minutes * 60
            return due + step * (math.floor(max(0, now - due) / step) + 1)
        if self.cron:
            start = datetime.fromtimestamp(max(due, now), zone(self.timezone))
            return next((each.timestamp() for each in CronSim(self.cron, start)), None)
        return None

    def check(self, now: float) -> None:
        runs = [0.0, self.every_minutes * 60.0]
        if self.cron:
            start = datetime.fromtimestamp(now, zone(self.timezone))
            try:
                runs = [each.timestamp() for each in islice(CronSim(self.cron, start), 70)]
            except CronSimError as error:
                raise BadTime(f"That cron line cannot be read, or never comes: {error}.") from None
        if not runs:
            raise BadTime("That date never comes.")
        if any(b - a < SHORTEST_INTERVAL_MINUTES * 60 for a, b in pairwise(runs)):
            raise BadTime(f"Runs must be at least {SHORTEST_INTERVAL_MINUTES} minutes apart.")

    def __str__(self) -> str:
        if self.cron:
            return CronSim(self.cron, datetime.fromtimestamp(0, UTC)).explain().lower()
        return f"every {self.every_minutes} minutes" if self.every_minutes else "once"


def zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BadTime(f"{name[:40]!r} is not a time zone such as Europe/Berlin.") from None


def checked_moment(moment: datetime, timezone: str, now: float) -> float:
    """The timestamp of a moment, if it is ahead and not too far. A naive one is in `timezone`."""
    if moment.year > datetime.fromtimestamp(now, UTC).year + FURTHEST_YEARS:
        raise BadTime(TOO_FAR)
    # When the clocks change, a repeated time means the first, and a skipped time moves forward.
    aware = moment.replace(tzinfo=moment.tzinfo or zone(timezone))
    at = aware.timestamp() if moment.year > 1 else 0
    if at <= now:
        given = moment.isoformat(" ", "minutes")
        raise BadTime(f"{given} is in the past. It is now {in_words(now, timezone)}.")
    return at


def in_words(at: float, timezone: str) -> str:
    moment = datetime.fromtimestamp(at, zone(timezone))
    return f"{moment:%A} {moment.day} {moment:%B %Y at %H:%M} ({timezone})"
