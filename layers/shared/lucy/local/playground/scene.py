"""What each of the playground's two people sees."""

import json
import re
import threading
import time
import uuid
from collections import defaultdict

from rich.emoji import Emoji
from werkzeug.exceptions import NotFound

from lucy.local.slack import LUCY, Change, Channel, Message, Person, Workspace
from lucy.local.slack.records import ChannelKind, Json

PEOPLE = ("Ada", "Ben")
CHANNELS: dict[str, ChannelKind] = {"general": "public", "launch": "private"}
REACTIONS = {"+1": "👍", "-1": "👎", "tada": "🎉"}


class Scene:
    """The workspace, plus what only Slack's client keeps: private notes and reactions."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.people = [workspace.member(name) for name in PEOPLE]
        for name, kind in CHANNELS.items():
            self._channel_named(name, kind)
        self._dms = {each.id: self._dm_of(each) for each in self.people}
        self.version = uuid.uuid4().hex
        """Changes whenever the page should. It is random, so that a restart cannot repeat one."""
        self._lock = threading.Lock()
        self._notes: list[Message] = []
        self._reactions: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        workspace.watch(self._notice)

    def person(self, user: str) -> Person:
        for each in self.people:
            if each.id == user:
                return each
        raise NotFound("There is no such person.")

    def channel(self, person: Person, channel: str) -> Channel:
        for each in self._channels_of(person):
            if each.id == channel:
                return each
        raise NotFound("There is no such channel.")

    def message(self, channel: Channel, ts: str) -> Message:
        for each in self._workspace.messages(channel):
            if each["ts"] == ts:
                return each
        raise NotFound("That message is gone.")

    def note(self, person: Person, channel: Channel, text: str) -> None:
        """Show the answer to a command to the one who gave it."""
        note = {"channel": channel.id, "ts": f"{time.time():.6f}", "user": LUCY.id, "text": text}
        self._notice(Change("ephemeral", note | {"visible_to": person.id}))

    def has_reacted(self, person: Person, message: Message, name: str) -> bool:
        with self._lock:
            return (name, person.id) in self._reactions[message["ts"]]

    def toggle_reaction(self, person: Person, message: Message, name: str) -> None:
        with self._lock:
            self._reactions[message["ts"]] ^= {(name, person.id)}
            self.version = uuid.uuid4().hex

    def seen_by(self, person: Person, channel: Channel | None) -> Json:
        version = self.version  # Read first, so that a change made meanwhile is fetched again.
        channels = self._channels_of(person)
        channel = channel or channels[0]
        messages = self._messages(person, channel)
        named = {each.id: each.name for each in self._workspace.people()}
        codes = set(re.findall(r":[\w+-]+:", json.dumps(messages)))
        return {
            "version": version,
            "me": person.id,
            "lucy": LUCY.id,
            "people": [each.id for each in self.people],
            "names": named | {each.id: each.name for each in channels},
            "channels": [{"id": each.id, "kind": each.kind} for each in channels],
            "channel": channel.id,
            "messages": messages,
            "working": [root for where, root in self._workspace.working if where == channel.id],
            "reactions": REACTIONS,
            "emoji": {code: Emoji.replace(code) for code in codes},
        }

    def _messages(self, person: Person, channel: Channel) -> list[Message]:
        # Read outside our lock, which `_notice` takes while it holds the workspace's.
        messages = self._workspace.messages(channel)
        with self._lock:
            for message in messages:
                message["reactions"] = sorted(self._reactions.get(message["ts"], ()))
            here = (each for each in self._notes if each["channel"] == channel.id)
            messages += [each for each in here if each["visible_to"] == person.id]
        return sorted(messages, key=lambda message: float(message["ts"]))

    def _notice(self, change: Change) -> None:
        with self._lock:
            if change.kind == "ephemeral":
                self._notes.append(change.message)
            self.version = uuid.uuid4().hex

    def _channels_of(self, person: Person) -> list[Channel]:
        shared = [each for each in self._workspace.channels() if each.kind != "dm"]
        return [*shared, self._dms[person.id]]

    def _channel_named(self, name: str, kind: ChannelKind) -> Channel:
        found = (c for c in self._workspace.channels() if (c.name, c.kind) == (name, kind))
        return next(found, None) or self._workspace.add_channel(name, kind)

    def _dm_of(self, person: Person) -> Channel:
        """The person's DM, opened as she would open it, so that her reminders arrive there."""
        opened = self._workspace.call("conversations.open", {"users": person.id})["channel"]["id"]
        return next(each for each in self._workspace.channels() if each.id == opened)
