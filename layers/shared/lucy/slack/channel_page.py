"""Reading a stretch of a channel with its threads, in few enough calls for Slack's limits."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from lucy import parallel
from lucy.conversation import Json, Thread
from lucy.cue import emoji_named
from lucy.slack import history
from lucy.slack.client import Slack, SlackFailed, Throttled
from lucy.telemetry import log_failure

MOST_ROOTS = 200
MOST_OLDER = 400
"""How many messages from before the stretch are checked for new replies."""
LIVELIEST = 3
LONGEST_THREAD = 500
"""A longer one takes more than one call, and so is left for its own link."""


@dataclass(frozen=True)
class Page:
    roots: list[Json]
    """Newest first. One from before the stretch is there for its new replies."""
    has_more: bool = False
    checked_to: str = ""
    """If the channel goes back further, the oldest message that was checked for new replies."""


def page_of(slack: Slack, place: Thread, since: str, before: str) -> Page:
    roots: list[Json] = []
    older = 0
    for message in history.top_level(slack, place, before=before):
        if max(message["ts"], message.get("latest_reply", "")) > since:
            if len(roots) == MOST_ROOTS:
                return Page(roots, has_more=True)
            roots.append(message)
        if (older := older + (message["ts"] <= since)) == MOST_OLDER:
            return Page(roots, checked_to=message["ts"])
    return Page(roots)


def threads_of(
    slack: Slack, place: Thread, roots: list[Json], since: str, most: int
) -> dict[str, list[Json]]:
    """By root, the new replies in the liveliest threads. One that Slack holds back is left out."""
    is_throttled = threading.Event()

    def replies(root: Json) -> tuple[str, list[Json] | None]:
        thread = Thread(place.team, place.channel, root["ts"])
        try:
            if not is_throttled.is_set():
                return thread.ts, list(history.replies(slack, thread, max(since, thread.ts)))
        except SlackFailed as error:
            log_failure("Could not open a thread", error)
            if isinstance(error, Throttled):
                is_throttled.set()
        return thread.ts, None

    latest_first = sorted(roots, key=lambda root: root.get("latest_reply", ""), reverse=True)
    short = (each for each in latest_first if 0 < each.get("reply_count", 0) <= LONGEST_THREAD)
    found = parallel.each(replies, islice(short, most))
    return {root: its for root, its in found if its is not None}


def thread_behind(slack: Slack, link: Thread) -> tuple[Thread, Iterator[Json]]:
    """A message's whole thread. A link to a reply does not always name its root."""
    messages = history.replies(slack, link)
    first = list(islice(messages, 1))
    root = next((each.get("thread_ts") for each in first), None) or link.ts
    if root != link.ts:
        thread = Thread(link.team, link.channel, root)
        return thread, history.replies(slack, thread)
    return link, (message for part in (first, messages) for message in part)


def reactors(slack: Slack, place: Thread, emoji: str) -> dict[str, list[str]]:
    """Who has put an emoji on each recent message, and on the liveliest threads' replies."""
    roots = list(islice(history.top_level(slack, place), MOST_ROOTS))
    replies = threads_of(slack, place, roots, "", LIVELIEST).values()
    messages = [*roots, *(reply for thread in replies for reply in thread[-MOST_ROOTS // 4 :])]
    return {
        message["ts"]: [
            user
            for reaction in message.get("reactions") or ()
            if emoji_named(reaction["name"]) == emoji
            for user in reaction.get("users") or ()
        ]
        for message in messages
    }
