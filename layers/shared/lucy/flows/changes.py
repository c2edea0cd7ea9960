"""A message was edited or deleted in Slack. If it was a request, its task has to hear of that."""

from dataclasses import replace

from lucy.conversation import Stop, Words
from lucy.flows.handoff import Handoff
from lucy.pipeline.addressing import taken_in
from lucy.provenance import source_of
from lucy.store import deletions, dms, inbox, under_way

RETRIED_SECONDS = 600
"""For this long Slack may still be trying to deliver a message's own event."""


def edit(handoff: Handoff, edited: Words) -> Words | None:
    """Pass the new text on to the task that has the old. With none open, the worker drops it.

    If the message itself may have yet to arrive, return it as it now reads.
    """
    table = handoff.table
    if not table.get(inbox.key_of(edited.thread, edited.edits)):
        is_recent = edited.received < float(edited.edits) + RETRIED_SECONDS
        return replace(edited, ts=edited.edits, edits="") if is_recent else None
    is_a_line_of_a_dm = edited.is_dm and edited.edits == edited.thread_ts
    has_own_task = is_a_line_of_a_dm and under_way.of(table, edited)
    if is_a_line_of_a_dm and not has_own_task:  # It may have joined another thread's.
        edited = replace(edited, joins=dms.latest(table, edited.thread) or "")
    handoff.queue_up(taken_in(edited, handoff.settings.secrets))
    return None


def delete(handoff: Handoff, stop: Stop) -> None:
    """Keep the message out of all later requests, and stop without a word what it started."""
    table = handoff.table
    deletions.note(table, source_of(stop.channel, stop.deletes), handoff.settings.session_days)
    if inbox.withdraw(table, stop.thread, stop.deletes):
        for work in under_way.of(table, stop):
            if work.is_job and work.account == stop.deletes:
                under_way.stop(table, work, stop.ts)
        handoff.queue_up(stop)
