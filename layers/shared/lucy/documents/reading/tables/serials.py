"""Days and times as spreadsheets store them: a count of days."""

from collections.abc import Callable
from datetime import date
from functools import lru_cache

from lucy.documents.reading.tables.grid import STORED

_DAY = 86_400_000
_START_1900 = date(1899, 12, 30).toordinal()
_START_1904 = date(1904, 1, 1).toordinal()
_FALSE_LEAP_DAY = 60
"""Excel counts a 29 February 1900."""
_NO_DAY = "[day 0]"
"""What a formula makes of an empty cell. Excel shows it as 0 January 1900."""


def speller(letters: str, *, is_1904: bool) -> Callable[[str], str]:
    """What spells a stored number in ISO form, under a format with these of y, m, d, h and s."""
    has_time, has_seconds = "h" in letters or "s" in letters, "s" in letters
    has_day = not has_time or any(letter in letters for letter in "yde")
    is_duration = "[" in letters

    @lru_cache(maxsize=4_096)
    def spell(stored: str) -> str:
        try:
            days, time = divmod(moment := round(float(stored) * _DAY), _DAY)
            # A format of only hours hides whole days, be they those of a sum or those of a date.
            if is_duration or (not has_day and days <= 366):
                return clock(moment, has_seconds, hour_digits=1 if is_duration else 2)
            day = _day(days, is_1904) if days or is_1904 else _NO_DAY
        except (ValueError, OverflowError):
            return STORED + stored
        return f"{day} {clock(time, has_seconds)}" if time or has_time else day

    return spell


@lru_cache(maxsize=50_000)
def _day(days: int, is_1904: bool) -> str:
    start = _START_1904 if is_1904 else _START_1900 + (0 < days < _FALSE_LEAP_DAY)
    return date.fromordinal(start + days).isoformat()


def clock(milliseconds: int, has_seconds: bool, hour_digits: int = 2) -> str:
    seconds, fraction = divmod(abs(milliseconds), 1000)
    text = f"{'-' * (milliseconds < 0)}{seconds // 3600:0{hour_digits}}:{seconds // 60 % 60:02}"
    if fraction:
        return f"{text}:{seconds % 60:02}.{fraction:03}"
    return f"{text}:{seconds % 60:02}" if has_seconds or seconds % 60 else text
