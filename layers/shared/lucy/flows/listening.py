"""An event reaches her. If a trigger's filter lets it through, it is kept for a worker."""

from collections.abc import Callable, Collection
from dataclasses import replace

from lucy.cue import Event
from lucy.pipeline.secrets import mask
from lucy.provenance import hashes_in
from lucy.store import events, schedules
from lucy.store.listeners import Listener
from lucy.store.queue import Queue
from lucy.store.schedules import Alarm, Schedule
from lucy.store.table import Table
from lucy.text.data import cut

MOST_CHARACTERS = 40_000
MOST_URLS = 200
GATHER_SECONDS = 5
"""Events that come within this time share one look at their trigger."""


def hear(
    table: Table,
    queue: Queue,
    secrets: Collection[str],
    listeners: list[Listener],
    event: Event,
    is_a_person: Callable[[str], bool],
) -> None:
    """Offer what happened in a channel to each of its triggers."""
    for listener in listeners:
        trigger = schedules.get(table, listener.owner, listener.trigger)
        if trigger and trigger.cue and not trigger.is_paused and trigger.cue.emoji == event.emoji:
            if event.source == "reaction":  # Its event does not say, so Slack is asked.
                event = replace(event, is_by_a_person=is_a_person(event.user))
            if trigger.cue.fits(event):
                keep(table, queue, secrets, trigger, event)


def keep(
    table: Table,
    queue: Queue,
    secrets: Collection[str],
    trigger: Schedule,
    event: Event,
    known_for: int = 0,
) -> None:
    # Masked before the cut, which could otherwise leave half of a secret unrecognised.
    text, urls = (
        cut(mask(event.text, secrets), MOST_CHARACTERS),
        hashes_in(event.text[:MOST_CHARACTERS]),
    )
    kept = replace(event, text=text, urls=urls[:MOST_URLS])
    events.put(table, trigger.id, trigger.run.user, kept, known_for)
    # Sent for a known event too: the attempt that stored it may have died right after. The time is
    # read after the write, so the look cannot come before the event.
    due = (int(table.clock.now()) // GATHER_SECONDS + 1) * GATHER_SECONDS + 1
    queue.fire_at(Alarm(trigger.run.user, trigger.id, due))
