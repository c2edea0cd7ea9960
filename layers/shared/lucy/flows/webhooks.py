"""A webhook is called. All that is refused is refused here, before any queue or model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from http import HTTPStatus

from lucy.config import Settings
from lucy.cue import Event
from lucy.flows.listening import MOST_CHARACTERS, call_for_a_look, store
from lucy.pipeline.webhooks import MOST_BYTES, MOST_SKEW_SECONDS, content_of, fitted, prove
from lucy.store import listeners, schedules
from lucy.store.queue import Queue
from lucy.store.table import Table

UNPROVEN = "Sign it as GitHub or Standard Webhooks do, or send the secret as a bearer token."


@dataclass(frozen=True)
class Webhooks:
    settings: Settings
    table: Table
    queue: Queue

    def receive(self, name: str, headers: Mapping[str, str], body: bytes) -> tuple[HTTPStatus, str]:
        if len(body) > MOST_BYTES:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"The most is {MOST_BYTES // 1024} KiB."
        owner = listeners.owner_of(self.table, name) if name.isalnum() and len(name) <= 20 else None
        trigger = schedules.get(self.table, owner, name) if owner else None
        if not (trigger and trigger.cue and trigger.cue.source == "webhook"):
            return HTTPStatus.NOT_FOUND, "There is no such webhook."
        secret, now = trigger.secret(self.settings.signing_secret), self.table.clock.now()
        if (proven := prove(headers, body, secret, now)) is None:
            return HTTPStatus.UNAUTHORIZED, UNPROVEN
        if trigger.is_paused:
            return HTTPStatus.CONFLICT, "Its trigger is paused."
        if headers.get("x-github-event") == "ping":
            return HTTPStatus.OK, "The secret is right."
        text, values = content_of(headers, body)
        event = Event("webhook", proven.name, now, text=text)
        if not trigger.cue.fits(event, values):
            return HTTPStatus.OK, "Its trigger's filter leaves this out."
        event = replace(event, text=fitted(text, values, MOST_CHARACTERS))
        known_for = 0 if proven.is_named_by_its_sender else MOST_SKEW_SECONDS
        store(self.table, (*self.settings.secrets, secret), trigger, event, known_for)
        call_for_a_look(self.table, self.queue, trigger)
        return HTTPStatus.ACCEPTED, "Taken."
