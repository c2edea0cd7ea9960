"""What waits in the inbox, but has since been stopped or deleted."""

from lucy.conversation import JobResult, Message, Stop, Words, as_slack_writes, asked_at
from lucy.provenance import source_of
from lucy.services import Services
from lucy.session.session import Session
from lucy.store import deletions, inbox, under_way


def is_unwanted(services: Services, message: Message) -> bool:
    """Whether it is the result of a job that was stopped, or came of a message since deleted."""
    table = services.table
    if isinstance(message, JobResult):
        if under_way.is_stopped(table, message):
            return True
    elif not (isinstance(message, Words) and message.account):
        return False  # Its own deletion would have taken it from the inbox.
    return bool(deletions.among(table, [source_of(message.channel, message.paid_by)]))


def withdraw_before(
    services: Services, session: Session, stop: Stop, *, is_late: bool = False
) -> list[Words]:
    """Drop what a stop's sender had queued here, which would otherwise run once the stop has gone.

    A stop that a task hears in its own thread spares a line that is only passing through.
    """
    if stop.deletes:
        return []
    is_from_the_top = as_slack_writes(stop.ts) == stop.thread_ts
    is_for_all = is_from_the_top or (is_late and stop.thread == session.thread)
    withdrawn = [
        each
        for each in session.waiting_now()
        if isinstance(each, Words) and not each.reply and each.user == stop.user
        if asked_at(each) < stop.ts and (is_for_all or each.thread == stop.thread)
    ]
    for each in withdrawn:
        inbox.finish(services.table, each)
    return withdrawn
