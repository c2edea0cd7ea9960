"""A line at the top of a DM visits the thread of the DM's latest task, in order to join it."""

from dataclasses import replace

from lucy.conversation import Message, Words, needs_a_task
from lucy.services import Services
from lucy.session.session import Session
from lucy.store import dms, inbox
from lucy.store.queue import Wake


def first_in_line(
    services: Services, session: Session, wake: Wake, oldest: Message
) -> Message | None:
    """What to take next, given the oldest in the inbox. No reply goes before the line it is under.

    None if that line is still visiting. The reply's wake then follows it, and is passed back.
    """
    may_overtake = oldest.is_dm and needs_a_task(oldest) and oldest.ts != oldest.thread_ts
    if session.tasks or not may_overtake:
        return oldest
    line = inbox.find(services.table, session.thread, session.thread.ts)
    if line is None or line.inbox == session.thread:
        return line or oldest
    services.queue.send(Wake.of(line, wake.hop + 1))  # Triage may have failed to send its own.
    services.queue.send(replace(Wake.of(oldest, wake.hop + 1), thread=line.inbox, is_visiting=True))
    return None


def pass_on(services: Services, wake: Wake) -> None:
    """Pass on a line from the top of a DM that came for a task and found it over."""
    message = inbox.find(services.table, wake.thread, wake.ts)
    if message is None:
        return
    if isinstance(message, Words) and message.edits:  # It was for that task alone.
        inbox.finish(services.table, message)
        return
    if message.inbox == wake.thread:
        dms.release(services.table, wake.thread)
        message = replace(message, joins=dms.place(services.table, message))
        inbox.move(services.table, message)
    services.queue.send(Wake.of(message, wake.hop + 1))
