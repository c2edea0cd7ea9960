from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lucy.pipeline.since import EARLIEST, read_past
from lucy.pipeline.timing import BadTime

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 3, 31, 15, 30, tzinfo=BERLIN).timestamp()  # A Wednesday, in summer time.


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("Monday", "2027-03-29 00:00"),
        ("since last Monday at 9am", "2027-03-29 09:00"),
        ("Wednesday", "2027-03-24 00:00"),
        ("this Wednesday", "2027-03-31 00:00"),
        ("last night at 11", "2027-03-30 23:00"),
        ("yesterday evening at 8:30", "2027-03-30 20:30"),
        ("Friday afternoon", "2027-03-26 12:00"),
        ("Tuesday last week", "2027-03-23 00:00"),
        ("over the weekend", "2027-03-27 00:00"),
        ("earlier today", "2027-03-31 00:00"),
        ("this morning", "2027-03-31 00:00"),
        ("lunch", "2027-03-31 12:00"),
        ("last night", "2027-03-30 17:00"),
        ("yesterday 3pm", "2027-03-30 15:00"),
        ("the day before yesterday", "2027-03-29 00:00"),
        ("9am", "2027-03-31 09:00"),
        ("6pm", "2027-03-30 18:00"),
        ("2 hours ago", "2027-03-31 13:30"),
        ("in the last half an hour", "2027-03-31 15:00"),
        ("the past hour", "2027-03-31 14:30"),
        ("24h", "2027-03-30 15:30"),
        ("two days ago at 10:00", "2027-03-29 10:00"),
        ("this week", "2027-03-29 00:00"),
        ("the start of the week", "2027-03-29 00:00"),
        ("last week", "2027-03-22 00:00"),
        ("last month", "2027-02-01 00:00"),
        ("a month ago", "2027-02-28 14:30"),
        ("14 March", "2027-03-14 00:00"),
        ("December", "2026-12-01 00:00"),
        ("Monday, March 22nd", "2027-03-22 00:00"),
        ("2027-03-01", "2027-03-01 00:00"),
        ("2027-03-01T08:00Z", "2027-03-01 09:00"),
        ("yesterday 9am America/New_York", "2027-03-30 15:00"),
        (f"{NOW - 60:.6f}", "2027-03-31 15:29"),
    ],
)
def test_a_past_time_is_read_as_people_say_it(said, meant):
    at = datetime.fromtimestamp(read_past(said, "Europe/Berlin", NOW), BERLIN)
    assert f"{at:%Y-%m-%d %H:%M}" == meant


@pytest.mark.parametrize(
    ("said", "why"),
    [
        ("my holiday", "cannot be read"),
        ("tomorrow", "cannot be read"),
        ("2027-04-02", "in the future"),
        ("30 February", "not a real date"),
        ("Monday 23 March", "is a Tuesday"),
        ("yesterday at 3", "am or pm"),
    ],
)
def test_what_is_not_one_past_time_is_refused(said, why):
    with pytest.raises(BadTime, match=why):
        read_past(said, "Europe/Berlin", NOW)


WORDS = "last this ago 9999999 weeks months 0001-01-01 9am monday night of start may 0 week"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=4).map(" ".join) | st.text(max_size=20))
def test_any_text_gives_a_time_that_slack_takes_or_a_reason(said):
    try:
        at = read_past(said, "Europe/Berlin", NOW)
    except BadTime:
        return
    assert EARLIEST <= at <= NOW + 60
