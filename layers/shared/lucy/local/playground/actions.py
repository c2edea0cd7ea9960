"""What a person does in the page, sent to triage as the signed request that Slack would send."""

import html
import re
from collections.abc import Sequence
from urllib.request import ProxyHandler, Request, build_opener

from werkzeug.exceptions import BadGateway, BadRequest, Conflict

from lucy.conversation import NewFile
from lucy.local.playground.scene import REACTIONS, Scene
from lucy.local.slack import LUCY, Channel, Message, Person, Workspace, events
from lucy.local.slack.records import Json
from lucy.local.slack.workspace import root_of
from lucy.slack.events import MOST_CHARACTERS

ATTEMPTS = 3
PATIENCE_SECONDS = 30
_COMMAND = re.compile(r"/lucy(?:\s+(.*))?", re.DOTALL)
_CODE_OR_NAME = re.compile(r"```.*?```|`[^`\n]+`|(?<![\w/])([@#])([\w-]+)", re.DOTALL)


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
        if not (text or files):
            raise BadRequest("Write something, or attach a file.")
        if len(text) > MOST_CHARACTERS:
            raise BadRequest(f"Slack takes at most {MOST_CHARACTERS:,} characters.")
        if command := _COMMAND.fullmatch(text):
            if files:
                raise BadRequest("A command takes no files.")
            answer = self._deliver(events.command(person, channel.id, command[1] or ""))
            self._scene.note(person, channel, answer)
            return
        attached = [self._workspace.attach(file.name, file.content) for file in files]
        shared = {"files": attached, "subtype": "file_share"} if files else {}
        message = self._workspace.write(person, root or channel, self._encoded(text), **shared)
        for payload in self._workspace.events(message):
            self._deliver(payload)

    def press(self, person: Person, card: Message, label: str) -> None:
        elements = (each for block in card.get("blocks", []) for each in block.get("elements", []))
        if not any(each["type"] == "button" and each["text"]["text"] == label for each in elements):
            raise Conflict("That button is gone.")
        self._deliver(events.click(person, card, label))

    def stop(self, person: Person, message: Message) -> None:
        self._deliver(events.stop(person, message["channel"], root_of(message)))

    def react(self, person: Person, message: Message, name: str) -> None:
        if name not in REACTIONS:
            raise BadRequest("There is no such reaction.")
        is_added = not self._scene.has_reacted(person, message, name)
        self._deliver(events.reaction(person, message, name, is_added=is_added))
        self._scene.toggle_reaction(person, message, name)

    def _encoded(self, text: str) -> str:
        """The text as Slack's client sends it: escaped, with `@name` and `#name` as references."""
        public = (each for each in self._workspace.channels() if each.kind == "public")
        known = {f"#{each.name}": f"<#{each.id}|{each.name}>" for each in public}
        known |= {f"@{each.name.lower()}": each.mention for each in (LUCY, *self._scene.people)}
        escaped = html.escape(text, quote=False)
        return _CODE_OR_NAME.sub(lambda found: known.get(found[0].lower(), found[0]), escaped)

    def _deliver(self, payload: Json | str) -> str:
        for retry in range(ATTEMPTS):
            signed = self._workspace.sign(payload, retry=retry)
            request = Request(self._url, signed.body.encode(), signed.headers)
            try:
                with self._http.open(request, timeout=PATIENCE_SECONDS) as response:
                    return str(response.read().decode())
            except OSError as error:
                failure = error
        raise BadGateway(f"That did not reach Lucy ({failure}).")
