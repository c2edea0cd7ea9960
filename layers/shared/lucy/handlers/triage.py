"""API Gateway to intake."""

from collections.abc import Callable
from http import HTTPStatus

from lucy.config import EVERYWHERE, Settings
from lucy.conversation import HomeVisit, Json, Sighting
from lucy.flows import clicks
from lucy.flows.intake import Intake
from lucy.handlers import wiring
from lucy.handlers.http import body_of, text_response
from lucy.slack import events, interactions, sightings
from lucy.slack.interactions import Answered, Clicked, Command
from lucy.slack.requests import Malformed, envelope_in, is_signed
from lucy.store import checkups
from lucy.telemetry import correlate, count, log_failure


@wiring.FromSettings
def _intake(settings: Settings) -> Intake:
    return Intake(settings, wiring.table(), wiring.queue())


def handler(event: Json, _context: object) -> Json:
    return serve(_current_intake, event)


def _current_intake() -> Intake:
    intake = _intake()
    # With old settings, a channel may have a trigger that they do not tell of.
    intake.listens_in = {EVERYWHERE} if _intake.is_behind else intake.settings.listens_in
    return intake


def serve(intake: Callable[[], Intake], request: Json) -> Json:
    correlate()
    try:
        return _respond(intake(), request)
    except Exception as error:  # noqa: BLE001  Whatever it was, a 5xx makes Slack retry.
        log_failure("Triage failed", error)
        count("Errors")
    return _response(HTTPStatus.INTERNAL_SERVER_ERROR)


def _respond(intake: Intake, request: Json) -> Json:
    if request["requestContext"]["http"]["method"] == "GET":
        return _response(HTTPStatus.OK, "ok")
    body, headers, now = body_of(request), request["headers"], intake.table.clock.now()
    if not is_signed(body, headers, intake.settings.signing_secret, now):
        return _response(HTTPStatus.UNAUTHORIZED)
    is_form = headers.get("content-type", "").startswith("application/x-www-form-urlencoded")
    try:
        envelope = {} if is_form else envelope_in(body)
        event = interactions.parse(body, now) if is_form else events.parse(envelope, now)
        seen = sightings.parse(envelope, intake.settings.secrets)
    except Malformed:
        return _response(HTTPStatus.BAD_REQUEST)
    # Where the workspace is not known yet, a worker asks Slack before it acts on a message.
    if event and _is_foreign(intake, event):
        count("ForeignEvents")
        return _response(HTTPStatus.FORBIDDEN)
    return _response(HTTPStatus.OK, _act(intake, event, seen))


def _is_foreign(intake: Intake, event: events.Event | interactions.Interaction) -> bool:
    if isinstance(event, events.Challenge | events.Checkup):
        return False
    team = event.team if isinstance(event, interactions.Interaction) else events.team_of(event)
    return intake.people.team not in ("", team)


def _act(
    intake: Intake, event: events.Event | interactions.Interaction | None, seen: list[Sighting]
) -> str:
    """Do what a request calls for, and return the body of the response."""
    match event:
        case events.Challenge(token):
            return token
        case events.Checkup(name):
            checkups.begin(intake.table, name)
            intake.handoff.queue.check_up(name)
            return name
        case Command():
            from lucy.flows import commands  # Rare, so a message's cold start does not pay for it.

            return commands.answer(intake.handoff, event)
        case Clicked():
            clicks.on_a_card(intake.handoff, event)
        case Answered():
            clicks.on_an_offer(intake.handoff, event)
        case HomeVisit():
            clicks.at_home(intake.handoff, event)
        case _:
            intake.handle(event, seen)
    return ""


def _response(status: HTTPStatus, body: str = "") -> Json:
    return text_response(status, body if status is HTTPStatus.OK else status.phrase)
