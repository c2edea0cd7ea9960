"""A trigger's run: where it lands, and what the model is shown of its events."""

from collections.abc import Sequence
from dataclasses import replace

from lucy.conversation import ScheduledRun, Thread
from lucy.cue import Event
from lucy.pipeline.context import local_time
from lucy.pipeline.pacing import MOST_SHOWN
from lucy.pipeline.secrets import mask
from lucy.provenance import OTHERS, Provenance, Quote, hashes_in, source_of
from lucy.services import Services
from lucy.slack import history
from lucy.store.schedules import Schedule
from lucy.text.cutting import cut

SHOWN_CHARACTERS = 42_000
MOST_URLS = 500


def run_of(
    services: Services, trigger: Schedule, ts: str, group: Sequence[Event]
) -> ScheduledRun | None:
    """The run, in the thread of its first event. None if no message of its events is left."""
    saved, half = trigger.run, MOST_SHOWN // 2
    chosen = group if len(group) <= MOST_SHOWN else [*group[:half], *group[-half:]]
    shown = list(filter(None, (_with_its_message(services, saved, each) for each in chosen)))
    if not shown:
        return None
    room = SHOWN_CHARACTERS // len(shown)
    quotes = [_quote(trigger, event, thread, room) for event, thread in shown]
    if len(group) > len(chosen):
        quotes.insert(
            half, Quote("", f"[{len(group) - len(chosen)} more events are left out here]")
        )
    urls = (*saved.provenance.urls, *(url for event, _ in shown for url in event.urls))
    return replace(
        saved,
        ts=ts,
        thread_ts=shown[0][1].ts,
        received=services.clock.now(),
        schedule=trigger.id,
        allowed=tuple(trigger.allowed),
        provenance=Provenance(OTHERS, tuple(dict.fromkeys(urls))[:MOST_URLS]),
        events=tuple(quotes),
        event_count=len(group),
        dollars_a_day=trigger.cue.dollars_a_day if trigger.cue else 0,
    )


def _with_its_message(
    services: Services, saved: ScheduledRun, event: Event
) -> tuple[Event, Thread] | None:
    """An event with its thread. A reaction's event tells neither that nor the message's words."""
    thread = replace(saved.thread, ts=event.ts or saved.thread_ts)
    if event.source != "reaction":
        return event, thread
    if (found := history.message_at(services.slack, thread)) is None:
        return None
    said = history.remark(found, saved.lucy)
    text = f"{said.bot_name or f'<@{said.user}>'} wrote: {said.text}"
    event = replace(event, text=mask(text, services.settings.secrets), urls=hashes_in(text))
    return event, replace(thread, ts=found.get("thread_ts") or event.ts)


def _quote(trigger: Schedule, event: Event, thread: Thread, room: int) -> Quote:
    time = f"{local_time(event.at, trigger.rhythm.timezone):%a %H:%M:%S}"
    if event.source == "webhook":
        return Quote("", f"[{time}] The webhook was sent:\n{cut(event.text, room)}")
    who = event.app[0] if event.app else f"<@{event.user}>"
    did = f"put :{event.emoji}: on" if event.emoji else "posted"
    head = f"[{time}] {who} {did} {history.permalink(thread, event.ts)}"
    return Quote(source_of(thread.channel, event.ts), f"{head}\n{cut(event.text, room)}")
