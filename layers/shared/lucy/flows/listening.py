"""An event reaches her. If a trigger's filter lets it through, it is kept for a worker."""

from collections.abc import Collection
from dataclasses import replace

from lucy.config.settings import SETTINGS_SECONDS
from lucy.cue import Event
from lucy.flows.handoff import Handoff
from lucy.pipeline.secrets import mask
from lucy.provenance import hashes_in
from lucy.slack.events import Overheard
from lucy.store import events, listeners, schedules
from lucy.store.queue import Errand, Queue
from lucy.store.schedules import Alarm, Schedule
from lucy.store.table import Table
from lucy.text.cutting import cut

MOST_CHARACTERS = 40_000
MOST_URLS = 200
GATHER_SECONDS = 5
"""Events that come within this time share one look at their trigger."""


def hear(handoff: Handoff, heard: Overheard) -> None:
    """Offer what happened in a channel to each of its triggers."""
    table, event = handoff.table, heard.event
    here = [each for each in listeners.in_slack(table) if each.channel == heard.channel]
    if not here and heard.channel in handoff.settings.listens_in:  # Its last one has been deleted.
        handoff.queue.run(Errand.to_publish_listeners(table.clock.now() // SETTINGS_SECONDS))
    for listener in (each for each in here if each.source == event.source):
        trigger = schedules.get(table, listener.owner, listener.trigger)
        if trigger and trigger.cue and not trigger.is_paused and trigger.cue.emoji == event.emoji:
            if event.source == "reaction":  # Its event does not say, so Slack is asked.
                event = replace(event, is_by_a_person=handoff.people.is_a_person(event.user))
            if trigger.cue.fits(event):
                store(table, handoff.settings.secrets, trigger, event)
                call_for_a_look(table, handoff.queue, trigger)


def store(
    table: Table, secrets: Collection[str], trigger: Schedule, event: Event, known_for: int = 0
) -> None:
    # Masked before the cut, which could otherwise leave half of a secret unrecognised.
    text = cut(mask(event.text, secrets), MOST_CHARACTERS)
    kept = replace(event, text=text, urls=hashes_in(event.text[:MOST_CHARACTERS])[:MOST_URLS])
    events.put(table, trigger.id, trigger.run.user, kept, known_for)


def call_for_a_look(table: Table, queue: Queue, trigger: Schedule) -> None:
    """For a known event too: the attempt that stored it may have died right after.

    The time is read after the event is stored, so the look cannot come before it.
    """
    due = (int(table.clock.now()) // GATHER_SECONDS + 1) * GATHER_SECONDS + 1
    queue.fire_at(Alarm(trigger.run.user, trigger.id, due))
