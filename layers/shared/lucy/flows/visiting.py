"""A line at the top of a DM visits the thread of the DM's latest task, in order to join it."""

from dataclasses import replace

from lucy.conversation import Message, Words, needs_a_task
from lucy.services import Services
from lucy.session.session import Session
from lucy.store import dms, inbox
from lucy.store.queue import Wake
from lucy.store.table import Table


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
    """Pass on a line from the top of a DM that came for a task and found it over, or its edit."""
    table = services.table
    if (message := inbox.find(table, wake.thread, wake.ts)) is None:
        return
    edited = _edited_by(message)
    line = inbox.find(table, wake.thread, edited) if edited else message
    if line and line.inbox == wake.thread:
        line = _move_on(table, line)
    # An edit whose line no longer waits goes to the line's own thread, where it may have a task.
    message = replace(message, joins=line.joins if line else "")
    if edited:
        inbox.move(table, message)
    services.queue.send(Wake.of(message, wake.hop + 1))


def _move_on(table: Table, line: Message) -> Message:
    """Its edits go with it, so that no worker acts on its old text."""
    dms.release(table, line.inbox)
    edits = [each for each in inbox.waiting(table, line.inbox) if _edited_by(each) == line.ts]
    joins = dms.place(table, line)
    for each in (line, *edits):
        inbox.move(table, replace(each, joins=joins))
    return replace(line, joins=joins)


def _edited_by(message: Message) -> str:
    return message.edits if isinstance(message, Words) else ""
