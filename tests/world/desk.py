"""An MCP server as they are found, which the official SDK's own server could not imitate."""

import json

from werkzeug.wrappers import Response

from lucy.local.serving import LoopbackServer, json_response

FILE = {"name": "file_bug", "annotations": {"readOnlyHint": False, "destructiveHint": False}}
STREAM = "text/event-stream"


def file_bug(title="Crash", **more):
    return "desk__file_bug", {"title": title, **more}


def said(text, **more):
    return {"content": [{"type": "text", "text": text}], **more}


def rpc_error(code, *, status=200, is_streamed=False):
    def answer(call):
        body = json.dumps({"jsonrpc": "2.0", "id": call, "error": {"code": code, "message": "No."}})
        if is_streamed:
            return Response(f"event: message\ndata: {body}\n\n", status, mimetype=STREAM)
        return Response(body, status, mimetype="application/json")

    return answer


def cut(_call):
    return Response('{"jsonrpc": "2.0", "id": 1, "res', mimetype="application/json")


class Desk(LoopbackServer):
    def __init__(self, office):
        server = {"serverInfo": {"name": "desk", "version": "1"}, "capabilities": {"tools": {}}}
        self.answers = {
            "initialize": server | {"protocolVersion": "2025-06-18"},
            "tools/list": {"tools": [FILE | {"inputSchema": {"type": "object"}}]},
            "tools/call": said("Filed."),
        }
        self.next_answers = []
        """For the next calls of the tool: a result, a response, or a function of the call's id."""
        self.ran, self._wire = [], office.wire
        super().__init__(self._answer)
        office.configure(LUCY_MCP_CONFIG=json.dumps({"mcpServers": {"desk": {"url": self.url}}}))

    def _answer(self, request):
        call = json.loads(request.get_data() or "{}")
        if "id" not in call:
            return Response(status=202 if call else 405)
        answer = self.answers.get(call["method"])
        if call["method"] == "tools/call":
            try:
                self._wire.carry("tool", lambda: self.ran.append(call["params"]["arguments"]))
            except ConnectionError:  # werkzeug would keep a dead caller waiting for its time-out.
                return Response(status=502)
            answer = self.next_answers.pop(0) if self.next_answers else answer
        if isinstance(answer, Response):
            return answer
        if callable(answer):
            return answer(call["id"])
        unknown = {"error": {"code": -32601, "message": "Method not found"}}
        return json_response(
            {"jsonrpc": "2.0", "id": call["id"]} | ({"result": answer} if answer else unknown)
        )
