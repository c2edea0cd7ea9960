"""When a trigger's waiting events become runs, and how many.

A loop between her and a machine looks like any steady stream, until she keeps quiet: a stream goes
on, and a loop does not. So after a chain of runs she rests, and sees whether more comes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lucy.cue import Event

HOUR = 3_600
BURST, BURST_SECONDS = 3, 300
"""How many runs machines get at once, before their events are grouped."""
ECHO_SECONDS = 600
"""What one run sets off comes within this time of each other, and mostly of the run too."""
REST_SECONDS = 2 * ECHO_SECONDS
LONGEST_CHAIN, QUICK_LINK = 24, 3
"""A round that follows the last within the hour adds one to a chain, and a quick one adds three."""
MOST_RESTS = 3
"""A stream may end by chance just as she rests, but hardly this often in a row."""
MOST_SHOWN = 20
"""Of a larger group, the model is shown the first and the last events."""


@dataclass(frozen=True)
class Pace:
    runs: tuple[float, ...] = ()
    """When the last hour's runs began, oldest first."""
    chain: int = 0
    rests: int = 0
    """How many rests in a row have brought nothing new."""
    storm: int = 0
    """How many times in a row machines' events had to be grouped."""

    @property
    def last(self) -> float:
        return self.runs[-1] if self.runs else 0

    def free_at(self, most: int, seconds: int) -> float:
        """When a limit of so many runs in so many seconds next has room."""
        return self.runs[-most] + seconds if len(self.runs) >= most else 0

    def room(self, most: int, seconds: int, now: float) -> int:
        return most - sum(at > now - seconds for at in self.runs)


@dataclass(frozen=True)
class Run:
    groups: list[Sequence[Event]]
    pace: Pace


@dataclass(frozen=True)
class Wait:
    until: float


@dataclass(frozen=True)
class Hold:
    """The events are echoes of her own runs. They wait for one that comes by itself."""


def plan(events: Sequence[Event], pace: Pace, most_an_hour: int, now: float) -> Run | Wait | Hold:
    """What to do first. There is at least one event, and people's go before machines'."""
    if (until := pace.free_at(most_an_hour, HOUR)) > now:
        return Wait(until)
    room, events = pace.room(most_an_hour, HOUR, now), sorted(events, key=lambda each: each.at)
    if of_people := [each for each in events if each.is_by_a_person]:
        # Each is a job of its own, where a machine's events are mostly one story.
        return _run(of_people, len(of_people) if len(of_people) <= room else room - 1, pace, now)
    pace = _with_link(pace, events)
    if pace.chain >= LONGEST_CHAIN:
        rest_ends = events[0].at + max(REST_SECONDS, 2 * (events[0].at - pace.last))
        if now < rest_ends:
            return Wait(min(rest_ends, now + ECHO_SECONDS))
        if (pace := replace(pace, rests=pace.rests + 1)).rests >= MOST_RESTS:
            return Hold()
    storm = pace.storm if events[0].at <= pace.last + ECHO_SECONDS else 0
    calm_at = pace.last + min(BURST_SECONDS * 2 ** (storm - 1), REST_SECONDS) if storm else 0
    if (until := max(calm_at, pace.free_at(BURST, BURST_SECONDS))) > now:
        return Wait(until)
    if len(events) <= min(room, pace.room(BURST, BURST_SECONDS, now)):
        return _run(events, len(events), replace(pace, storm=0), now)
    return _run(events, 0, replace(pace, storm=min(storm + 1, BURST)), now)


def _with_link(pace: Pace, events: Sequence[Event]) -> Pace:
    """The chain grows if all these events could be echoes of the last run. Otherwise it ends."""
    gap, span = events[0].at - pace.last, events[-1].at - events[0].at
    if not 0 <= gap <= HOUR or span > ECHO_SECONDS:
        return replace(pace, chain=0, rests=0)
    return replace(pace, chain=pace.chain + (QUICK_LINK if gap <= ECHO_SECONDS else 1))


def _run(events: Sequence[Event], alone: int, pace: Pace, now: float) -> Run:
    """So many of the events get a run each, and the others share one."""
    groups: list[Sequence[Event]] = [[event] for event in events[:alone]]
    groups += [events[alone:]] if events[alone:] else []
    runs = (*(at for at in pace.runs if at > now - HOUR), *[now] * len(groups))
    return Run(groups, replace(pace, runs=runs))
