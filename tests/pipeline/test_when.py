from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucy.pipeline.timing import BadTime
from lucy.pipeline.when import When, read_when

ZONE = "Europe/Berlin"
THURSDAY_NOON = datetime(2030, 3, 28, 12, tzinfo=ZoneInfo(ZONE)).timestamp()
"""The clocks go forward on Sunday the 31st."""


def read(text):
    return read_when(text, ZONE, THURSDAY_NOON)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("in 1 minute", "03-28 12:01"),
        ("45 mins from now", "03-28 12:45"),
        ("in half an hour", "03-28 12:30"),
        ("an hour and 15 minutes", "03-28 13:15"),
        ("in the next 30 minutes", "03-28 12:30"),
        ("1h30m", "03-28 13:30"),
        ("in 1.5 hours", "03-28 13:30"),
        ("in two days at 9am", "03-30 09:00"),
        ("in 1 week", "04-04 12:00"),
        ("17:30", "03-28 17:30"),
        ("tomorrow at 9", "03-29 09:00"),
        ("09:00", "03-29 09:00"),
        ("2030-04-02T05", "04-02 05:00"),
        ("20300402T0530", "04-02 05:30"),
        ("20300402", "04-02 09:00"),
        ("12am", "03-29 00:00"),
        ("today at 4 p.m.", "03-28 16:00"),
        ("Tomorrow", "03-29 09:00"),
        ("2.30pm tomorrow", "03-29 14:30"),
        ("by noon on Friday", "03-29 12:00"),
        ("Thursday 11am", "04-04 11:00"),
        ("next Monday at 10:00", "04-01 10:00"),
        ("Tuesday, 2 April 2030 at 06:15", "04-02 06:15"),
        ("April 2nd", "04-02 09:00"),
        ("2030-04-02 5pm", "04-02 17:00"),
        ("2030-04-02T05:00", "04-02 05:00"),
        ("2030-04-02T05:00:00Z", "04-02 07:00"),
        ("2030-04-02T05:00-04:00", "04-02 11:00"),
        ("tomorrow 9:00 (UTC)", "03-29 10:00"),
    ],
)
def test_a_moment_is_read_as_people_say_it(text, moment):
    assert (
        f"{datetime.fromtimestamp(read(text).at, ZoneInfo(ZONE)):%Y-%m-%d %H:%M}"
        == f"2030-{moment}"
    )


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("every 2 hours", When(ZONE, every_minutes=120)),
        ("hourly", When(ZONE, every_minutes=60)),
        ("daily at 8am", When(ZONE, cron="0 8 * * *")),
        ("every weekday at 9:15", When(ZONE, cron="15 9 * * MON-FRI")),
        ("4pm every Tuesday and Friday", When(ZONE, cron="0 16 * * TUE,FRI")),
        ("on Mondays at 10am", When(ZONE, cron="0 10 * * MON")),
        ("every week", When(ZONE, cron="0 12 * * THU")),
        (
            "every Monday Asia/Tokyo until June 1",
            When("Asia/Tokyo", cron="0 9 * * MON", until="june 1"),
        ),
        ("0 9 1 * *", When(ZONE, cron="0 9 1 * *")),
    ],
)
def test_a_repeat_is_read_as_an_interval_or_a_cron_line(text, meant):
    assert read(text) == meant


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("tomorrow at 3:30", "before or after noon"),
        ("at 9", "before or after noon"),
        ("10:30", "before or after noon"),
        ("28 March", "in the past"),
        ("this Thursday 9am", "in the past"),
        ("2030-04-02 10.30", "cannot be read"),
        ("next Friday", "could be 2030-03-29 or 2030-04-05"),
        ("Monday 2 April", "is a Tuesday"),
        ("today 9am", "in the past"),
        ("30 February", "not a real date"),
        ("13pm", "not a time of day"),
        ("in 9999999 weeks", "years away"),
        ("9am Mars/Olympus", "not a time zone"),
        *(
            (text, "cannot be read")
            for text in (
                *(
                    "",
                    "soon",
                    "04/05/2030",
                    "tomorrow evening",
                    "9am EST",
                    "9am or 10am",
                    "in -5 minutes",
                ),
                *("in 2 months", "every other Monday", "every 2 hours at 9am", "in 2 hours at 9am"),
                *("9am UTC+2", "the day after tomorrow", "in 0 minutes", "15"),
            )
        ),
    ],
)
def test_what_is_in_doubt_is_refused_with_the_reason(text, why):
    with pytest.raises(BadTime, match=why):
        read(text)


WORDS = """
    in at every next and until 0 1 31 9999999 9:99 12pm days weeks h a may 29 feb mon UTC
    0000-01-01 9999-12-31
"""


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=5).map(" ".join))
def test_any_words_give_one_future_time_or_a_reason(text):
    with suppress(BadTime):
        when = read(text)
        assert [when.at > THURSDAY_NOON, bool(when.cron), when.every_minutes > 0].count(True) == 1
