import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucy.cue import Event
from lucy.pipeline.pacing import HOUR, LONGEST_CHAIN, Hold, Pace, Run, Wait, plan

START = 1_900_000_000


def play(times, most=10, *, by_people=False, echoes=lambda _: ()):
    """Each run's time and size, and how many events are held at the end."""
    coming, waiting, pace, runs, due = sorted(START + at for at in times), [], Pace(), [], None
    while coming or due:
        now = min(filter(None, (due, *coming[:1])))
        while coming and coming[0] <= now:
            waiting.append(Event("message", "", coming.pop(0), is_by_a_person=by_people))
        match plan(waiting, pace, most, now):
            case Run(groups, pace):
                runs += [(now - START, len(group)) for group in groups]
                waiting, due, coming = [], None, sorted([*coming, *echoes(now)])
            case Wait(due):
                assert due > now
            case Hold():
                due = None
        assert len(runs) < 1_000
    return runs, len(waiting)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 3 * HOUR), max_size=120), st.integers(1, 60), st.booleans())
def test_no_hour_has_more_runs_than_its_limit_and_no_event_is_lost(times, most, by_people):
    runs, held = play(times, most, by_people=by_people)
    assert sum(size for _, size in runs) + held == len(times)
    assert all(
        later[0] - earlier[0] >= HOUR for earlier, later in zip(runs, runs[most:], strict=False)
    )
    assert not (by_people and held)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 290), min_size=1, max_size=4), st.integers(1, 60))
def test_a_loop_ends_however_many_echoes_each_run_has(delays, most):
    runs, held = play([0], most, echoes=lambda now: [now + delay for delay in delays])
    assert (len(runs) <= 2 * LONGEST_CHAIN, held > 0) == (True, True)


@pytest.mark.parametrize("delay", [590, 660, 900, 3_500])
def test_a_slow_loop_ends(delay):
    runs, held = play([0], echoes=lambda now: [now + delay])
    assert (len(runs) <= LONGEST_CHAIN + 2, held) == (True, 1)


@pytest.mark.parametrize("seconds", [60, 240, 480, 900, 3_000])
def test_a_stream_loses_no_event_wherever_it_ends(seconds):
    for count in range(1, 60):
        runs, held = play(range(0, count * seconds, seconds))
        assert (sum(size for _, size in runs), held) == (count, 0)


def test_a_stream_that_goes_on_while_she_rests_is_no_loop():
    runs, _ = play(range(0, 24 * HOUR, 300))
    assert runs[-1][0] > 23 * HOUR


def test_a_storm_that_lasts_an_hour_is_a_few_runs():
    runs, held = play(range(0, 3_500, 7))
    assert (len(runs) <= 8, sum(size for _, size in runs), held) == (True, 500, 0)


def test_a_backlog_from_before_her_last_run_is_no_echo():
    backlog, pace = (
        [Event("message", "", START)] * 2,
        Pace((START + 1,), chain=LONGEST_CHAIN, rests=9),
    )
    assert isinstance(plan(backlog, pace, 10, START + HOUR), Run)
