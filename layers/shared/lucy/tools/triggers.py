"""Triggers: routines that an event starts. They are listed, paused and deleted as schedules are."""

import re
from dataclasses import replace
from itertools import islice
from typing import Annotated

from pydantic import Field

from lucy.conversation import Json, ScheduledRun, Thread
from lucy.cue import ANYONE, BOTS, PEOPLE, Cue, Source, emoji_named
from lucy.pipeline.timing import Rhythm
from lucy.provenance import OTHERS, OURS
from lucy.slack import channel_page, history, hooks
from lucy.slack.client import Refused
from lucy.slack.delivery import FenceInMemory, Post
from lucy.slack.events import app_of
from lucy.store import schedules
from lucy.store.schedules import FAR_OFF, Schedule
from lucy.tools import permits
from lucy.tools.channels import channel_named, failure
from lucy.tools.schedules import MayUse, new_id, new_run
from lucy.tools.tool import Arguments, Family, Result, ToolContext, ToolFailed, tool

RECENT_MESSAGES = 200
SLOW_AT_FIRST = "For its first five minutes it may take a minute to notice an event."
RUNS_AS = "You, with your access and your accounts, whoever sets it off"
Phrase = Annotated[str, Field(min_length=1, max_length=200)]


class NewTrigger(Arguments):
    source: Source = Field(description="A new top-level message, a reaction, or a webhook")
    text: str = Field(min_length=1, max_length=2_000, description="All that each run is to do")
    channel: str = Field("here", max_length=200, description="Where it listens, and answers")
    sender: Phrase = Field(
        ANYONE, description="anyone, people, bots, a <@mention> or an app's name"
    )
    contains: list[Phrase] = Field([], max_length=20, description="The text must hold one of these")
    emoji: str = Field("", max_length=100, description="For a reaction")
    fields: dict[Phrase, Phrase | bool | int] = Field(
        {},
        max_length=10,
        description="For a webhook, values that its JSON must have, by dotted path. GitHub's kind "
        'of event is "github_event", as in {"github_event": "release", "action": "published"}',
    )
    runs_an_hour: int = Field(10, ge=1, le=60, description="Past this, events are grouped")
    dollars_a_day: float = Field(3, gt=0, le=1_000)
    may_use: MayUse = Field([])


def _preview(new: NewTrigger, context: ToolContext) -> Json:
    channel = _channel(new, context)
    cue, is_here = _cue(new, channel, context), channel == context.request.channel
    may_use = permits.previewed(new.may_use, context)
    return {
        "runs": str(cue),
        "channel": "this one" if is_here else f"#{context.services.people.channel_name(channel)}",
        "text": new.text,
        "seen by": "Anyone who can read that channel may learn this text",
        "at most": cue.limits,
        "acts as": RUNS_AS,
    } | may_use


@tool(
    "approve",
    "set up a trigger",
    preview=_preview,
    gives_a_permit=lambda new: bool(new.may_use),
    is_resumable=True,
    origin=OURS,
)
def set_trigger(arguments: NewTrigger, context: ToolContext) -> Result:
    """Do a job whenever an event happens: when a message is posted in a channel (by a person, a
    bot or a workflow, such as an alert), someone reacts with an emoji, or a webhook fires.
    """
    channel, name = _channel(arguments, context), new_id("trigger", arguments, context)
    cue = _cue(arguments, channel, context)
    run = new_run(arguments.text, arguments.may_use, context)
    if channel != run.channel:
        run = _announced(_moved(run, channel), cue, name, context)
    run = replace(run, is_broadcast=run.is_broadcast and cue.source == "webhook")
    trigger = Schedule(name, "trigger", run, Rhythm(context.asker.timezone), due=FAR_OFF, cue=cue)
    trigger = trigger if trigger.is_a_webhook else _as_new(trigger, cue, context)
    schedules.start(context.table, context.services.scheduler, trigger)
    more = _show_the_secret(trigger, context) if trigger.is_a_webhook else SLOW_AT_FIRST
    return Result(f"Set, with id {name}: {trigger.standing}. {more}", note=trigger.standing)


def _as_new(trigger: Schedule, cue: Cue, context: ToolContext) -> Schedule:
    """With what `flows/first_minutes.py` needs, and due for its first look."""
    now, slack = context.now(), context.services.slack
    marks = channel_page.reactors(slack, trigger.run.thread, cue.emoji) if cue.emoji else {}

    def is_marked(ts: str, user: str) -> bool:
        is_a_person = context.services.people.is_a_person(user)
        return cue.fits(cue.reaction(ts, user, now, is_by_a_person=is_a_person))

    unmarked = [ts for ts, users in marks.items() if not any(is_marked(ts, u) for u in users)]
    return replace(trigger, due=int(now) + 1, new_since=f"{now:.6f}", unmarked=unmarked)


