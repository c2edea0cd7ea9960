"""The playground's people, the places that each can open, and what only Slack's client keeps."""

import threading
import uuid
from contextlib import suppress
from itertools import product

from werkzeug.exceptions import Gone, NotFound

from lucy.local.playground.typed import Names
from lucy.local.slack import LUCY, Change, Channel, Message, Person, Workspace
from lucy.local.slack.records import ChannelKind
from lucy.pipeline.timing import BadTime, zone
from lucy.slack import history

MEMBERS, GUEST, BOT = ("Ada", "Ben"), "Gus", "Alerts"
CHANNELS: dict[str, ChannelKind] = {"general": "public", "launch": "private"}
GUESTS_CHANNEL = "partners"
DM, HOME = LUCY.name, "Home"
"""A channel's name is in lower case, so it cannot be either of these."""


class Scene:
    """People and places go by name, since an id means something else in another data directory."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        # Ids are given in turn, and exports name things by them. So whatever is new goes last.
        admin, *members = map(workspace.member, MEMBERS)
        self.people = [workspace.change(admin, is_admin=True), *members]
        channels = [self._channel_named(name, kind) for name, kind in CHANNELS.items()]
        self._dms = {each.id: self._dm_of(each) for each in self.people}
        guest = workspace.member(GUEST, is_guest=True)
        self.people += [guest, workspace.member(BOT, is_bot=True)]
        self._dms[guest.id] = self._dm_of(guest)
        channels.append(self._channel_named(GUESTS_CHANNEL, "private"))
        for channel, person in product(channels, self.people):
            if channel.name == GUESTS_CHANNEL or not person.is_guest:
                workspace.join(person, channel)
        self.run = uuid.uuid4().hex
        """Tells this run from the last, whose revisions it counts anew."""
        self._touched = ""
        self._lock = threading.Lock()
        self._notes: list[Message] = []
        workspace.watch(self._notice)

    @property
    def version(self) -> str:
        """Changes whenever the page should."""
        return f"{self.run}/{self._workspace.revision}/{self._touched}"

    def touch(self) -> None:
        """Have the page look again, after a change that Slack does not see."""
        self._touched = uuid.uuid4().hex

    def person(self, name: str) -> Person:
        for each in self.people:
            if each.name == name:
                return each
        raise Gone("There is no such person.")

    def places(self, person: Person) -> dict[str, Channel]:
        channels = (each for each in self._workspace.channels() if each.kind != "dm")
        seen = {each.name: each for each in channels if self._workspace.can_see(person, each)}
        return seen if person.bot_id else seen | {DM: self._dms[person.id]}

    def channel(self, person: Person, place: str) -> Channel:
        if found := self.places(person).get(place):
            return found
        raise Gone(f"{person.name} is in no such channel.")

    def message(self, channel: Channel, ts: str) -> Message:
        for each in self._workspace.messages(channel):
            if each["ts"] == ts:
                return each
        raise NotFound("That message is gone.")

    def messages(self, person: Person, channel: Channel) -> list[Message]:
        """All that someone sees in a channel, their private notices too, oldest first."""
        # Read outside our lock, which `_notice` takes while it holds the workspace's.
        messages = self._workspace.messages(channel)
        read_to = self._workspace.read_to(person, channel)
        with self._lock:
            here = (each for each in self._notes if each["channel"] == channel.id)
            messages += [each for each in here if each["visible_to"] == person.id]
        marked = (m | {"is_unread": m["ts"] > read_to and _is_news(m, person)} for m in messages)
        return sorted(marked, key=lambda message: float(message["ts"]))

    def mark_read(self, person: Person, channel: Channel, ts: str) -> None:
        if seen := [each["ts"] for each in self.messages(person, channel) if each["ts"] <= ts]:
            self._workspace.mark_read(person, channel, seen[-1])

    def names(self) -> Names:
        """Whom and what a message can mention."""
        public = (each for each in self._workspace.channels() if each.kind == "public")
        people = {f"@{each.name}": each.id for each in (LUCY, *self.people)}
        return people | {f"#{each.name}": each.id for each in public}

    def move_to(self, timezone: str) -> None:
        """Give everyone the browser's time zone, as Slack's client does for its user."""
        with suppress(BadTime):
            known = zone(timezone).key
            for person in self.people:
                self._workspace.set_timezone(person, known)

    def _notice(self, change: Change) -> None:
        if change.kind == "ephemeral":
            with self._lock:
                self._notes.append(change.message)

    def _channel_named(self, name: str, kind: ChannelKind) -> Channel:
        found = (c for c in self._workspace.channels() if (c.name, c.kind) == (name, kind))
        return next(found, None) or self._workspace.add_channel(name, kind)

    def _dm_of(self, person: Person) -> Channel:
        """The person's DM, opened as she would open it, so that her reminders arrive there."""
        opened = self._workspace.call("conversations.open", {"users": person.id})["channel"]["id"]
        return next(each for each in self._workspace.channels() if each.id == opened)


def _is_news(message: Message, to: Person) -> bool:
    is_passing = history.tag(message).get("kind") == "progress"
    is_gone = message.get("subtype") == "tombstone"
    return not (to.bot_id or is_passing or is_gone or message["user"] == to.id)
