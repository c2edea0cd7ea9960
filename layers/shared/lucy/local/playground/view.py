"""All that the page draws for one person in one place."""

import json
import re
from dataclasses import asdict
from functools import cache

from rich.emoji import Emoji

from lucy.local.playground import trail, typed
from lucy.local.playground.joined import JoinedLines
from lucy.local.playground.pictures import picture_in
from lucy.local.playground.scene import HOME, Scene
from lucy.local.slack import LUCY, Channel, Message, Person, Workspace
from lucy.local.slack.records import Json
from lucy.slack import history
from lucy.store.table import Table


class Views:
    def __init__(self, workspace: Workspace, scene: Scene, table: Table) -> None:
        self._workspace, self._scene = workspace, scene
        self._joined = JoinedLines(table)
        self._picture = cache(lambda file: picture_in(workspace.download(file)))

    def of(self, person: Person, place: str) -> Json:
        scene, workspace = self._scene, self._workspace
        version = scene.version  # Read first, so that a change made meanwhile is fetched again.
        if place == HOME and not person.bot_id:
            shown: Json = {"home": workspace.home_of(person)}
        else:
            shown = self._conversation(person, scene.channel(person, place))
        names = {each.id: each.name for each in workspace.people()}
        names |= {each.id: name for name, each in scene.places(person).items()}
        codes = set(re.findall(r":[\w+-]+:", json.dumps(shown)))
        reactions = (r for each in shown.get("messages", []) for r in each.get("reactions", []))
        codes |= {f":{each['name']}:" for each in reactions}
        return shown | {
            "version": version,
            "run": scene.run,
            "as": person.name,
            "in": place,
            "me": person.id,
            "lucy": LUCY.id,
            "people": list(map(self._person, scene.people)),
            "names": names,
            "emoji": {code: Emoji.replace(code) for code in codes},
        }

    def _person(self, person: Person) -> Json:
        guests = [each for each in self._scene.people if each.is_guest]
        places = [
            {
                "name": name,
                "kind": channel.kind,
                "guests": [each.name for each in guests if self._workspace.can_see(each, channel)],
                "unread": sum(each["is_unread"] for each in self._scene.messages(person, channel)),
            }
            for name, channel in self._scene.places(person).items()
        ]
        kind = {"is_guest": person.is_guest, "is_bot": bool(person.bot_id)}
        return {"id": person.id, "name": person.name, "places": places} | kind

    def _conversation(self, person: Person, channel: Channel) -> Json:
        working = [root for where, root in self._workspace.working if where == channel.id]
        messages, names = self._scene.messages(person, channel), self._scene.names()
        joined = self._joined.among(channel, messages, working) if channel.kind == "dm" else {}
        for message in messages:
            message |= {"joined": joined.get(message["ts"]), "ending": _ending(message)}
            if message["user"] == person.id:
                message["typed"] = typed.decoded(message["text"], names)
            for file in message.get("files", []):
                file["picture"] = self._picture_of(file)
        return {"messages": messages, "working": working}

    def _picture_of(self, file: Json) -> Json | None:
        try:
            picture = self._picture(file["id"])
        except KeyError:  # It came with an event made elsewhere, so its bytes are not here.
            return None
        return asdict(picture) if picture else None


def _ending(message: Message) -> Json | None:
    """How a turn ended, for the last message of its reply. Her other posts have no trail."""
    tag = history.tag(message)
    match tag.get("key", "").split("/"):
        case [_, "canned"]:
            return asdict(trail.READY)
        case [_, outcome, _] if outcome in trail.ENDINGS and tag["last"]:
            return asdict(trail.ENDINGS[outcome])
    return None
