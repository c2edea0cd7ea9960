"""The playground's HTTP interface."""

import io
from dataclasses import asdict
from pathlib import Path
from urllib.parse import urlsplit

from werkzeug.exceptions import Forbidden, HTTPException, NotFound
from werkzeug.utils import send_file
from werkzeug.wrappers import Request, Response

from lucy.conversation import NewFile, Thread
from lucy.documents.reading.limits import LARGEST_FILE, MB
from lucy.local.playground import trail
from lucy.local.playground.actions import Actions
from lucy.local.playground.pictures import picture_in
from lucy.local.playground.scene import Scene
from lucy.local.playground.view import Views
from lucy.local.serving import json_response
from lucy.local.slack import LUCY, TEAM, Channel, Message, Person, Workspace
from lucy.local.slack.workspace import root_of
from lucy.session import log
from lucy.session.tasks import Tasks
from lucy.slack import history
from lucy.store.table import Table

LARGEST_BODY = LARGEST_FILE + MB
_PAGE = Path(__file__).with_name("page")
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # With `no-referrer`, some browsers send `Origin: null` for the page's own posts.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Playground:
    def __init__(self, workspace: Workspace, table: Table, url: str) -> None:
        self._workspace, self._table, self._url = workspace, table, url
        self._scene = Scene(workspace)
        self._actions = Actions(workspace, self._scene, url)
        self._views = Views(workspace, self._scene, table)
        self._files = {f"/playground/{f.name}": f for f in _PAGE.iterdir() if f.suffix in _TYPES}
        self._files["/"] = _PAGE / "index.html"

    def answer(self, request: Request) -> Response:
        request.max_content_length = LARGEST_BODY
        try:
            if not is_our_own(request, self._url):
                raise Forbidden(f"Open the playground by typing its address: {self._url}/")
            response = self._route(request)
        except HTTPException as error:
            response = json_response({"message": error.description}, error.code or 500)
        response.headers.update(HEADERS)
        return response

    def _route(self, request: Request) -> Response:
        if request.method == "GET" and (file := self._files.get(request.path)):
            return Response(file.read_bytes(), mimetype=_TYPES[file.suffix])
        match request.method, *request.path.split("/")[1:]:
            case "GET", "playground", "view":
                return self._view(request)
            case "GET", "playground", "trail":
                return json_response(asdict(self._trail(*self._subject(request))))
            case "GET", "playground", "file":
                return self._download(request)
            case "GET", "playground", "picture":
                return self._show(request)
            case "POST", "playground", action:
                self._scene.move_to(request.form.get("timezone", ""))
                self._act(self._scene.person(request.form["as"]), action, request)
                return Response(status=204)
        raise NotFound("Not Found")

    def _act(self, person: Person, action: str, request: Request) -> None:
        actions, form = self._actions, request.form
        match action:
            case "press" | "stop" | "visit" | "choose" if person.bot_id:
                raise Forbidden("A bot cannot press anything. Be a person to do that.")
            case "say":
                self._say(person, request)
            case "read":
                self._scene.mark_read(person, self._channel(request), form["ts"])
            case "visit":
                actions.open_home(person)
            case "choose":
                actions.choose_at_home(person, form["value"])
            case _:
                self._act_on(self._subject(request)[1], person, action, request)

    def _act_on(self, message: Message, person: Person, action: str, request: Request) -> None:
        match action:
            case "edit":
                self._actions.edit(person, message, _text(request))
            case "delete":
                self._actions.delete(person, message)
            case "press":
                self._actions.press(
                    person, message, request.form["label"], request.form.get("filled", "{}")
                )
            case "react":
                self._actions.react(person, message, request.form["emoji"])
            case "rate":
                self._actions.rate(person, message, request.form["thumb"])
            case "stop":
                self._actions.stop(person, message)
            case _:
                raise NotFound("Not Found")

    def _channel(self, request: Request) -> Channel:
        return self._scene.channel(self._scene.person(request.values["as"]), request.values["in"])

    def _subject(self, request: Request) -> tuple[Channel, Message]:
        channel = self._channel(request)
        return channel, self._scene.message(channel, request.values["ts"])

    def _view(self, request: Request) -> Response:
        scene, asked = self._scene, request.args
        if asked.get("version") == scene.version:
            return Response(status=204)
        person = scene.person(asked.get("as") or scene.people[0].name)
        place = asked.get("in") or next(iter(scene.places(person)))
        return json_response(self._views.of(person, place))

    def _say(self, person: Person, request: Request) -> None:
        channel = self._channel(request)
        root = self._scene.message(channel, ts) if (ts := request.form.get("ts")) else None
        files = [NewFile(f.filename or "file", f.read()) for f in request.files.getlist("file")]
        self._actions.say(person, channel, root, _text(request), files)

    def _file(self, request: Request) -> NewFile:
        _, message = self._subject(request)
        for file in message.get("files", []):
            if file["id"] == request.args["file"]:
                return NewFile(file["name"], self._workspace.download(file["id"]))
        raise NotFound("There is no such file.")

    def _download(self, request: Request) -> Response:
        file = self._file(request)
        # Never shown in place: a page of hers would run with the playground's origin.
        return send_file(
            io.BytesIO(file.content),
            request.environ,
            mimetype="application/octet-stream",
            as_attachment=True,
            download_name="".join(filter(str.isprintable, file.name)) or "file",
        )

    def _show(self, request: Request) -> Response:
        content = self._file(request).content
        if picture := picture_in(content):
            return Response(content, mimetype=picture.mimetype)
        raise NotFound("That file is no picture.")

    def _trail(self, channel: Channel, reply: Message) -> trail.Trail:
        key = history.tag(reply).get("key", "")
        asked, _, kind = key.partition("/")
        if kind == "canned":
            said = next((m for m in self._workspace.messages(channel) if m["ts"] == asked), None)
            words = said["text"].replace(LUCY.mention, "").strip() if said else None
            seconds = float(reply["ts"]) - float(asked)
            return trail.of_a_ready_reply(words, root_of(reply) == asked, seconds)
        entries, _ = log.read(self._table, Thread(TEAM, channel.id, root_of(reply)))
        if task := Tasks(entries).get(asked):
            return trail.of_a_task(task)
        raise NotFound("The session's log no longer holds this task.")


def _text(request: Request) -> str:
    return request.form.get("text", "").replace("\r\n", "\n").strip()


def is_our_own(request: Request, url: str) -> bool:
    """Whether a request is from our page or the address bar. Other sites can reach loopback."""
    ours = urlsplit(url)
    host = request.headers.get("Host", "")
    # A name that was rebound to loopback is same-origin to the browser, but shows in Host.
    if host not in (ours.netloc, f"localhost:{ours.port}"):
        return False
    if request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
        return False
    origin = request.headers.get("Origin")
    return origin == f"http://{host}" or (origin is None and request.method == "GET")
