"""Setting a thread's status once she is no longer working in it."""

from lucy.conversation import is_quiet
from lucy.services import Services
from lucy.session import log
from lucy.session.records import Ended
from lucy.session.reports import status_at_rest
from lucy.session.session import Session
from lucy.session.tasks import Tasks
from lucy.slack.client import SlackFailed
from lucy.slack.delivery import Status
from lucy.store.queue import Wake
from lucy.telemetry import log_failure


def clear_status(
    services: Services, session: Session, ts: str, *, is_last_chance: bool = True
) -> None:
    """`ts` is that of the message that she has dealt with."""
    try:
        if session.lease.is_held:
            services.delivery.set_status(session.thread, status_at_rest(session.tasks))
        needs_a_wake = False
    except SlackFailed as error:
        log_failure("The working status is left for a later wake to clear", error)
        needs_a_wake = is_last_chance  # Otherwise the task's own wake comes back.
    # Slack has no fence, so what this worker set may have landed after the next one's last word.
    if needs_a_wake or not session.lease.is_sure:
        services.queue.send(Wake(session.thread, ts, session.seq, only_clears_status=True))


def clear_status_at_last(services: Services, wake: Wake) -> None:
    """It holds no lease, so it looks again at whether what it set still holds."""
    shown = None
    while (due := _due(Tasks(log.read(services.table, wake.thread)[0]))) and due != shown:
        services.delivery.set_status(wake.thread, due)
        shown = due


def _due(tasks: Tasks) -> Status | None:
    """None if a task shows that she is working, since that clears the status when it ends."""
    at_work = (each for each in tasks.open if not (each.last(Ended) or each.card))
    return status_at_rest(tasks) if all(is_quiet(each.request) for each in at_work) else None
