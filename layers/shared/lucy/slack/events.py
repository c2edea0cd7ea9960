"""The requests of Slack's Events API, read into what Lucy acts on."""

from dataclasses import dataclass, replace

from lucy import cue
from lucy.conversation import HomeVisit, Json, Move, Request, Stop, Vote, Words
from lucy.slack import history
from lucy.slack.requests import as_id, as_text, as_ts, or_malformed
from lucy.slack.text import attached_text, files_of, plain
from lucy.text.cutting import cut

MOST_CHARACTERS = 40_000
"""Slack's own limit on a message's text. What is attached to it gets half as much again."""

_SAID_BY_A_PERSON = (None, "file_share", "thread_broadcast", "me_message")
_APP_IDS = ("bot_id", "app_id", "workflow_id")
_SLACKBOT, _NOBODY = "USLACKBOT", "nobody"
_THUMBS = {"+1": True, "-1": False}


@dataclass(frozen=True)
class Challenge:
    token: str


@dataclass(frozen=True)
class Checkup:
    """From `lucy doctor`, which signs it as Slack would."""

    name: str


@dataclass(frozen=True)
class Said:
    message: Words
    is_app_mention: bool
    app: tuple[str, ...] = ()
    """If an app posted it, that one's name and ids."""


@dataclass(frozen=True)
class Overheard:
    """Something in a channel that is not addressed to her, though it may set off a trigger."""

    team: str
    channel: str
    event: cue.Event


@dataclass(frozen=True)
class StopPressed:
    """Slack's own stop button. It counts as the word "stop", with no text."""

    message: Words


@dataclass(frozen=True)
class Edited:
    message: Words
    was: str | None = None
    """Its text until then. The `app_mention` that an edit fires does not say."""


@dataclass(frozen=True)
class Deleted:
    message: Stop


ForIntake = Said | Overheard | Edited | Deleted | StopPressed | Vote | Move | HomeVisit
Event = Challenge | Checkup | ForIntake


def parse(envelope: Json, now: float) -> Event | None:
    """The event in a request, or None if it is nothing that she acts on."""
    with or_malformed():
        return _envelope(envelope, now)


def team_of(event: ForIntake) -> str:
    """The workspace that an event claims to come from."""
    match event:
        case Said(message) | Edited(message) | Deleted(message) | StopPressed(message):
            return message.team
    return event.team


def _envelope(envelope: Json, now: float) -> Event | None:
    if envelope.get("type") == "url_verification":
        return Challenge(as_text(envelope["challenge"]))
    if envelope.get("type") == "lucy_checkup":
        return Checkup(as_id(envelope["name"]))
    if envelope.get("type") != "event_callback":
        return None
    event = envelope["event"]
    if event.get("subtype") in ("message_changed", "message_deleted"):
        return _change(envelope, event, now)
    if event.get("type") in ("member_joined_channel", "member_left_channel"):
        move = Move(team_in(envelope), as_id(event["channel"]), as_id(event["user"]))
        return None if move.user == own_id(envelope) else move
    if event.get("type") in ("message", "app_mention"):
        return _said(envelope, event, now)
    if event.get("type") == "app_home_opened" and event.get("tab") == "home":
        return HomeVisit(team_in(envelope), as_id(event["user"]), as_ts(event["event_ts"]))
    if event.get("type") in ("reaction_added", "reaction_removed"):
        return _vote(envelope, event) or _reaction(envelope, event, now)
    if event.get("type") == "agent_session_stopped":
        pressed = event | {"ts": event.get("event_ts") or f"{now:.6f}"}
        return StopPressed(_message(envelope, pressed, now))
    return None


def _vote(envelope: Json, event: Json) -> Vote | None:
    is_up = _THUMBS.get(cue.emoji_named(event["reaction"]))
    is_hers = event.get("item_user") == own_id(envelope) and event["item"].get("type") == "message"
    if is_up is None or not is_hers:
        return None
    return Vote(
        team=team_in(envelope),
        channel=as_id(event["item"]["channel"]),
        ts=as_ts(event["item"]["ts"]),
        user=as_id(event["user"]),
        reaction=as_text(event["reaction"])[:40],
        is_up=is_up,
        is_standing=event["type"] == "reaction_added",
        at=as_ts(event["event_ts"]),
    )


def _reaction(envelope: Json, event: Json, now: float) -> Overheard | None:
    item, emoji = event["item"], cue.emoji_named(as_text(event["reaction"]))[:100]
    is_added = event["type"] == "reaction_added" and item.get("type") == "message"
    if not is_added or event["user"] == own_id(envelope):
        return None
    # It is named without its sender, so a second person's like reaction is the same event.
    ts, user = as_ts(item["ts"]), as_id(event["user"])
    reaction = cue.Event("reaction", ts, now, ts, user, emoji=emoji)
    return Overheard(team_in(envelope), as_id(item["channel"]), reaction)


def overheard(message: Words, app: tuple[str, ...]) -> Overheard | None:
    """A message as an event. Her answers go in threads, so nothing in a thread is one."""
    if message.is_dm or not message.is_top_level:
        return None
    text = "\n".join(filter(None, (plain(message.text), message.attached)))
    user, ts = "" if message.user == _NOBODY else message.user, message.ts
    event = cue.Event("message", ts, message.received, ts, user, app, not app, text=text)
    return Overheard(message.team, message.channel, event)


