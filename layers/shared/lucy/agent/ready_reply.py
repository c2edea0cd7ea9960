"""Admitting a sender, and posting a ready reply: a reminder, or one that triage left in doubt."""

from lucy import parallel
from lucy.access import is_admitted
from lucy.agent.scheduled_runs import note_run
from lucy.conversation import Person, Request, ScheduledRun, Words
from lucy.services import Services
from lucy.session.session import Session
from lucy.slack.client import Refused
from lucy.slack.delivery import ready_post
from lucy.store import floors, inbox
from lucy.telemetry import count, log_failure

TRIAGE_POST_SECONDS = 8
"""How long a post that triage stopped waiting for is given to show up."""
NOT_ADMITTED = "I can only work with full members of this workspace here. An admin can change that."


def admit(services: Services, message: Request) -> Person | None:
    is_home = parallel.start(services.people.is_home, message.team)
    person = services.people.person(message.user)
    if not is_home.result():
        count("ForeignEvents")
        return None
    if is_admitted(message, person, services.settings):
        return person
    if isinstance(message, ScheduledRun):
        note_run(services, message, has_failed=True)
    else:
        # Without the floor, what they go on to say in the thread draws no further notice.
        floors.end(services.table, message)
        services.delivery.whisper(message, NOT_ADMITTED)
    return None


def post_for_triage(services: Services, session: Session, message: Request) -> None:
    try:
        if admit(services, message):
            _post_unless_there(services, session, message)
            note_run(services, message)
    except Refused as refusal:
        log_failure("Slack refused an instant reply", refusal)
        note_run(services, message, refusal=refusal.code)
    inbox.finish(services.table, message)


def _post_unless_there(services: Services, session: Session, message: Request) -> None:
    def fence(_key: str) -> bool:
        session.lease.check()
        return True

    post = ready_post(message)
    while (
        isinstance(message, Words) and services.clock.now() < message.received + TRIAGE_POST_SECONDS
    ):
        if services.delivery.find(post):
            return
        services.clock.sleep(1)
    services.delivery.post_once(post, fence)
