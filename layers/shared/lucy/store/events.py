"""Events on their way to a trigger's runs.

An event's item outlives its run, without the text, so that a second delivery is known.
"""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from itertools import islice

from lucy import parallel
from lucy.conversation import Json
from lucy.cue import Event
from lucy.pipeline.pacing import Pace
from lucy.store.kinds import Footprint, Kind, named_as_user
from lucy.store.table import DAY, Table

MOST_AT_ONCE = 1_000
_PERSON, _MACHINE = "0/", "1/"


def _is_theirs(item: Json, person: Footprint) -> bool:
    return person.user in (item["user"], item.get("author"))


EVENTS = Kind(
    "events",
    "A trigger's events: the text until it is in a run, and then the id",
    _is_theirs,
    7 * DAY,
    "The model, in that run",
    prefix="event#",
)
PACES = Kind("events", "When a trigger last ran", named_as_user, EVENTS.lifetime, prefix="pace")


class Overtaken(Exception):
    """Another worker has looked at the trigger meanwhile, as this look took too long."""


@dataclass(frozen=True)
class Progress:
    pace: Pace
    begun: dict[str, list[str]] = field(default_factory=dict)
    """Runs that may not be queued yet, each by its `ts`, with the names of its events."""


def put(table: Table, trigger: str, owner: str, event: Event, known_for: int = 0) -> None:
    """Store an event unless it is known. `known_for` shortens how long its name is, in seconds."""
    place = f"{_PERSON if event.is_by_a_person else _MACHINE}{event.at:.6f}"
    item = {"user": owner, "author": event.user, "waiting": place}
    item |= {"event": json.dumps(asdict(event), ensure_ascii=False)}
    times = {
        "expires": EVENTS.expiry(table),
        "known_until": table.after(known_for or int(EVENTS.lifetime)),
    }
    is_new = (
        "attribute_not_exists(#pk) OR (#known_until <= :now AND attribute_not_exists(#waiting))"
    )
    table.put(EVENTS.key(trigger, event.name), item | times, is_new, now=table.clock.now())


def waiting(table: Table, trigger: str) -> list[Event]:
    """The first of those that are in no run yet: people's, and then the oldest."""
    found = table.query("#pk = :pk", index="waiting", pk=EVENTS.key(trigger).pk)
    return [Event.parse(item["event"]) for item in islice(found, MOST_AT_ONCE)]


def has_a_person_waiting(table: Table, trigger: str) -> bool:
    where, pk = "#pk = :pk AND begins_with(#waiting, :first)", EVENTS.key(trigger).pk
    return any(table.query(where, index="waiting", page=1, pk=pk, first=_PERSON))


def named(table: Table, trigger: str, names: Iterable[str]) -> list[Event]:
    """Those of these that still wait."""
    items = table.get_many(EVENTS.key(trigger, name) for name in names).values()
    return [Event.parse(item["event"]) for item in items if "event" in item]


def finish(table: Table, trigger: str, names: Iterable[str]) -> None:
    change, is_there = "REMOVE #waiting, #event, #author", "attribute_exists(#pk)"
    parallel.each(lambda name: table.update(EVENTS.key(trigger, name), change, is_there), names)


def progress_of(table: Table, trigger: str) -> Progress:
    if (item := table.get(PACES.key(trigger))) is None:
        return Progress(Pace())
    stored = json.loads(item["progress"])
    pace = stored["pace"] | {"runs": tuple(stored["pace"]["runs"])}
    return Progress(Pace(**pace), stored["begun"])


def note(table: Table, trigger: str, owner: str, old: Progress, new: Progress) -> Progress:
    """Raise `Overtaken` unless `old` is stored, so that of two looks only one begins runs."""
    was, now = (json.dumps(asdict(each)) for each in (old, new))
    item = {"user": owner, "progress": now, "expires": PACES.expiry(table)}
    is_as_read = "attribute_not_exists(#pk) OR #expires <= :time OR #progress IN (:was, :now)"
    if not table.put(
        PACES.key(trigger), item, is_as_read, time=table.clock.now(), was=was, now=now
    ):
        raise Overtaken
    return new
