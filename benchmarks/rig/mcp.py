"""The least of an MCP server: it lists tools and runs them."""

import json
from collections.abc import Callable, Sequence

from werkzeug.wrappers import Request, Response

from lucy.local.serving import LoopbackServer, json_response
from lucy.local.slack.records import Json

READS = {"readOnlyHint": True}
WRITES = {"readOnlyHint": False, "destructiveHint": False}
DESTROYS = {"readOnlyHint": False, "destructiveHint": True}


def listed(name: str, description: str, argument: str, hints: Json) -> Json:
    schema = {
        "type": "object",
        "properties": {argument: {"type": "string"}},
        "required": [argument],
    }
    return {"name": name, "description": description, "inputSchema": schema, "annotations": hints}


class McpServer(LoopbackServer):
    def __init__(self, tools: Sequence[Json], run: Callable[[str, Json], str]) -> None:
        self._tools, self._run = tools, run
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
                return {"result": {"tools": self._tools}}
            case "tools/call":
                text = self._run(call["params"]["name"], call["params"]["arguments"])
                return {"result": {"content": [{"type": "text", "text": text}]}}
        return {"error": {"code": -32601, "message": "Method not found"}}
