"""The Home tab: all that she holds for one person, each thing with a way to change it."""

from contextlib import suppress
from dataclasses import replace

from lucy.conversation import HomeVisit, Json
from lucy.pipeline.timing import BadTime, in_words
from lucy.services import Services
from lucy.slack import home, hooks
from lucy.slack.blocks import section
from lucy.slack.client import Refused
from lucy.slack.home import Row
from lucy.slack.text import plain
from lucy.store import accounts, facts, schedules, spend, todos, tone, trends
from lucy.store.schedules import Schedule
from lucy.telemetry import log_failure
from lucy.tone.styles import STYLES

MOST_ACCOUNTS = 10
"""With full pages of the other lists, this many fit a view's hundred blocks."""


def show_home(services: Services, visit: HomeVisit) -> None:
    if not services.people.is_our_team(visit.team):
        return
    action, _, name = visit.value.partition(" ")
    # Each key is built from the visitor's own id, so no value can reach another person's things.
    _change_note(services, visit.user, action, name)
    _change_schedule(services, visit.user, action, name)
    _change_setting(services, visit.user, action, name)
    page = int(name) if action == "page" and name.isdecimal() else 0
    secret = _new_secret(services, visit, name) if action == "secret" else []
    try:
        services.delivery.publish_home(visit.user, _view(services, visit.user, page), secret)
    except Refused as refusal:
        log_failure("Slack refused the Home tab", refusal)


def _new_secret(services: Services, visit: HomeVisit, name: str) -> list[Json]:
    """Replace a webhook's secret, and return the block that shows it until the next visit."""
    trigger = schedules.get(services.table, visit.user, name)
    if not (trigger and trigger.is_a_webhook):
        return []
    secret = schedules.with_new_secret(services.table, trigger, visit.at).secret
    return [
        section(
            hooks.how_to_call(services.settings, name, secret(services.settings.signing_secret))
        )
    ]


def _change_note(services: Services, user: str, action: str, name: str) -> None:
    table = services.table
    if action == "forget" and (fact := facts.get(table, user, name)):
        facts.forget(table, fact, services.settings.session_days)
    elif action == "drop":
        todos.delete(table, user, name)
    elif action == "done":
        for todo in (each for each in todos.of(table, user) if each.id == name):
            todos.save(table, replace(todo, is_done=True))


def _change_schedule(services: Services, user: str, action: str, name: str) -> None:
    table, is_about_one = services.table, action in ("pause", "resume", "delete")
    schedule = schedules.get(table, user, name) if is_about_one else None
    if schedule and action == "pause":
        schedules.change(table, schedule, is_paused=True)
    elif schedule and action == "resume":
        with suppress(BadTime):  # Its time has passed, so it stays paused.
            schedules.start(table, services.scheduler, schedule.resumed(table.clock.now()))
    elif schedule:
        schedules.end(table, services.scheduler, schedule)


def _change_setting(services: Services, user: str, action: str, name: str) -> None:
    if action == "style" and name in STYLES:
        tone.set_default(services.table, user, name)
    elif action == "trends":
        is_on = name == "on" and services.settings.has_trends
        (trends.opt_in if is_on else trends.opt_out)(services.table, user)
    elif action == "disconnect":
        services.accounts.disconnect(user, name)


def _view(services: Services, user: str, page: int) -> list[Json]:
    table, settings = services.table, services.settings
    timezone = services.people.person(user).timezone
    notes = [
        Row(
            f"Skill {fact.skill}: {fact.text}" if fact.skill else fact.text,
            {"Forget": f"forget {fact.id}"},
        )
        for fact in facts.by(table, user)
    ]
    open_todos = [
        Row(
            f"{todo.text} (due {in_words(todo.due, timezone)})" if todo.due else todo.text,
            {"Done": f"done {todo.id}", "Drop": f"drop {todo.id}"},
        )
        for todo in todos.of(table, user)
        if not todo.is_done
    ]
    planned = [_schedule_row(services, each) for each in schedules.of(table, user)]
    spending = spend.in_words(table, user, settings.person_dollars)
    for_admins = home.control("Spending, writes and the pause.", "For admins", "admin show")
    return [
        *([for_admins] if services.presence.is_admin(user) else []),
        *home.listing("To-dos and decisions", open_todos, page, "Tell me what you need to do."),
        *home.listing("Schedules", planned, page, "Try “remind me in ten minutes”."),
        *home.listing("What you've told me", notes, page, "Try “remember that…”."),
        *_accounts(services, user),
        *home.listing("Your spending", [Row(spending, {})], 0, ""),
        *_settings(services, user),
    ]


def _accounts(services: Services, user: str) -> list[Json]:
    if not services.settings.accounts_key_id:
        return []
    names = accounts.connected(services.table, user)[:MOST_ACCOUNTS]
    rows = [Row(name, {"Disconnect": f"disconnect {name}"}) for name in names]
    return home.listing("Your accounts", rows, 0, "None. I'll send a link when I need one.")


def _schedule_row(services: Services, schedule: Schedule) -> Row:
    toggle = "Resume" if schedule.is_paused else "Pause"
    run = schedule.run
    where = (
        f" in #{services.people.channel_name(run.channel)}"
        if schedule.cue and not run.is_dm
        else ""
    )
    text = f"{plain(run.text)} ({schedule.kind}{where}, {schedule.standing})"
    choices = {label: f"{label.lower()} {schedule.id}" for label in (toggle, "Delete")}
    return Row(
        text,
        choices | ({"Replace secret": f"secret {schedule.id}"} if schedule.is_a_webhook else {}),
    )


def _settings(services: Services, user: str) -> list[Json]:
    blocks = []
    if services.settings.has_styles:
        styles = {name: f"style {name}" for name in STYLES}
        blocks.append(
            home.chooser("My style with you", styles, tone.default_of(services.table, user))
        )
    if services.settings.has_trends:
        text = "Have a model note the mood of your DMs with me. /lucy trends says more."
        chosen = "on" if trends.is_on(services.table, user) else "off"
        blocks.append(
            home.chooser(text, {each: f"trends {each}" for each in ("off", "on")}, chosen)
        )
    return blocks
