"""What a workspace remembers, and the few ways in which that changes."""

import itertools
import mimetypes
import threading
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from lucy.local.slack.records import APP, LUCY, Change, Channel, File, Message, Person


class State:
    """Hold `lock` around every use."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self.lock = threading.RLock()
        self.people: dict[str, Person] = {LUCY.id: LUCY}
        self.channels: dict[str, Channel] = {}
        self.messages: dict[str, dict[str, Message]] = {}
        """By channel, then by `ts`, oldest first."""
        self.dms: dict[str, str] = {}
        """Her DM with each person who has one."""
        self.file_host = ""
        self.files: dict[str, File] = {}
        self.working: set[tuple[str, str]] = set()
        self.watchers: list[Callable[[Change], None]] = []
        self._ids = itertools.count(1)
        self._microseconds = 0

    def new_id(self, letter: str) -> str:
        return f"{letter}{next(self._ids):08d}"

    def compose(self, channel: str, author: Person, **fields: Any) -> Message:
        self._microseconds = max(self._microseconds + 1, int(self._now() * 1_000_000))
        seconds, fraction = divmod(self._microseconds, 1_000_000)
        message = {
            "type": "message",
            "channel": channel,
            "ts": f"{seconds}.{fraction:06d}",
            "user": author.id,
            "team": author.team,
            "user_team": author.team if self.channels[channel].is_shared else None,
            "bot_id": author.bot_id,
            "app_id": APP if author == LUCY else None,
            **fields,
        }
        return {key: value for key, value in message.items() if value is not None}

    def post(self, channel: str, author: Person, **fields: Any) -> Message:
        message = self.compose(channel, author, **fields)
        self.messages[channel][message["ts"]] = message
        if self.channels[channel].kind == "dm" and author != LUCY:
            self.dms[author.id] = channel
        self.tell(Change("posted", message))
        return deepcopy(message)

    def described(self, file: File) -> Message:
        return {
            "id": file.id,
            "name": file.name,
            "size": file.size,
            "mimetype": mimetypes.guess_type(file.name)[0] or "application/octet-stream",
            "url_private": f"{self.file_host}/files/{file.id}",
        }

    def thread(self, channel: str, root: str) -> list[Message]:
        return [
            message
            for message in self.messages[channel].values()
            if root in (message["ts"], message.get("thread_ts"))
        ]

    def tell(self, change: Change) -> None:
        for watcher in self.watchers:
            watcher(deepcopy(change))
