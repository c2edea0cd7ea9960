"""API Gateway to a trigger's webhook."""

from collections.abc import Callable
from http import HTTPStatus

from lucy.config import Settings
from lucy.conversation import Json
from lucy.flows.webhooks import Webhooks
from lucy.handlers import wiring
from lucy.handlers.http import body_of, text_response
from lucy.telemetry import count, log_failure


@wiring.FromSettings
def _webhooks(settings: Settings) -> Webhooks:
    return Webhooks(settings, wiring.table(), wiring.queue())


def handler(event: Json, _context: object) -> Json:
    return serve(_webhooks, event)


def serve(webhooks: Callable[[], Webhooks], request: Json) -> Json:
    try:
        name, headers = request["pathParameters"]["trigger"], request["headers"]
        return text_response(*webhooks().receive(name, headers, body_of(request)))
    except Exception as error:  # noqa: BLE001  Whatever it was, a 5xx asks the sender to retry.
        log_failure("A webhook failed", error)
        count("Errors")
    return text_response(HTTPStatus.INTERNAL_SERVER_ERROR, "Send it again.")