def app_of(message: Json) -> tuple[str, ...]:
    """The name and the ids of the app or workflow that posted a message, if one did."""
    if is_said_by_a_person(message) and message.get("user") != _SLACKBOT:
        return ()
    profile = message.get("bot_profile") or {}
    names = message.get("username"), profile.get("name"), *map(message.get, _APP_IDS)
    found = tuple(as_text(name)[:80] for name in names if name)
    return found or (("Slackbot",) if message.get("user") == _SLACKBOT else ())


def team_in(envelope: Json) -> str:
    installed = (envelope.get("authorizations") or [{}])[0]
    return as_id(installed.get("team_id") or envelope["team_id"])


def own_id(envelope: Json) -> str:
    installed = (envelope.get("authorizations") or [{}])[0]
    return as_text(installed["user_id"]) if installed.get("is_bot") else ""


def is_said_by_a_person(message: Json, known: str = "") -> bool:
    """What an app posted counts only if it is in the name of `known`, who is a person."""
    # A post with a person's token always names its app.
    names_its_app = message.get("app_id") or message.get("bot_profile")
    is_theirs = not message.get("bot_id") or (names_its_app and message.get("user", "?") == known)
    return bool(is_theirs) and message.get("subtype") in _SAID_BY_A_PERSON


def _may_be_by_a_person(message: Json, envelope: Json) -> bool:
    """Whether an app's post is in a person's name is for intake to ask, if that matters."""
    user = message.get("user") or ""
    return is_said_by_a_person(message, user) and user not in (own_id(envelope), _SLACKBOT)


def follow_up(request: Request, found: Json) -> Words:
    """A message read back from the request's thread, as its event would have given it."""
    return request.recast(Words, ts=found["ts"], user=found.get("user", ""), **_words(found))


def _words(message: Json) -> Json:
    return {
        "text": as_text(message.get("text") or "")[:MOST_CHARACTERS],
        "attached": cut(as_text(attached_text(message)), MOST_CHARACTERS // 2),
        "files": files_of(message),
        "is_through_an_app": bool(message.get("bot_id")),
    }


def _said(envelope: Json, event: Json, now: float) -> Said | Edited | Overheard | None:
    if not _may_be_by_a_person(event, envelope):
        return _posted_by_an_app(envelope, event, now)
    message, is_app_mention = _message(envelope, event, now), event["type"] == "app_mention"
    if not event.get("edited"):
        return Said(message, is_app_mention, app_of(event))
    at = as_ts(event["edited"].get("ts") or event.get("event_ts") or message.ts)
    return (
        Edited(replace(message, ts=at, edits=message.ts, edited_at=at)) if is_app_mention else None
    )


def is_anothers_post(message: Json, lucy: str) -> bool:
    """Whether it is neither hers nor a notice of Slack's, such as that someone has joined."""
    is_hers = message.get("user") == lucy or bool(history.tag(message))
    return not is_hers and message.get("subtype") in (*_SAID_BY_A_PERSON, "bot_message")


def _posted_by_an_app(envelope: Json, event: Json, now: float) -> Overheard | None:
    is_a_post = event["type"] == "message" and is_anothers_post(event, own_id(envelope))
    if not (is_a_post and (app := app_of(event))):
        return None
    return overheard(_message(envelope, event | {"user": event.get("user") or _NOBODY}, now), app)


def _change(envelope: Json, event: Json, now: float) -> Edited | Deleted | None:
    old, new = event.get("previous_message") or {}, event.get("message") or {}
    if not (new or event.get("deleted_ts")):
        return None
    ts, known = as_ts(event.get("deleted_ts") or new["ts"]), new | old
    where = {"thread_ts": known.get("thread_ts") or ts, "user": known.get("user") or _NOBODY}
    message = _message(envelope, new | event | where, now)
    # A message with replies leaves a tombstone, which Slack tells of as a change.
    if not new or new.get("subtype") == "tombstone":
        is_progress = history.tag(old).get("kind") == "progress"
        return None if is_progress else Deleted(message.recast(Stop, deletes=ts))
    # An unfurled link comes as a change too.
    if (
        _may_be_by_a_person(new, envelope)
        and new.get("text") != old.get("text")
        and "edited" in new
    ):
        at = as_ts(new["edited"].get("ts") or message.ts)
        return Edited(replace(message, edits=ts, edited_at=at), as_text(old.get("text") or ""))
    return None


def _message(envelope: Json, event: Json, now: float) -> Words:
    installed = (envelope.get("authorizations") or [{}])[0]
    return Words(
        team=team_in(envelope),
        channel=as_id(event["channel"]),
        ts=as_ts(event["ts"]),
        thread_ts=as_ts(event.get("thread_ts") or event["ts"]),
        user=as_id(event["user"]),
        received=now,
        lucy=own_id(envelope),
        action_token=as_text((event.get("assistant_thread") or event).get("action_token") or ""),
        **_words(event),
        is_dm=event.get("channel_type") == "im",
        is_shared=bool(envelope.get("is_ext_shared_channel")),
        sender_team=as_text(event.get("user_team") or event.get("team") or ""),
        organisation=as_text(installed.get("enterprise_id") or envelope.get("enterprise_id") or ""),
    )
