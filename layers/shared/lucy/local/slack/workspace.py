"""An in-memory Slack, as its members and an installed app see it."""

import json
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

from slack_sdk.signature import SignatureVerifier

from lucy.local.database import Database
from lucy.local.slack import events
from lucy.local.slack.api import WebApi
from lucy.local.slack.events import SignedRequest
from lucy.local.slack.records import (
    CANVAS,
    LUCY,
    TEAM,
    Call,
    Change,
    Channel,
    ChannelKind,
    File,
    Group,
    Json,
    Message,
    Person,
    Session,
)
from lucy.local.slack.sign_in import SignIn
from lucy.local.slack.state import State


class Workspace:
    """A stand-in Slack workspace. It is safe to share between threads, and hands out copies."""

    def __init__(
        self,
        *,
        signing_secret: str | None = None,
        page_size: int = 999,
        now: Callable[[], float] = time.time,
    ) -> None:
        self.token = f"xoxb-local-{secrets.token_hex(16)}"
        self.signing_secret = signing_secret or secrets.token_hex(16)
        self._is_secret_given = bool(signing_secret)
        self.calls: list[Call] = []
        self._state = State(now)
        self.client_id = "1000000000.2000000000"
        self.client_secret = secrets.token_hex(16)
        self.redirect_urls: list[str] = []
        """Where Sign in with Slack may send a browser back to."""
        self._sign_in = SignIn(self._state, self)
        self._api = WebApi(self._state, page_size, self._sign_in)

    def keep_in(self, database: Database) -> None:
        """Load what was saved, and save every later change. Call it before adding anything."""
        with self._state.lock:
            self._state.keep_in(database)
        if not self._is_secret_given:  # Each webhook's secret is worked out from it.
            self.signing_secret = database.read("app").get("signing_secret", self.signing_secret)
            database.put("app", "signing_secret", self.signing_secret)

    # What people do.

    def add_person(
        self,
        name: str,
        *,
        team: str = TEAM,
        is_guest: bool = False,
        is_bot: bool = False,
        timezone: str = "UTC",
    ) -> Person:
        with self._state.lock:
            bot_id = self._state.new_id("B") if is_bot else None
            person = Person(self._state.new_id("U"), name, team, is_guest, bot_id, timezone)
            self._state.set_person(person)
            return person

    def member(self, name: str, *, is_guest: bool = False, is_bot: bool = False) -> Person:
        """The person of that name, who joins if there is none."""
        named = (each for each in self.people() if each.name == name)
        known = (each for each in named if (each.is_guest, bool(each.bot_id)) == (is_guest, is_bot))
        return next(known, None) or self.add_person(name, is_guest=is_guest, is_bot=is_bot)

    def set_timezone(self, person: Person, timezone: str) -> None:
        with self._state.lock:
            if (kept := self._state.people[person.id]).timezone != timezone:
                self._state.set_person(replace(kept, timezone=timezone))

    def change(self, person: Person, **changes: Any) -> Person:
        """Change someone's profile or role, or deactivate them."""
        with self._state.lock:
            self._state.set_person(replace(self._state.people[person.id], **changes))
            return self._state.people[person.id]

    def set_group(self, handle: str, *members: Person) -> Group:
        with self._state.lock:
            known = (each.id for each in self._state.groups.values() if each.handle == handle)
            group_id = next(known, None) or self._state.new_id("S")
            self._state.set_group(group := Group(group_id, handle, [each.id for each in members]))
            return group

    def set_topic(self, channel: Channel, topic: str) -> None:
        with self._state.lock:
            self._state.set_channel(replace(self._state.channels[channel.id], topic=topic))

    def add_channel(
        self, name: str, kind: ChannelKind = "public", *, is_shared: bool = False
    ) -> Channel:
        with self._state.lock:
            # As in Slack, an id does not tell a private channel from a public one.
            letter = "D" if kind == "dm" else "C"
            channel = Channel(self._state.new_id(letter), name, kind, is_shared)
            self._state.set_channel(channel)
            return channel

    def convert(self, channel: Channel, kind: ChannelKind, *, is_shared: bool = False) -> Channel:
        """Change who can read a channel. It keeps its id and its messages."""
        with self._state.lock:
            self._state.set_channel(replace(channel, kind=kind, is_shared=is_shared))
            return self._state.channels[channel.id]

    def join(self, person: Person, channel: Channel) -> Json:
        """Add someone to a channel, and return the payload that tells of it."""
        return self._set_member(person, channel, is_in=True)

    def leave(self, person: Person, channel: Channel) -> Json:
        return self._set_member(person, channel, is_in=False)

    def _set_member(self, person: Person, channel: Channel, *, is_in: bool) -> Json:
        with self._state.lock:
            self._state.set_member(channel.id, person.id, is_in=is_in)
        return events.membership(person, channel, is_in=is_in)

    def write(self, author: Person, place: Channel | Message, text: str, **fields: Any) -> Message:
        """Write at the top of a channel, or in the thread of a message. No event is sent."""
        with self._state.lock:
            if isinstance(place, Channel):
                return self._state.post(place.id, author, text=text, **fields)
            fields |= {"text": text, "thread_ts": root_of(place)}
            return self._state.post(place["channel"], author, **fields)

    def edit(self, message: Message, text: str) -> Json:
        """Change a message's text, and return the payload that tells of it."""
        with self._state.lock:
            kept, now = self._kept(message)
            before = deepcopy(kept)
            kept |= {"text": text, "edited": {"user": kept["user"], "ts": now["ts"]}}
            self._state.tell(Change("updated", kept))
            about = now | {"subtype": "message_changed", "message": deepcopy(kept)}
            return events.change(before, self._state.channels[kept["channel"]], about)

    def delete(self, message: Message) -> Json:
        """Delete a message, and return the payload. One with replies leaves a tombstone."""
        with self._state.lock:
            kept, now = self._kept(message)
            before, channel, ts = deepcopy(kept), kept["channel"], kept["ts"]
            if len(self._state.thread(channel, ts)) > 1:
                left = self._state.messages[channel][ts] = events.tombstone(kept)
                self._state.tell(Change("updated", left))
                about = now | {"subtype": "message_changed", "message": left}
            else:
                self._state.sessions.pop((channel, ts), None)
                self._state.tell(Change("deleted", self._state.messages[channel].pop(ts)))
                about = now | {"subtype": "message_deleted", "deleted_ts": ts}
            return events.change(before, self._state.channels[channel], about)

    def react(self, person: Person, message: Message, name: str, *, is_added: bool) -> Json:
        """Put an emoji on a message or take it off, and return the payload that tells of it."""
        with self._state.lock:
            kept = self._state.messages[message["channel"]][message["ts"]]
            given = {each["name"]: each["users"] for each in kept.pop("reactions", [])}
            others = [user for user in given.get(name, []) if user != person.id]
            given[name] = [*others, person.id] if is_added else others
            if left := [{"name": n, "users": u, "count": len(u)} for n, u in given.items() if u]:
                kept["reactions"] = left
            self._state.save_message(kept["channel"], kept["ts"])
            return events.reaction(person, kept, name, is_added=is_added)

    def mark_read(self, person: Person, channel: Channel, ts: str) -> None:
        """Note that someone has read a channel up to a message. The mark never moves back."""
        with self._state.lock:
            if ts > self.read_to(person, channel):
                self._state.set_mark(f"{person.id}/{channel.id}", ts)

    def _kept(self, message: Message) -> tuple[Message, Json]:
        """The message as it is kept, and a `ts` for the event that tells of its change."""
        now = self._state.compose(message["channel"], LUCY)["ts"]
        return self._state.messages[message["channel"]][message["ts"]], {"ts": now}

    def attach(self, name: str, content: bytes, **more: Any) -> Json:
        """Store a file, and return it as an entry for the `files` of a message."""
        with self._state.lock:
            file = File(self._state.new_id("F"), name, len(content), content, more)
            self._state.set_file(file)
            return self._state.described(file)

    def add_canvas(self, title: str, html: str) -> Json:
        """A canvas downloads as HTML, and its `size` is not the length of that."""
        canvas = self.attach(title.replace(" ", "_"), b"?", title=title, **CANVAS)
        self.rewrite_canvas(canvas, html)
        return canvas

    def rewrite_canvas(self, canvas: Json, html: str) -> None:
        page = f'<div class="quip-canvas-content"><h1>{canvas["title"]}</h1>{html}</div>'
        with self._state.lock:
            self._state.set_file(replace(self._state.files[canvas["id"]], content=page.encode()))

    def add_clip(self, status: str = "processing") -> Json:
        """A voice clip with no transcript. Its status is `processing`, `none` or `failed`."""
        about = {"mimetype": "audio/mp4", "subtype": "slack_audio"}
        return self.attach("audio_message.m4a", b"\0", transcription={"status": status}, **about)

    def transcribe(self, clip: Json, *cues: str) -> Json:
        """Give a clip its transcript, of which the file itself holds only the first cue."""
        timed = (f"00:{at:02}.000 --> 00:{at:02}.900\n- {cue}" for at, cue in enumerate(cues))
        captions = self.attach("file.vtt", "\n\n".join(["WEBVTT", *timed]).encode())
        preview = {"content": cues[0], "has_more": len(cues) > 1}
        done = {"transcription": {"status": "complete", "preview": preview}, "vtt": captions["id"]}
        with self._state.lock:
            file = self._state.files[clip["id"]]
            self._state.set_file(file := replace(file, more=file.more | done))
            return self._state.described(file)

    def who_may_sign_in(self, asked: Json) -> list[Person]:
        """Raises `Refusal` if Slack would not take `asked`, the query of a request to authorize."""
        with self._state.lock:
            return self._sign_in.candidates(asked)

    def sign_in(self, user_id: str, asked: Json) -> str:
        """Sign in to the app, and return where the browser is sent."""
        with self._state.lock:
            return self._sign_in.authorize(asked, user_id)

    def serve_files_from(self, url: str) -> None:
        self._state.file_host = url

    # What people see.

    def people(self) -> list[Person]:
        """Everyone, in the order they joined. Lucy is the first."""
        with self._state.lock:
            return list(self._state.people.values())

    def channels(self) -> list[Channel]:
        """Every channel and DM, oldest first."""
        with self._state.lock:
            return list(self._state.channels.values())

    def can_see(self, person: Person, channel: Channel) -> bool:
        """A guest sees only the channels that they are in. A member sees every public one too."""
        with self._state.lock:
            is_open = channel.kind == "public" and not person.is_guest
            return is_open or person.id in self._state.members[channel.id]

    def read_to(self, person: Person, channel: Channel) -> str:
        with self._state.lock:
            return self._state.marks.get(f"{person.id}/{channel.id}", "")

    def home_of(self, person: Person) -> Json | None:
        """The Home tab that she last published for someone."""
        with self._state.lock:
            return deepcopy(self._state.homes.get(person.id))

    @property
    def revision(self) -> int:
        """Goes up with every change that anyone could see."""
        return self._state.revision

    def dm_of(self, person: Person) -> Channel | None:
        """A person's DM with Lucy, once either has written in it."""
        with self._state.lock:
            return self._state.channels.get(self._state.dms.get(person.id, ""))

    def messages(self, channel: Channel) -> list[Message]:
        """Everything in a channel, threads included, oldest first."""
        with self._state.lock:
            return deepcopy(list(self._state.messages[channel.id].values()))

    def thread(self, message: Message) -> list[Message]:
        with self._state.lock:
            return deepcopy(self._state.thread(message["channel"], root_of(message)))

    def replies(self, message: Message) -> list[Message]:
        """Lucy's own messages in the thread."""
        return [each for each in self.thread(message) if each["user"] == LUCY.id]

    @property
    def working(self) -> set[tuple[str, str]]:
        """The channel and root `ts` of each thread that shows the working status."""
        with self._state.lock:
            sessions = self._state.sessions.items()
            return {key for key, session in sessions if session.status == "processing"}

    def session(self, message: Message) -> Session | None:
        with self._state.lock:
            return self._state.sessions.get((message["channel"], root_of(message)))

    def name_of(self, user_id: str) -> str | None:
        person = self._state.people.get(user_id)
        return person.name if person else None

    def download(self, file_id: str) -> bytes:
        return self._state.files[file_id].content or b""

    def is_a_canvas(self, file_id: str) -> bool:
        return self._state.files[file_id].more.get("filetype") == CANVAS["filetype"]

    def watch(self, watcher: Callable[[Change], None]) -> None:
        """Report every later change, in order. A watcher must not block."""
        with self._state.lock:
            self._state.watchers.append(watcher)

    # What Slack sends to the app.

    def events(self, message: Message) -> list[Json]:
        """The payloads for a new message: `message`, then its `app_mention` twin if any."""
        return events.announce(message, self._state.channels[message["channel"]])

    def mention_again(self, edited: Message) -> Json:
        """The payload that comes beside an edit's own, if the message now mentions her."""
        with self._state.lock:
            kept = deepcopy(self._state.messages[edited["channel"]][edited["ts"]])
            return events.mention_again(kept, self._state.channels[kept["channel"]])

    def sign(
        self, payload: Json | str, *, at: float | None = None, retry: int = 0
    ) -> SignedRequest:
        at = self._state.now() if at is None else at
        return events.sign(payload, self.signing_secret, at=at, retry=retry)

    def overhear(self, body: bytes, headers: dict[str, str]) -> None:
        """Take in a signed event made elsewhere, so that Lucy has somewhere to answer it."""
        # What is wrong with a request is for the app to say.
        with self._state.lock, suppress(AttributeError, KeyError, TypeError, ValueError):
            if SignatureVerifier(self.signing_secret).is_valid_request(body, headers):
                state, payload = self._state, json.loads(body)
                events.adopt(payload, state)
                event = payload["event"]
                state.set_person(state.people[event["user"]])
                state.set_channel(state.channels[event["channel"]])
                state.save_message(event["channel"], event["ts"])

    # What the app sends to Slack.

    def call(self, method: str, args: Json) -> Json:
        with self._state.lock:
            told = {name: each for name, each in args.items() if name != "client_secret"}
            self.calls.append(Call(method, deepcopy(told)))
            return self._api.call(method, args)

    def upload(self, file_id: str, content: bytes) -> bool:
        """Take the bytes of a file, if they are the ones that were announced."""
        with self._state.lock:
            file = self._state.files.get(file_id)
            if file is None or file.content is not None or file.size != len(content):
                return False
            self._state.set_file(replace(file, content=content))
            return True


def root_of(message: Message) -> str:
    return str(message.get("thread_ts", message["ts"]))
