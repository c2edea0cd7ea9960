"""The use of a control, in triage: a card's button, or anything on the Home tab."""

from dataclasses import replace

from lucy.conversation import HomeVisit
from lucy.flows.handoff import Handoff
from lucy.pipeline.secrets import mask
from lucy.slack.interactions import Answered, Clicked, Command
from lucy.store import dms
from lucy.store.queue import Errand
from lucy.telemetry import correlate


def on_a_card(handoff: Handoff, clicked: Clicked) -> None:
    click = clicked.click
    if click.user == clicked.decider:
        correlate(click.channel, click.card.partition("/")[0])
        if click.channel.startswith("D") and click.kind != "cancel":
            # The task runs again, so the DM's next line is for it. No message is on its way yet.
            dms.place(handoff.table, replace(click, ts="0"))
        secrets = handoff.settings.secrets
        filled = {
            name: [mask(each, secrets) for each in click.filled[name]] for name in click.filled
        }
        handoff.queue_up(replace(click, filled=filled))
    else:
        verb = "answer" if click.kind in ("answer", "decline") else "approve or cancel"
        only = f"Only <@{clicked.decider}> can {verb} this, since they asked."
        handoff.whisper(click, only)


def on_an_offer(handoff: Handoff, answered: Answered) -> None:
    about = answered.schedule, answered.admin, answered.card_ts
    handoff.queue.run(Errand(answered.verb, answered.team, answered.user, answered.at, about))


def at_home(handoff: Handoff, visit: HomeVisit) -> None:
    if not visit.value.startswith("admin "):
        handoff.queue.visit(visit)
        return
    from lucy.flows.admin import orders  # Rare, so a message's cold start does not pay for it.

    about = orders.obey_from_home(handoff, Command(visit.team, visit.user, "", visit.value))
    handoff.queue.run(Errand("page", visit.team, visit.user, visit.at, about))
