"""Dates as people spell them, in ISO form."""

import re
from datetime import date
from functools import lru_cache

_MONTHS = (
    "january januar jänner janvier enero gennaio januari janeiro",
    "february februar février febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus augusti",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_WEEKDAY = r"(?:[^\W\d_]{2,10}\.?,? )??"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_SPELLINGS = [
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        r"(?P<year>\d{4})(?:[-/.年]|\. )(?P<month>\d\d?)(?:[-/.月]|\. )(?P<day>\d\d?)[日.]?",
        rf"{_WEEKDAY}(?P<first>\d\d?)([-/]|\. ?)(?P<second>\d\d?)\2(?P<year>\d{{4}})",
        rf"{_WEEKDAY}(?P<first>\d\d?)/(?P<second>\d\d?)/(?P<year>\d\d)",
        # With fewer digits than these, it is as likely a version or a code.
        r"(?P<first>\d\d)([-.])(?P<second>\d\d)\2(?P<year>\d\d)",
        rf"{_WEEKDAY}{_DAY}(?:[-/ ]| de | of )?{_NAME}(?:[-/ ]|, | de )?{_YEAR}",
        rf"{_WEEKDAY}{_NAME}[-/ ]{_DAY}(?:[-/ ]|, ?){_YEAR}",
        rf"(?P<year>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}",
    )
]
_TIME = re.compile(
    r"(?:T|,?\s+(?:at )?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s?(?:([AP])\.?M\.?)?"
    r"\s?(?:(Z|UTC|GMT)|(?:UTC|GMT)?([-+]\d\d):?(\d\d)?)?$",
    re.IGNORECASE,
)
CLOCK = re.compile(r"-?\d+:\d\d(?::\d\d(?:\.\d+)?)?(?i:\s?[AP]M)?")
"""A time of day, or a duration."""
_LONGEST = 70
_LAST_SHORT_YEAR = 49
"""55 is far more often a year of birth than one to come."""
SHORT_YEARS = f"{1901 + _LAST_SHORT_YEAR} to {2000 + _LAST_SHORT_YEAR}"


@lru_cache(maxsize=4_096)
def month_named(word: str) -> int | None:
    """By its name or the start of it, in the languages of western Europe."""
    word = f" {word.lower()}"
    found = [month for month, names in enumerate(_MONTHS, 1) if word in f" {names}"]
    return found[0] if len(found) == 1 and len(word) > 3 else None


@lru_cache(maxsize=20_000)
def day_length(cell: str) -> int:
    """How much of a cell spells a day, where the rest is a time or nothing. Else 0."""
    if len(cell) > _LONGEST:
        return 0
    length = time.start() if (time := _TIME.search(cell)) else len(cell)
    return length if _parts(cell[:length]) else 0


def _parts(day: str) -> dict[str, str] | None:
    found = (match.groupdict() for each in _SPELLINGS if (match := each.fullmatch(day)))
    return next(
        (parts for parts in found if "name" not in parts or month_named(parts["name"])), None
    )


def has_order(day: str) -> bool:
    """Whether it is spelt so that the day or the month could be first."""
    return "first" in (_parts(day) or ())


def has_short_year(day: str) -> bool:
    return len((_parts(day) or {}).get("year", "")) == 2


@lru_cache(maxsize=100_000)
def iso_day(day: str, is_day_first: bool) -> str:
    """Empty if there is no such day."""
    if not (parts := _parts(day)):
        return ""
    if "first" in parts:
        order = ("day", "month") if is_day_first else ("month", "day")
        parts.update(zip(order, (parts["first"], parts["second"]), strict=True))
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year <= _LAST_SHORT_YEAR else 1900
    month = month_named(parts["name"]) if "name" in parts else int(parts["month"])
    try:
        return date(year, month or 0, int(parts["day"])).isoformat()
    except ValueError:
        return ""


@lru_cache(maxsize=100_000)
def iso_time(time: str) -> str:
    """What follows a day, as `14:05:00` with any fraction and zone. Empty if there is none such."""
    if not (match := _TIME.match(time or " 0:00")):
        return ""
    hours, minutes, seconds, fraction, half, utc, ahead, ahead_minutes = match.groups("")
    hour = int(hours)
    if half and hour <= 12:
        hour = hour % 12 + (12 if half in "Pp" else 0)
    if hour > 23 or minutes > "59" or seconds > "59":
        return ""
    zone = "Z" if utc else ahead and f"{ahead}:{ahead_minutes or '00'}"
    return f"{hour:02}:{minutes}:{seconds or '00'}{fraction and '.'}{fraction}{zone}"
