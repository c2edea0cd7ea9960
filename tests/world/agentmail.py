"""AgentMail on loopback: one inbox, with idempotent sends."""

from lucy.local.serving import LoopbackServer, json_response

KEY, ADDRESS = "am-key-77d01c3e5b", "lucy@agentmail.to"
ROOT = f"/v0/inboxes/{ADDRESS}/messages"


class AgentMail(LoopbackServer):
    def __init__(self):
        self.messages, self.sent, self.keys = [], [], []
        self.lost = 0
        """How many of the next sends take effect and then answer 504."""
        self._by_key = {}
        super().__init__(self._answer)

    def receive(self, sender, text, thread=None, **more):
        number = len(self.messages)
        message = {
            "inbox_id": ADDRESS,
            "message_id": f"<m/{number}@mail.example>",
            "thread_id": thread or f"thread-{number}",
            "timestamp": "2026-03-02T09:00:00Z",
            "from": sender,
            "to": [ADDRESS],
            "subject": "Hello",
            "preview": text,
            "text": text,
        } | more
        self.messages.append(message)
        return message

    def _answer(self, request):
        if request.headers.get("authorization") != f"Bearer {KEY}":
            return json_response({"name": "Forbidden"}, 403)
        path = request.path.removeprefix(ROOT).removeprefix("/")
        if not path:
            return self._list(int(request.args.get("page_token", 0)), int(request.args["limit"]))
        name = path.removesuffix("/reply")
        found = next((each for each in self.messages if each["message_id"] == name), None)
        if request.method == "POST" and (found or path == "send"):
            return self._send(request, found and found["thread_id"])
        return json_response(found) if found else json_response({"name": "NotFoundError"}, 404)

    def _list(self, start, limit):
        page = self.messages[::-1][start : start + limit]
        items = [{k: v for k, v in each.items() if k not in ("text", "html")} for each in page]
        more = {"next_page_token": str(start + limit)} if start + limit < len(self.messages) else {}
        return json_response({"count": len(items), "messages": items, **more})

    def _send(self, request, thread):
        key, body = request.headers["idempotency-key"], request.json
        self.keys.append(key)
        if key not in self._by_key:
            self.sent.append(body)
            self._by_key[key] = body, self.receive(ADDRESS, thread=thread, **body)
        first, message = self._by_key[key]
        if first != body:
            return json_response({"name": "Conflict"}, 409)
        if self.lost:
            self.lost -= 1
            return json_response({}, 504)
        return json_response({name: message[name] for name in ("message_id", "thread_id")})
