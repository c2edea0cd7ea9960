"""A workspace's Web API over HTTP, for the real Slack SDK to talk to."""

import json
from collections.abc import Callable
from html import escape

from werkzeug.utils import redirect
from werkzeug.wrappers import Request, Response

from lucy.local.serving import LoopbackServer, json_response
from lucy.local.slack import sign_in
from lucy.local.slack.limits import Refusal
from lucy.local.slack.records import Json
from lucy.local.slack.workspace import Workspace

_JSON_IN_FORMS = ("attachments", "blocks", "files", "metadata")
_PAGE = """<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>Sign in with Slack</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<body style="font: 16px/1.5 system-ui; max-width: 30em; margin: 4em auto; padding: 0 1em">
<h1>Sign in with Slack</h1>{}"""


class SlackServer(LoopbackServer):
    """Serves `workspace.call`, or a `call` that wraps it to inject faults.

    The error `ratelimited` goes out as a 429, with `retry_after` seconds if the result has them.
    Raising `ConnectionError` drops the connection with no response.
    """

    def __init__(
        self, workspace: Workspace, call: Callable[[str, Json], Json] | None = None
    ) -> None:
        self._workspace = workspace
        self._call = call
        self.scopes: list[str] = []
        """The scopes that responses report for the token. They are not enforced."""
        super().__init__(self._answer)
        self.api_url = f"{self.url}/api/"
        workspace.serve_files_from(self.url)

    def _answer(self, request: Request) -> Response:
        match request.path.split("/"):
            case ["", "api", method]:
                return self._answer_method(method, request)
            case ["", "openid", "connect", "authorize"] if request.method == "GET":
                return self._answer_sign_in(request)
            case ["", "openid", "connect", "keys"]:
                return json_response(sign_in.keys())
            case ["", "files", file_id]:
                return self._answer_download(file_id, request)
            case ["", "upload", file_id] if self._workspace.upload(file_id, request.get_data()):
                return Response("OK")
        return Response("Not found", 404)

    def _answer_sign_in(self, request: Request) -> Response:
        asked = request.args.to_dict()
        try:
            if "as" in asked:
                return redirect(self._workspace.sign_in(asked["as"], asked))
            people = self._workspace.who_may_sign_in(asked)
        except Refusal as refusal:
            return Response(_PAGE.format(f"<p>Refused: {refusal}</p>"), 400, mimetype="text/html")
        here = escape(f"{request.base_url}?{request.query_string.decode(errors='replace')}")
        links = "".join(
            f'<p><a href="{here}&amp;as={escape(each.id)}">Continue as {escape(each.name)}</a></p>'
            for each in people
        )
        about = "<p>This is a stand-in for Slack, so it takes your word for who you are.</p>"
        return Response(_PAGE.format(about + links), mimetype="text/html")

    def _answer_download(self, file_id: str, request: Request) -> Response:
        if request.headers.get("authorization") != f"Bearer {self._workspace.token}":
            return Response("<!DOCTYPE html><title>Sign in</title>", mimetype="text/html")
        try:
            is_a_page = self._workspace.is_a_canvas(file_id)
            kind = "text/html" if is_a_page else "application/octet-stream"
            return Response(self._workspace.download(file_id), mimetype=kind)
        except KeyError:
            return Response("Not found", 404)

    def _answer_method(self, method: str, request: Request) -> Response:
        is_the_bot = request.headers.get("authorization") == f"Bearer {self._workspace.token}"
        if not is_the_bot and method != "openid.connect.token":
            return json_response({"ok": False, "error": "invalid_auth"})
        try:
            args = _arguments(request)
        except (TypeError, ValueError):
            return json_response({"ok": False, "error": "invalid_json"})
        result = (self._call or self._workspace.call)(method, args)
        if "upload_url" in result:
            result["upload_url"] = self.url + result["upload_url"]
        response = json_response(result)
        response.headers["x-oauth-scopes"] = ",".join(self.scopes)
        if result.get("error") == "ratelimited":
            response.status_code = 429
            response.headers["Retry-After"] = str(result.get("retry_after", 1))
        return response


def _arguments(request: Request) -> Json:
    args: Json = request.values.to_dict()
    if request.is_json:
        args |= json.loads(request.get_data() or "{}")
    if (client := request.authorization) and client.type == "basic":
        args |= {"client_id": client.username, "client_secret": client.password}
    for name in _JSON_IN_FORMS:
        if isinstance(args.get(name), str):
            args[name] = json.loads(args[name])
    return args
