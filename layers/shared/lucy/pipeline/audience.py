"""Who may hear again what she was told. Code decides it from where it was said, never the model."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Literal

from lucy.conversation import Message, Place


@dataclass(frozen=True)
class Audience:
    """Where something was said, or is about to be."""

    kind: Literal["workspace", "channel", "dm"]
    """`workspace` is a channel that was public at the time."""
    channel: str
    user: str
    """Who was speaking."""
    is_inside: bool = True
    """Whether only members were party to it. If not, nothing is brought in from elsewhere."""


def audience_here(message: Message, place: Place, reach: Collection[str]) -> Audience:
    is_inside = "workspace" in reach and place != "shared"
    if message.is_dm:
        return Audience("dm", message.channel, message.user, is_inside)
    kind: Literal["workspace", "channel"] = (
        "workspace" if is_inside and place == "public" else "channel"
    )
    return Audience(kind, message.channel, message.user, is_inside)


def is_visible(said_in: Audience, here: Audience, place_of: Callable[[str], Place]) -> bool:
    """`place_of` is asked only when the answer hangs on a channel still being public."""
    if said_in.kind == "dm":
        return here.kind == "dm" and (here.channel, here.user) == (said_in.channel, said_in.user)
    if said_in.channel == here.channel:
        # What members told her before outsiders joined was not said to the outsiders.
        return here.is_inside or not said_in.is_inside
    return said_in.kind == "workspace" and here.is_inside and place_of(said_in.channel) == "public"
