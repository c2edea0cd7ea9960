"""Handing the schedule of someone who has left to a colleague, who has to accept it."""

from dataclasses import replace

from lucy.agent.names import names_in_slack
from lucy.conversation import Json, Person, ScheduledRun
from lucy.pipeline.fields import fields_in
from lucy.pipeline.timing import BadTime
from lucy.provenance import OTHERS
from lucy.services import Services
from lucy.slack import blocks
from lucy.slack.delivery import Post
from lucy.slack.interactions import HANDOVER
from lucy.slack.proposals import Proposal
from lucy.slack.text import plain, quoted
from lucy.store import schedules, writes
from lucy.store.queue import Errand
from lucy.store.schedules import Alarm, Schedule
from lucy.store.writes import Write
from lucy.tools import permits
from lucy.tools.schedules import MOST_SCHEDULES
from lucy.tools.triggers import RUNS_AS

GONE = "That schedule no longer waits for an owner."
NEW_SECRET = " Its old secret no longer works. They get a new one on my Home tab."


class CannotHand(Exception):
    """The message says why, for the admin and for the colleague alike."""


def ownerless(services: Services) -> list[Schedule]:
    """The schedules that can be handed over. What was set in a DM stays private."""
    paused = list(schedules.paused(services.table))
    owners = services.people.each_of({each.owner for each in paused})
    gone = {owner.id for owner in owners if owner.has_left}
    found = (schedules.get(services.table, t.owner, t.schedule) for t in paused if t.owner in gone)
    return [each for each in found if each and not each.run.is_dm]


def described(services: Services, schedule: Schedule) -> str:
    """For an admin, who need not be in its channel."""
    run = schedule.run
    is_public = services.people.place(run.channel) == "public"
    text = f": {quoted(plain(run.text), 200)}" if is_public else ""
    whose = f"<@{run.user}>'s {schedule.kind} in <#{run.channel}>"
    # A trigger's filter tells of its channel as much as its text does.
    when = schedule.occasion if is_public or not schedule.cue else f"on {schedule.cue.source}s"
    return f"`{schedule.id}`, {whose}, {quoted(when, 100)}{text}"


def offer(services: Services, errand: Errand) -> str:
    """Ask the colleague, and return what the admin is told."""
    name, user = errand.about
    try:
        person = services.people.person(user)
        if (old := _ownerless_named(services, name)) is None:
            raise CannotHand(GONE)
        schedule = _as_theirs(services, old, person)
    except CannotHand as error:
        return f"I can't offer `{name}` to <@{user}>. {error}"
    opening = (
        f"<@{errand.user}> asks if you'll take over this {schedule.kind} in "
        f"<#{schedule.run.channel}>, whose owner has left. It would run with your access, and "
        "count as your spending."
    )
    buttons = [
        blocks.button(label, f"{HANDOVER} {label.lower()}", f"{name} {errand.user}")
        for label in ("Accept", "Decline")
    ]
    listing = map(blocks.section, _proposal(services, schedule).sections)
    card = [blocks.section(opening), *listing, {"type": "actions", "elements": buttons}]
    dm = services.people.top_of_dm(errand.team, user)
    post = Post(dm, f"{errand.at}/offer", opening, errand.since, "card", card, is_exact=True)
    services.delivery.post_once(post, lambda _: True)
    return f"I've offered `{name}` to <@{user}>. It stays paused until they accept."


def drop(services: Services, errand: Errand) -> str:
    """Delete one that nobody is to have, and return what the admin is told."""
    [name] = errand.about
    if (schedule := _ownerless_named(services, name)) is None:
        return GONE
    write = Write(float(errand.at), errand.user, "admin: drop", "done", schedule.run.channel)
    writes.note(services.table, write, name)
    schedules.end(services.table, services.scheduler, schedule)
    return f"I've deleted `{name}`."


def _ownerless_named(services: Services, name: str) -> Schedule | None:
    return next((each for each in ownerless(services) if each.id == name), None)


def answer(services: Services, errand: Errand) -> str:
    """Act on the colleague's click, and return what they and the admin are told."""
    name, admin, *_ = errand.about
    if errand.what == "decline":
        return f"<@{errand.user}> declined to take over `{name}`."
    try:
        theirs = _take_over(services, name, services.people.person(errand.user))
    except CannotHand as error:
        return f"<@{errand.user}> couldn't take over `{name}`. {error}"
    write = Write(float(errand.at), admin, "admin: hand over", "done", theirs.run.channel)
    writes.note(services.table, replace(write, approver=errand.user), name)
    if theirs.cue:
        return f"<@{errand.user}> has taken over `{name}`.{NEW_SECRET * theirs.is_a_webhook}"
    return f"<@{errand.user}> has taken over `{name}`: {quoted(theirs.standing, 200)}."


def _take_over(services: Services, name: str, person: Person) -> Schedule:
    """It is safe to repeat: the old one goes last, and the new one is then found."""
    table, scheduler = services.table, services.scheduler
    if (old := _ownerless_named(services, name)) is None:
        if taken := schedules.get(table, person.id, name):
            return taken
        raise CannotHand(GONE)
    new = _as_theirs(services, old, person)
    scheduler.disarm(Alarm.of(old))  # The new alarm may have the same name.
    schedules.start(table, scheduler, new)
    schedules.delete(table, old)
    return new


def _as_theirs(services: Services, old: Schedule, person: Person) -> Schedule:
    """What the schedule would become. Nothing that its last owner saw or allowed stays."""
    run = replace(old.run, user=person.id, sender_team="")
    run = replace(run, provenance=replace(run.provenance, origin=OTHERS))
    _check_fit(services, run, person)
    new = Schedule(old.id, old.kind, run, old.rhythm, old.until, old.due, cue=old.cue)
    if _proposal(services, new).is_attached:  # Nobody approves what they were not shown.
        new = replace(new, run=replace(run, permits=()))
    try:
        return new.caught_up(services.clock.now())
    except BadTime:
        raise CannotHand("Its time has passed.") from None


def _check_fit(services: Services, run: ScheduledRun, person: Person) -> None:
    presence = services.presence
    is_able = presence.admits(run, person) and not (person.is_bot or person.is_guest)
    if not (is_able and presence.access(run, person) and not person.is_stranger):
        raise CannotHand("It needs a member whom I work with, and who can read its channel.")
    if len(schedules.of(services.table, person.id)) >= MOST_SCHEDULES:
        raise CannotHand(f"Nobody can have more than {MOST_SCHEDULES} schedules.")


def _proposal(services: Services, schedule: Schedule) -> Proposal:
    shown: Json = {"when": schedule.occasion, "text": plain(schedule.run.text)}
    shown |= {"at most": schedule.cue.limits, "acts as": RUNS_AS} if schedule.cue else {}
    if may_use := list(map(permits.shown, schedule.run.permits)):
        shown["may use without asking"] = may_use
    people, values = services.people, [field.text for field in fields_in(shown)]
    names = names_in_slack(values, people, lambda channel: people.place(channel) == "public")
    return Proposal(f"take over a {schedule.kind}", shown, names)
