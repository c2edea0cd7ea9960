"""One person's direct message with Lucy: sends what they say, and follows what she does."""

import getpass
import html
import time
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from urllib.request import ProxyHandler, Request, build_opener

from lucy.local.errors import StackError
from lucy.local.slack import LUCY, Change, Message, Workspace
from lucy.local.slack.records import Json
from lucy.local.stack import Stack

RETRY_PAUSES = (0, 0, 1, 2)
"""Seconds before each attempt. Slack makes as many, with more patience."""
GLANCE_SECONDS = 0.05


class Conversation:
    def __init__(self, stack: Stack, workspace: Workspace) -> None:
        self._stack = stack
        self._workspace = workspace
        self._person = workspace.add_person(_own_name())
        self._dm = workspace.add_channel(self._person.name, "dm")
        self._root: Message | None = None
        self._changes: SimpleQueue[Change] = SimpleQueue()
        self._http = build_opener(ProxyHandler({}))
        workspace.watch(self._notice)

    @property
    def is_busy(self) -> bool:
        return self._stack.is_busy

    def say(self, text: str) -> None:
        """Return once triage has answered or queued it."""
        readable = text.encode(errors="replace").decode()
        place = self._root or self._dm
        message = self._workspace.write(self._person, place, html.escape(readable, quote=False))
        self._root = self._root or message
        for payload in self._workspace.events(message):
            self._deliver(payload)

    def start_thread(self) -> None:
        self._root = None

    def next_change(self, seconds: float) -> Change | None:
        with suppress(Empty):
            return self._changes.get(timeout=seconds)
        return None

    def follow(self) -> Iterator[Change]:
        """All that she does until she has nothing left to do."""
        while self.is_busy or not self._changes.empty():
            if change := self.next_change(GLANCE_SECONDS):
                yield change

    def _notice(self, change: Change) -> None:
        if change.kind not in ("working", "idle") and change.message["user"] == LUCY.id:
            self._changes.put(change)

    def _deliver(self, payload: Json) -> None:
        url = f"{self._stack.url}/slack/events"
        for retry, pause in enumerate(RETRY_PAUSES):
            time.sleep(pause)
            signed = self._workspace.sign(payload, retry=retry)
            try:
                self._http.open(Request(url, signed.body.encode(), signed.headers)).close()
            except OSError as error:
                failure = error
            else:
                return
        raise StackError(f"The message did not reach Lucy ({failure}).")


def is_last_part(change: Change) -> bool:
    """Whether this is the post that completes a reply."""
    payload = change.message.get("metadata", {}).get("event_payload", {})
    return change.kind == "posted" and payload.get("kind") == "reply" and bool(payload.get("last"))


def _own_name() -> str:
    try:
        return getpass.getuser().title()
    except (KeyError, OSError):  # A container's user may have no name.
        return "Someone"
