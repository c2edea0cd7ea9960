"""A new trigger's first minutes, until every triage container has read that its channel has one.

Meanwhile each look reads the channel itself. An event has the same name either way, and runs once.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from lucy.config.settings import SETTINGS_SECONDS
from lucy.cue import Cue, Event
from lucy.flows import listening
from lucy.pipeline.addressing import mentions_lucy
from lucy.services import Services
from lucy.slack import channel_page, events, history
from lucy.slack.client import Refused
from lucy.store import listeners, schedules
from lucy.store.schedules import Schedule

EVERY_SECONDS = 10
MOST_MESSAGES = 1_000


def catch_up(services: Services, trigger: Schedule, cue: Cue) -> int | None:
    """Keep what triage may have missed. Return when to do so again, or None if that is over."""
    table, settings, now = services.table, services.settings, int(services.clock.now())
    if not (until := trigger.new_until):
        listeners.publish(table, services.aws("ssm"), settings.parameter_path)
        schedules.change(table, trigger, new_until=(until := now + SETTINGS_SECONDS + 30))
    with suppress(Refused):  # She has been removed from the channel, say.
        found = (
            _reactions(services, trigger, cue) if cue.emoji else _messages(services, trigger, until)
        )
        for event in filter(cue.fits, found):
            listening.store(table, settings.secrets, trigger, event)
    if now < until:  # On a grid, so that all looks set the same alarm.
        return (now // EVERY_SECONDS + 1) * EVERY_SECONDS
    schedules.change(table, trigger, new_since="", unmarked=[])
    return None


def _messages(services: Services, trigger: Schedule, until: int) -> Iterator[Event]:
    run, people = trigger.run, services.people
    found = history.top_level(services.slack, run.thread, trigger.new_since, f"{until}.000000")
    for message in islice(found, MOST_MESSAGES):
        # As it was first written, an edited one may have been a request, or failed the filter.
        if events.is_anothers_post(message, run.lucy) and "edited" not in message:
            said = replace(events.follow_up(run, message), received=float(message["ts"]))
            said = replace(said, thread_ts=message.get("thread_ts") or said.ts)
            app = events.app_of(message)
            may_ask = events.is_said_by_a_person(message, said.user) and mentions_lucy(said)
            is_a_request = may_ask and (not app or people.is_a_person(said.user))
            if not is_a_request and (heard := events.overheard(said, app)):
                yield heard.event


def _reactions(services: Services, trigger: Schedule, cue: Cue) -> Iterator[Event]:
    """Slack does not say when a reaction came, so those count that were not there at the start."""
    now, unmarked, run = services.clock.now(), set(trigger.unmarked), trigger.run
    for ts, users in channel_page.reactors(services.slack, run.thread, cue.emoji).items():
        is_new = ts in unmarked or ts > trigger.new_since
        for user in (each for each in users if is_new and each != run.lucy):
            yield cue.reaction(ts, user, now, is_by_a_person=services.people.is_a_person(user))
