"""The admins' page of the Home tab. Each control's value is what `/lucy` would take."""

from lucy.conversation import Json
from lucy.flows.admin import handover, reports
from lucy.flows.admin.orders import MOST_INSTRUCTIONS, USUAL_DAYS
from lucy.services import Services
from lucy.slack.blocks import footnote, header, section
from lucy.slack.home import control, picker, text_box
from lucy.slack.text import quoted
from lucy.store import controls
from lucy.store.controls import Rules
from lucy.store.queue import Errand

DAYS, ROWS, WRITES = 7, 10, 10
MOST_LISTED = 25
"""Two lists of this many, with all the rest, fit a view's hundred blocks."""


def show(services: Services, errand: Errand) -> None:
    """`about` is the answer to the admin's last order, and the channel that they are editing."""
    answer, channel = errand.about
    table = services.table
    latest = reports.latest_writes(table, errand.team, USUAL_DAYS, WRITES)
    page = [
        control("*For admins*", "Back to your own page", "page 0"),
        *([footnote(answer)] if answer else []),
        _switch(is_paused=controls.is_paused(table)),
        header("Spending"),
        *map(section, reports.spending(table, DAYS, ROWS)),
        control(f"More rows, for {USUAL_DAYS} days.", "Send to my DM", "admin spend"),
        header("Latest writes"),
        *map(section, latest),
        control(f"All writes of the last {USUAL_DAYS} days.", "Export", "admin export"),
        header("Channels"),
        picker("Set a channel's cap or standing instructions.", "channel", "admin show"),
        *(_editor(controls.rules_of(table, channel)) if channel else ()),
        *_first(list(map(_rules_row, controls.every_channels_rules(table)))),
        header("Schedules whose owners have left"),
        *_ownerless(services),
    ]
    services.delivery.publish_home(errand.user, page)


def _switch(*, is_paused: bool) -> Json:
    if is_paused:
        return control("*I'm paused.* No work or schedule runs.", "Resume", "admin resume")
    return control("I'm running. A pause stops all work and schedules.", "Pause", "admin pause")


def _editor(rules: Rules) -> list[Json]:
    where, cap = f"<#{rules.channel}>", "" if rules.cap is None else f"{rules.cap:.2f}"
    return [
        section(f"In {where}. Press Enter to save, and type `off` to remove."),
        text_box("Daily cap, in dollars", f"admin cap {where}", cap, 20),
        text_box(
            "Standing instructions",
            f"admin instructions {where}",
            rules.instructions,
            MOST_INSTRUCTIONS,
        ),
    ]


def _rules_row(rules: Rules) -> Json:
    cap = "" if rules.cap is None else f"${rules.cap:,.2f} a day"
    said = ", ".join(filter(None, (cap, quoted(rules.instructions, 200))))
    return control(f"<#{rules.channel}>: {said}", "Edit", f"admin show <#{rules.channel}>")


def _ownerless(services: Services) -> list[Json]:
    rows = [
        picker(handover.described(services, each), "person", f"admin hand {each.id}")
        for each in handover.ownerless(services)
    ]
    how = "Choose whom to offer each to. `/lucy admin drop ID` deletes one."
    return [*_first(rows), footnote(how if rows else "There are none.")]


def _first(rows: list[Json]) -> list[Json]:
    more = len(rows) - MOST_LISTED
    return [*rows[:MOST_LISTED], footnote(f"And {more} more.")] if more > 0 else rows
