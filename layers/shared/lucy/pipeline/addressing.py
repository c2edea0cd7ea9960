"""Whom she answers."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from lucy.config import EVERYWHERE, Settings
from lucy.conversation import Message, Person
from lucy.pipeline.secrets import mask

Standing = Literal["member", "guest", "outsider"]

_MENTION = re.compile(r"<@([A-Z0-9]+)(?:\|[^<>]*)?>")
_OPENING_MENTION = re.compile(
    r"\s*(?:(?:hey|hi|hello|cc|fyi)\b[\s,:]*)?<(?:@|!(?:subteam|here|channel|everyone))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Floor:
    """Who may talk to her in a channel thread without a mention, and over which stretch.

    The stretch is kept after it ends so that Slack's late retry of a message is judged as the
    first attempt was.
    """

    user: str
    since: str
    until: str = ""


def mentions_lucy(message: Message) -> bool:
    return message.lucy in _MENTION.findall(message.text)


def own_words(message: Message) -> str:
    """The text without her mention, wherever it stood."""
    return _MENTION.sub(lambda m: "" if m[1] == message.lucy else m[0], message.text).strip()


def masked(message: Message, secrets: Collection[str]) -> Message:
    return replace(
        message, text=mask(message.text, secrets), attached=mask(message.attached, secrets)
    )


def continues(floor: Floor, message: Message) -> bool:
    """Whether a message with no mention of her is still meant for her."""
    return (
        message.user == floor.user
        and floor.since < message.ts
        and (not floor.until or message.ts < floor.until)
        and not _OPENING_MENTION.match(message.text)
    )


def standing(message: Message, person: Person) -> Standing:
    if message.organisation and person.organisation == message.organisation:
        is_foreign = False
    else:
        ours = ("", message.team, message.organisation)
        is_foreign = message.sender_team not in ours or person.team not in ours
    if is_foreign or person.is_stranger:
        return "outsider"
    return "guest" if person.is_guest else "member"


def is_admitted(message: Message, person: Person, settings: Settings) -> bool:
    allowed: dict[Standing, Collection[str]] = {
        "member": {EVERYWHERE},
        "guest": settings.guests_in,
        "outsider": settings.outsiders_in,
    }
    places = allowed[standing(message, person)]
    return not person.has_left and (EVERYWHERE in places or message.channel in places)


def reach_of(message: Message, person: Person, settings: Settings) -> tuple[str, ...]:
    """What a request may draw on beyond its own thread.

    `channel` is what she was told in this channel, and `workspace` is all that members share.
    """
    who = standing(message, person)
    anyones = ("web",) * settings.has_web + ("sandbox",) * bool(settings.sandbox_function)
    if who == "guest":
        return anyones
    if message.is_shared or who == "outsider":
        return (*anyones, "channel")
    members = ("email",) * bool(settings.mail_key) + ("spaces",) * bool(settings.spaces_url)
    servers = [each for each in settings.servers if each.serves(person.id, message.channel)]
    return (
        *anyones,
        "channel",
        "workspace",
        *members,
        *(f"mcp:{server.name}" for server in servers),
    )
