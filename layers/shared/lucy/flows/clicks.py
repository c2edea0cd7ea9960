"""A press of a card's button."""

from lucy.flows.handoff import Handoff
from lucy.slack.interactions import Clicked
from lucy.telemetry import correlate


def pass_on(handoff: Handoff, clicked: Clicked) -> None:
    click = clicked.click
    if click.user == clicked.asker:
        correlate(click.channel, click.card.partition("/")[0])
        handoff.queue_up(click)
    else:
        only = f"Only <@{clicked.asker}> can approve or cancel this, since they asked."
        handoff.whisper(click, only)
