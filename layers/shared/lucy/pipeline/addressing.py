"""Whether a message in a channel is meant for her, and what it says without her mention."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from lucy.conversation import Request, Words
from lucy.pipeline.secrets import mask
from lucy.provenance import OTHERS, Provenance, hashes_in, source_of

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


def mentions_lucy(message: Words) -> bool:
    return message.lucy in _MENTION.findall(message.text)


def own_words(message: Request) -> str:
    """The text without her mention, wherever it stood."""
    return _MENTION.sub(lambda m: "" if m[1] == message.lucy else m[0], message.text).strip()


def taken_in(message: Words, secrets: Collection[str]) -> Words:
    """The message with its provenance noted, and then its secrets masked.

    What an app posts in someone's name may be anyone's words.
    """
    provenance = Provenance(
        OTHERS if message.attached or message.is_through_an_app else message.user,
        hashes_in(f"{message.text}\n{message.attached}"),
        (source_of(message.channel, message.slack_ts),),
    )
    text, attached = mask(message.text, secrets), mask(message.attached, secrets)
    return replace(message, text=text, attached=attached, provenance=provenance)


def continues(floor: Floor, message: Words) -> bool:
    """Whether a message with no mention of her is still meant for her."""
    return (
        message.user == floor.user
        and floor.since < message.ts
        and (not floor.until or message.ts < floor.until)
        and not _OPENING_MENTION.match(message.text)
    )
