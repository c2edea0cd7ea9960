"""A message was edited or deleted in Slack. If it was a request, its task has to hear of that."""

from dataclasses import replace

from lucy.conversation import Again, Stop, Words
from lucy.flows.handoff import Handoff
from lucy.pipeline.addressing import mentions_lucy, taken_in
from lucy.provenance import source_of
from lucy.slack.events import Edited
from lucy.store import deletions, dms, inbox, under_way
from lucy.store.queue import Wake

RETRIED_SECONDS = 600
"""For this long Slack may still be trying to deliver a message's own event."""


def edit(handoff: Handoff, event: Edited) -> Words | None:
    """Pass the new text on to the task that has the old. With none open, the worker drops it.

    If she has not taken the message and may have to, return it as it now reads.
    """
    table, edited = handoff.table, event.message
    whole = replace(edited, ts=edited.edits, edits="")
    if (stored := inbox.stored(table, edited.thread, edited.edits)) is None:
        return whole if _is_news(event) else None
    if stored.edited_at == edited.edited_at:  # The other event of this very edit brought it.
        return whole
    if event.was is None:  # That other event is the one that is passed on.
        return None
    if not inbox.note_edit(table, edited):  # A later edit has overtaken it.
        return None
    if (
        stored.is_aside
        and mentions_lucy(edited)
        and not mentions_lucy(replace(edited, text=event.was))
    ):
        return replace(whole, ts=whole.ts + Again.MENTIONED, account=whole.ts)
    is_a_line_of_a_dm = edited.is_dm and edited.edits == edited.thread_ts
    if is_a_line_of_a_dm and (line := inbox.find(table, edited.thread, edited.edits)):
        edited = replace(edited, joins=line.joins)
    elif is_a_line_of_a_dm and not under_way.of(table, edited):  # It may have joined another task.
        edited = replace(edited, joins=dms.latest(table, edited.thread) or "")
    handoff.queue_up(taken_in(edited, handoff.settings.secrets))
    return None


def _is_news(event: Edited) -> bool:
    """Whether the message may have yet to arrive, or this edit is what addresses it to her."""
    edited = event.message
    age = edited.received - float(edited.edits)
    if age < RETRIED_SECONDS:
        return True
    if event.was is None:  # Of an older message she no longer knows whether she answered it.
        return age < int(inbox.MESSAGES.lifetime)
    return not (edited.is_dm or mentions_lucy(replace(edited, text=event.was)))


def delete(handoff: Handoff, stop: Stop) -> None:
    """Keep the message out of all later requests, and stop without a word what it started.

    It is one write, or a task could lose its request, hear no stop, and answer all the same.
    """
    table, thread, ts = handoff.table, stop.thread, stop.deletes
    noting = deletions.noting(table, source_of(stop.channel, ts), handoff.settings.session_days)
    if not table.write(noting, inbox.barring(table, thread, ts)):
        return
    stop = replace(stop, ts=stop.ts + Again.DELETED)
    jobs = (work for work in under_way.of(table, stop) if work.is_job and work.account == ts)
    stopping = (under_way.stopping(table, job, stop.ts) for job in jobs)
    table.write(noting, inbox.withdrawing(thread, ts), inbox.storing(table, stop), *stopping)
    handoff.queue.send(Wake.of(stop))
