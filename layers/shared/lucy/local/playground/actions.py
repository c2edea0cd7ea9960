"""What a person does in the page, sent to triage as the signed request that Slack would send."""

import json
import re
from collections.abc import Sequence
from urllib.request import ProxyHandler, Request, build_opener

from werkzeug.exceptions import BadGateway, BadRequest, Conflict, Forbidden

from lucy.conversation import NewFile
from lucy.local.playground import typed
from lucy.local.playground.scene import DM, Scene
from lucy.local.slack import Channel, Message, Person, Workspace, events, forms
from lucy.local.slack.records import Json
from lucy.local.slack.workspace import root_of
from lucy.slack.events import MOST_CHARACTERS

ATTEMPTS = 3
PATIENCE_SECONDS = 30
THUMBS = ("+1", "-1")
_EMOJI = re.compile(r"[a-z0-9_+-]{1,100}")
_COMMAND = re.compile(r"/lucy(?:\s+(.*))?", re.DOTALL)


class Actions:
    def __init__(self, workspace: Workspace, scene: Scene, url: str) -> None:
        self._workspace = workspace
        self._scene = scene
        self._url = f"{url}/slack/events"
        self._http = build_opener(ProxyHandler({}))

    def say(
        self,
        person: Person,
        channel: Channel,
        root: Message | None,
        text: str,
        files: Sequence[NewFile],
    ) -> None:
        encoded = self._encoded(text, has_files=bool(files))
        if not person.bot_id and (command := _COMMAND.fullmatch(text)):
            if files:
                raise BadRequest("A command takes no files.")
            answer = self._deliver(forms.command(person, channel.id, command[1] or ""))
            note = {"channel": channel.id, "user": person.id, "text": answer}
            self._workspace.call("chat.postEphemeral", note)
            return
        attached = [self._workspace.attach(file.name, file.content) for file in files]
        shared = {"files": attached, "subtype": "file_share"} if files else {}
        message = self._workspace.write(person, root or channel, encoded, **shared)
        for payload in self._workspace.events(message):
            self._deliver(payload)

    def edit(self, person: Person, message: Message, text: str) -> None:
        _check_author(person, message)
        encoded = self._encoded(text, has_files="files" in message)
        if encoded == message["text"]:
            return
        change = self._workspace.edit(message, encoded)
        # Slack tells of a mention again when its message is edited.
        _, *mention = self._workspace.events(change["event"]["message"])
        for payload in (change, *mention):
            self._deliver(payload)

    def delete(self, person: Person, message: Message) -> None:
        _check_author(person, message)
        self._deliver(self._workspace.delete(message))

    def press(self, person: Person, card: Message, label: str, filled: str) -> None:
        """`filled` is what the card's fields hold, as a JSON object."""
        elements = (each for block in card.get("blocks", []) for each in block.get("elements", []))
        if not any(each["type"] == "button" and each["text"]["text"] == label for each in elements):
            raise Conflict("That button is gone.")
        try:
            form = forms.click(person, card, label, dict(json.loads(filled)))
        except (TypeError, ValueError) as error:
            raise BadRequest(f"Slack would not send that. {error}") from error
        self._deliver(form)

    def stop(self, person: Person, message: Message) -> None:
        self._deliver(events.stop(person, message["channel"], root_of(message)))

    def rate(self, person: Person, message: Message, thumb: str) -> None:
        """Give a thumb in place of the other one, or take it back."""
        if thumb not in THUMBS:
            raise BadRequest("There is no such reaction.")
        given = [name for name in _reactions(person, message) if name in THUMBS]
        for name in given:
            self._deliver(self._workspace.react(person, message, name, is_added=False))
        if thumb not in given:
            self._deliver(self._workspace.react(person, message, thumb, is_added=True))

    def react(self, person: Person, message: Message, emoji: str) -> None:
        """Put an emoji on a message, or take it back."""
        if not _EMOJI.fullmatch(name := emoji.strip().strip(":").lower()):
            raise BadRequest("Give the emoji's name, such as ticket or eyes.")
        is_added = name not in _reactions(person, message)
        self._deliver(self._workspace.react(person, message, name, is_added=is_added))

    def open_home(self, person: Person) -> None:
        self._deliver(events.home_opened(person, self._scene.channel(person, DM)))

    def choose_at_home(self, person: Person, value: str) -> None:
        view = self._workspace.home_of(person)
        if not (form := view and forms.home_choice(person, view, value)):
            raise Conflict("That button is gone.")
        self._deliver(form)

    def _encoded(self, text: str, *, has_files: bool) -> str:
        if not (text or has_files):
            raise BadRequest("Write something, or attach a file.")
        if len(text) > MOST_CHARACTERS:
            raise BadRequest(f"Slack takes at most {MOST_CHARACTERS:,} characters.")
        return typed.encoded(text, self._scene.names())

    def _deliver(self, payload: Json | str) -> str:
        for retry in range(ATTEMPTS):
            signed = self._workspace.sign(payload, retry=retry)
            request = Request(self._url, signed.body.encode(), signed.headers)
            try:
                with self._http.open(request, timeout=PATIENCE_SECONDS) as response:
                    self._scene.touch()  # Triage may have sent a line to a running task.
                    return str(response.read().decode())
            except OSError as error:
                failure = error
        raise BadGateway(f"That did not reach Lucy ({failure}).")


def _reactions(person: Person, message: Message) -> list[str]:
    return [each["name"] for each in message.get("reactions", []) if person.id in each["users"]]


def _check_author(person: Person, message: Message) -> None:
    if message["user"] != person.id:
        raise Forbidden("Only its author can change a message.")
