"""When a trigger's waiting events become runs, and how many.

A loop between her and a machine looks like any steady stream, until she keeps quiet: a stream goes
on, and a loop does not. So after a chain of runs she rests, and goes on only if more comes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lucy.cue import Event

HOUR = 3_600
BURST, BURST_SECONDS = 3, 300
"""How many runs machines get at once, before their events are grouped."""
LONGEST_CHAIN = 8
ECHO_SECONDS = 600
"""An event that comes this soon after a run may have been caused by it."""
REST_SECONDS = 2 * ECHO_SECONDS
MOST_SHOWN = 20
"""Of a larger group, the model is shown the first and the last events."""


@dataclass(frozen=True)
class Pace:
    runs: tuple[float, ...] = ()
    """When the last hour's runs began, oldest first."""
    chain: int = 0
    """How many times in a row it has run on nothing but what may have been echoes."""
    storm: int = 0
    """How many times in a row it has had to group."""


@dataclass(frozen=True)
class Run:
    groups: list[Sequence[Event]]
    pace: Pace


@dataclass(frozen=True)
class Wait:
    until: float


@dataclass(frozen=True)
class Hold:
    """The events seem to be echoes. They wait for one that comes by itself."""


def plan(events: Sequence[Event], pace: Pace, most_an_hour: int, now: float) -> Run | Wait | Hold:
    """`events` are oldest first, and there is at least one."""
    last = pace.runs[-1] if pace.runs else 0
    by_machines = not any(event.is_by_a_person for event in events)
    chain = pace.chain + 1 if by_machines and events[-1].at <= last + ECHO_SECONDS else 0
    storm = pace.storm if by_machines and events[0].at <= last + ECHO_SECONDS else 0
    if chain >= LONGEST_CHAIN:
        return Wait(last + REST_SECONDS) if now < last + REST_SECONDS else Hold()

    limits = [(most_an_hour, HOUR), *[(BURST, BURST_SECONDS)] * by_machines]
    waits = [pace.runs[-most] + seconds for most, seconds in limits if len(pace.runs) >= most]
    waits += [last + min(BURST_SECONDS * 2 ** (storm - 1), REST_SECONDS)] if storm else []
    if (until := max(waits, default=0)) > now:
        return Wait(until)

    room = min(most - sum(at > now - seconds for at in pace.runs) for most, seconds in limits)
    # Each of people's events is a job of its own, where a machine's are mostly one story.
    alone = len(events) if len(events) <= room else 0 if by_machines else room - 1
    groups: list[Sequence[Event]] = [[event] for event in events[:alone]]
    groups += [events[alone:]] if events[alone:] else []
    runs = (*(at for at in pace.runs if at > now - HOUR), *[now] * len(groups))
    storm = min(storm + 1, LONGEST_CHAIN) if alone < len(events) else 0
    return Run(groups, replace(pace, runs=runs, chain=chain, storm=storm))
