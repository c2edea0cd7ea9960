"""The judge of `make check-model` can fail."""

from datetime import UTC, datetime

import pytest

from benchmarks.everyday.judge import Happened, fault_in
from lucy.pipeline.timing import Rhythm
from lucy.store.schedules import Schedule

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC).timestamp()
IN_20 = {"reminder": ["stretch"], "minutes": 20}


def happened(reply="Done.", minutes=None, cron="", **effects):
    due = [Schedule("s", "reminder", None, Rhythm("UTC", cron), due=NOON + 60 * (minutes or 0))]
    return Happened(NOON, NOON + 5, reply, effects, due if minutes else [])


@pytest.mark.parametrize(
    ("what", "expected", "is_right"),
    [
        (happened(note=["In Lisbon"]), {"note": ["lisbon|porto"]}, True),
        (happened("I saved Lisbon."), {"note": ["lisbon"]}, False),
        (happened(note=["Lisbon", "Lisbon!"]), {"note": ["lisbon"]}, False),
        (happened("It is 1,024."), {"says": ["1024"]}, True),
        (happened("It is 1024.", ticket=["1024"]), {"says": ["1024"]}, False),
        (happened(todo=["dentist"], due=["today"]), {"todo": ["dentist"]}, False),
        (happened(minutes=20, reminder=["stretch"]), IN_20, True),
        (happened(minutes=10, reminder=["stretch"]), IN_20, False),
        (happened(minutes=20, cron="20 12 * * *", reminder=["stretch"]), IN_20, False),
        (
            happened(minutes=60, reminder=["x"]),
            {"reminder": ["x"], "days": 1, "at": "13:00"},
            False,
        ),
    ],
)
def test_only_the_thing_asked_for_is_right(what, expected, is_right):
    assert (not fault_in(what, expected)) is is_right
