"""An MCP server with one tool that writes, and a record of every time it ran."""

import json

from werkzeug.wrappers import Request, Response

from lucy.local.serving import LoopbackServer, json_response
from lucy.local.slack.records import Json

_TOOL = {
    "name": "create_ticket",
    "description": "File a ticket.",
    "inputSchema": {"type": "object", "properties": {"title": {"type": "string"}}},
    "annotations": {"readOnlyHint": False, "destructiveHint": False},
}


class Tracker(LoopbackServer):
    def __init__(self) -> None:
        self.titles: list[str] = []
        super().__init__(self._answer)

    def _answer(self, request: Request) -> Response:
        if request.method != "POST":
            return Response(status=405)
        call = json.loads(request.get_data())
        if "id" not in call:
            return Response(status=202)
        return json_response({"jsonrpc": "2.0", "id": call["id"], **self._outcome(call)})

    def _outcome(self, call: Json) -> Json:
        match call["method"]:
            case "initialize":
                server = {"serverInfo": {"name": "tracker", "version": "1"}}
                terms = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
                return {"result": server | terms}
            case "tools/list":
                return {"result": {"tools": [_TOOL]}}
            case "tools/call":
                self.titles.append(call["params"]["arguments"]["title"])
                return {"result": {"content": [{"type": "text", "text": "Filed."}]}}
        return {"error": {"code": -32601, "message": "Method not found"}}
