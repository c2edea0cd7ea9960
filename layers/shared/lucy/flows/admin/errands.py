"""The part of an admin's order that takes too long for triage."""

from dataclasses import replace

from lucy.agent.scheduled_runs import note_departure
from lucy.flows.admin import handover, page, reports
from lucy.flows.alarms import revive
from lucy.services import Services
from lucy.slack.blocks import section
from lucy.slack.client import Refused
from lucy.slack.delivery import FenceInMemory, Post
from lucy.store import listeners
from lucy.store.queue import Errand
from lucy.telemetry import log_failure

ROWS, WRITES = 31, 20


def run_errand(services: Services, errand: Errand, *, is_repeat: bool) -> None:
    try:
        if errand.what == "departure":
            note_departure(services, errand.user)
        elif errand.what == "listeners":
            listeners.publish(services.table, services.aws("ssm"), services.settings.parameter_path)
        elif errand.what == "resume":
            revive(services.table, services.queue, services.clock.now(), errand.at)
        elif errand.what in ("accept", "decline"):
            _answer_an_offer(services, errand, is_repeat=is_repeat)
        elif services.presence.is_admin(errand.user):  # They may have lost that since they asked.
            _for_an_admin(services, errand, is_repeat=is_repeat)
    except Refused as refusal:
        log_failure(f"Slack refused part of an errand ({errand.what})", refusal)


def _for_an_admin(services: Services, errand: Errand, *, is_repeat: bool) -> None:
    table, team, about = services.table, errand.team, errand.about
    match errand.what:
        case "page":
            return page.show(services, errand)
        case "spend":
            text = "\n\n".join(reports.spending(table, int(about[0]), ROWS))
        case "log":
            text = "\n".join(reports.latest_writes(table, team, int(about[0]), WRITES))
        case "export":
            text = _export(services, errand, is_repeat=is_repeat)
        case "offer":
            text = handover.offer(services, errand)
        case "drop":
            text = handover.drop(services, errand)
        case _:
            lines = (f"• {handover.described(services, s)}" for s in handover.ownerless(services))
            text = "\n".join(lines) or "No schedule is waiting for an owner."
    return _tell(services, errand, errand.user, text, is_repeat=is_repeat)


def _export(services: Services, errand: Errand, *, is_repeat: bool) -> str:
    file = reports.exported(services, errand.team, int(errand.about[0]))
    post = _to_their_dm(services, errand, errand.user, "")
    upload = services.delivery.upload(post, file, FenceInMemory(is_repeat))
    return "" if upload.id else f"Slack wouldn't take the export: `{upload.error}`."


def _answer_an_offer(services: Services, errand: Errand, *, is_repeat: bool) -> None:
    _, admin, card_ts = errand.about
    text = handover.answer(services, errand)
    card = replace(_to_their_dm(services, errand, errand.user, text), kind="card")
    services.delivery.edit(replace(card, blocks=[section(text)]), card_ts)
    if admin != errand.user:
        _tell(services, errand, admin, text, is_repeat=is_repeat)


def _tell(services: Services, errand: Errand, user: str, text: str, *, is_repeat: bool) -> None:
    post = _to_their_dm(services, errand, user, text)
    services.delivery.reply(post, FenceInMemory(is_repeat))


def _to_their_dm(services: Services, errand: Errand, user: str, text: str) -> Post:
    dm = services.people.top_of_dm(errand.team, user)
    return Post(dm, f"{errand.at}/{errand.what}", text, errand.since)
