"""API Gateway to intake."""

import base64
from collections.abc import Callable
from http import HTTPStatus

from lucy.config import Settings
from lucy.conversation import Json
from lucy.flows.intake import Intake
from lucy.handlers import wiring
from lucy.slack import events
from lucy.slack.events import is_signed
from lucy.store import checkups
from lucy.telemetry import correlate, count, log_failure


@wiring.FromSettings
def _intake(settings: Settings) -> Intake:
    return Intake(settings, wiring.table(), wiring.queue())


def handler(event: Json, _context: object) -> Json:
    return serve(_intake, event)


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
    text, headers, now = request.get("body") or "", request["headers"], intake.table.clock.now()
    body = base64.b64decode(text) if request.get("isBase64Encoded") else text.encode()
    if not is_signed(body, headers, intake.settings.signing_secret, now):
        return _response(HTTPStatus.UNAUTHORIZED)
    try:
        event = events.parse(body, headers.get("content-type", ""), now)
    except events.Malformed:
        return _response(HTTPStatus.BAD_REQUEST)
    if isinstance(event, events.Challenge):
        return _response(HTTPStatus.OK, event.token)
    if isinstance(event, events.Checkup):
        checkups.begin(intake.table, event.name)
        intake.handoff.queue.check_up(event.name)
        return _response(HTTPStatus.OK, event.name)
    # Where the workspace is not known yet, a worker asks Slack before it acts on a message.
    if event and intake.people.team not in ("", events.team_of(event)):
        count("ForeignEvents")
        return _response(HTTPStatus.FORBIDDEN)
    if isinstance(event, events.Command):
        from lucy.flows import commands  # Rare, so a message's cold start does not pay for it.

        return _response(HTTPStatus.OK, commands.answer(intake.settings, intake.table, event))
    if event is not None:
        intake.handle(event)
    return _response(HTTPStatus.OK)


def _response(status: HTTPStatus, body: str = "") -> Json:
    text = body if status is HTTPStatus.OK else status.phrase
    return {"statusCode": status.value, "headers": {"content-type": "text/plain"}, "body": text}
