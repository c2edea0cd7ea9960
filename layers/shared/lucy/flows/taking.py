"""Taking a message that no task is waiting for: open one for it, or else settle it at once."""

from dataclasses import replace

from lucy import parallel
from lucy.agent import detour
from lucy.agent.deleted import deleted_from
from lucy.agent.monitors import is_unchanged
from lucy.agent.offer_facts import search_for
from lucy.agent.open_task import admit, opening_record, read_ahead
from lucy.agent.ready_replies import post_ready_reply
from lucy.agent.scheduled_runs import note_absence, put_back
from lucy.agent.thread_history import was_read_from_slack
from lucy.agent.unwanted import is_unwanted, withdraw_before
from lucy.conversation import (
    Click,
    Message,
    Person,
    Request,
    ScheduledRun,
    Stop,
    Words,
    has_files,
    has_ready_reply,
    is_triggered,
)
from lucy.flows.resting import clear_status
from lucy.services import Services
from lucy.session.records import Decided, Ended, Opened
from lucy.session.session import Session
from lucy.session.tasks import Task
from lucy.store import controls, deletions, inbox, stays, trends, under_way
from lucy.telemetry import correlate

ABSENT = "I couldn't take up your request in <#{channel}>: I can't see that we're both still in it."
STALE_CARD = "That request expired or was withdrawn before your click, so nothing was run."
TOO_LATE = "That had already finished, so there was nothing left to stop."
IN_TIME = "That had already finished, but I won't start on what you added."


def take(services: Services, session: Session, message: Message, deadline: float) -> Task | None:
    """Open a task for a request. Anything else came too late for the task that it was meant for."""
    correlate(message.channel, message.ts)
    if has_ready_reply(message):
        post_ready_reply(services, session.lease, message)
        return None
    if isinstance(message, Stop):
        _answer_late_stop(services, session, message)
    elif isinstance(message, Click):
        _answer_late_click(services, session, message)
    elif _opens_a_task(services, session, message) and (
        task := _open(services, session, message, deadline)
    ):
        return task
    inbox.finish(services.table, message)
    return None


def _opens_a_task(services: Services, session: Session, request: Request) -> bool:
    if isinstance(request, Words) and (request.is_aside or request.edits):
        return False
    if is_triggered(request):  # With its events deleted, it would act on nothing.
        sources = {each.source for each in request.events}
        if deletions.among(services.table, sources - {""}) == sources:
            return False
    return not (is_unwanted(services, request) or session.tasks.has_heard(request.ts))


def _open(services: Services, session: Session, request: Request, deadline: float) -> Task | None:
    table = services.table
    if (asker := admit(services, request)) is None:
        return None
    if isinstance(request, ScheduledRun) and not request.events:
        if controls.is_paused(table):
            put_back(services, request, asker)
            return None
        if request.is_quiet and is_unchanged(services, session, request, asker, deadline):
            return None
    beginning = under_way.beginning(table, request)
    # Files take a while to read, and meanwhile a stop or a status question must find it begun.
    if has_files(request):
        if table.write(inbox.taking(request), beginning):
            return None
        claim = [inbox.finishing(request)]
    else:
        claim = [inbox.handing_over(request), beginning]
    if opened := _read_up_on(services, session, request, asker):
        has_news = has_files(request) or was_read_from_slack(opened)
        return session.open(opened, *claim, has_news=has_news)
    table.write(under_way.ending(request))
    if isinstance(request, ScheduledRun):
        note_absence(services, request)
    elif isinstance(request, Words):
        detour.notify(services, request, ABSENT.format(channel=request.channel))
    return None


def _read_up_on(
    services: Services, session: Session, request: Request, asker: Person
) -> Opened | None:
    """A request's opening record. What its first step needs is read meanwhile."""
    deleted = parallel.start_if(session.tasks, deleted_from, services.table, session.tasks)
    search = search_for(request)
    ahead = read_ahead(services, request, search)
    opened = opening_record(services, ahead, search, session.tasks, request, asker)
    session.deleted = deleted.result()
    session.lacks_a_trend = request.is_dm and not trends.is_on(ahead, request.user)
    # The opening may just have ended a stay, and a trigger's events were not in that look.
    if stays.are_among(session.tasks.provenance.sources) or is_triggered(request):
        session.deleted = None
    return opened


def _answer_late_stop(services: Services, session: Session, stop: Stop) -> None:
    if stop.deletes:
        return
    withdrawn = withdraw_before(services, session, stop, is_late=True)
    clear_status(services, session, stop.ts)
    endings = [
        task.last(Ended) for task in session.tasks.values() if task.request.user == stop.user
    ]
    if any(not each.edits for each in withdrawn):
        services.delivery.whisper(stop, IN_TIME)
    elif endings and endings[-1] and endings[-1].outcome != "stopped":
        services.delivery.whisper(stop, TOO_LATE)


def _answer_late_click(services: Services, session: Session, click: Click) -> None:
    decided = [each for task in session.tasks.values() for each in task.all(Decided)]
    as_they_know = (d.card for d in decided if d.verdict == "approved" or d.by == click.user)
    if click.card not in as_they_know and click.kind != "connected":
        there = replace(click, channel=click.dm, thread_ts=click.ts) if click.dm else click
        services.delivery.whisper(there, STALE_CARD)
