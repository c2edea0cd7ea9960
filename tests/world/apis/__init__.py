"""Each API's wire format. `heard` checks a request and puts it in the form of chat completions."""

import json

from werkzeug.wrappers import Response


def pieces(text):
    """In three, as a stream would cut it."""
    size = len(text) // 3 + 1
    return [text[at : at + size] for at in range(0, len(text), size)]


def server_sent(events):
    lines = (f"data: {e if isinstance(e, str) else json.dumps(e)}\n\n" for e in events)
    return Response(": PROCESSING\n\n" + "".join(lines), content_type="text/event-stream")