def _show_the_secret(trigger: Schedule, context: ToolContext) -> str:
    secret = trigger.secret(context.settings.signing_secret)
    text = hooks.how_to_call(context.settings, trigger.id, secret)
    if context.services.delivery.whisper(context.request, text, is_exact=True):
        return "The asker has been shown its URL and secret privately. Your Home tab replaces it."
    return (
        'Its URL and secret could not be shown. They get them by "Replace secret" in your Home tab.'
    )


def _channel(new: NewTrigger, context: ToolContext) -> str:
    request, people = context.request, context.services.people
    channel = channel_named(new.channel, context)
    if channel == request.channel:
        if request.is_dm and new.source != "webhook":
            raise ToolFailed("Give the channel in which it is to listen.")
        return channel
    if not (context.is_public(channel) or (request.is_dm and people.is_in(request.user, channel))):
        raise ToolFailed("Ask in that channel itself, or in a DM if the asker is in it.")
    if not people.is_in(request.lucy, channel):
        raise ToolFailed("She is not in that channel. Somebody has to invite her first.")
    there = _moved(request.recast(ScheduledRun, text="", scope=context.scope), channel)
    if context.services.presence.access(there, context.asker) is None:
        raise ToolFailed("Guests or outsiders can read that channel, so ask in a new DM thread.")
    return channel


def _moved(run: ScheduledRun, channel: str) -> ScheduledRun:
    return replace(run, channel=channel, is_dm=False, is_shared=False, is_broadcast=True)


def _announced(run: ScheduledRun, cue: Cue, name: str, context: ToolContext) -> ScheduledRun:
    """Tell a channel of a trigger that was set elsewhere. A webhook's runs land under that post."""
    text = f"<@{run.user}> has set up a trigger here, which runs on {cue.source}s."
    post = Post(
        Thread(run.team, run.channel, ""), f"{name}/set", text, context.request.ts, origin=OURS
    )
    try:
        ts = context.services.delivery.post_once(post, FenceInMemory(len(context.starts) > 1))
    except Refused as refusal:
        raise failure(refusal) from None
    return replace(run, thread_ts=ts)


def _cue(new: NewTrigger, channel: str, context: ToolContext) -> Cue:
    emoji = emoji_named(new.emoji)
    unfit = {
        "emoji": new.emoji and new.source != "reaction",
        "fields": new.fields and new.source != "webhook",
        "contains": new.contains and new.source == "reaction",
        "sender": new.sender != ANYONE and new.source == "webhook",
    }
    if names := [name for name, is_unfit in unfit.items() if is_unfit]:
        raise ToolFailed(f"A {new.source} cannot be filtered by {', '.join(names)}.")
    if new.source == "reaction" and not re.fullmatch(r"[\w+'-]+", emoji):
        raise ToolFailed("Give the emoji by its name in Slack, such as ticket.")
    return Cue(
        new.source,
        new.runs_an_hour,
        new.dollars_a_day,
        _sender(new, channel, context),
        tuple(new.contains),
        emoji,
        {path: v if isinstance(v, str) else str(v).lower() for path, v in new.fields.items()},
    )


def _sender(new: NewTrigger, channel: str, context: ToolContext) -> str:
    """A name that no app there goes by would make a trigger that never runs, and says nothing."""
    sender = new.sender.strip()
    if sender.lower() in (ANYONE, PEOPLE, BOTS):
        return sender.lower()
    if given := re.fullmatch(r"<@([UWB][A-Z0-9]+)(?:\|[^>]*)?>|([UWB][A-Z0-9]{6,})", sender):
        sender = given[1] or given[2]
    bot = context.services.people.person(sender) if given and sender[0] != "B" else None
    if given and not (bot and bot.is_bot and new.source == "message"):
        return sender
    place = replace(context.thread, channel=channel)
    recent = list(islice(history.top_level(context.services.slack, place), RECENT_MESSAGES))
    apps = {app[0] for app in map(app_of, recent) if app}
    named = [
        app
        for app in apps
        if app.casefold() == (bot.name if bot else sender.lstrip("@")).casefold()
    ]
    # What an app posts through an incoming webhook has its name, and not its bot's id.
    if bot and (not named or any(each.get("user") == bot.id for each in recent)):
        return bot.id
    if named and new.source == "message":
        return min(named)
    seen = f"Apps that posted there lately: {', '.join(sorted(apps)[:30]) or 'none'}."
    raise ToolFailed(f"sender: give a <@mention>, bots, people or an app's name. {seen}", OTHERS)


FAMILY = Family(
    [set_trigger],
    scope="workspace",
    # A run cannot create triggers, or they could multiply without end.
    suits=lambda request: not isinstance(request, ScheduledRun),
    topic="triggers",
)
