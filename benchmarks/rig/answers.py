"""A scripted model's answer, streamed if the request asks for that."""

import json

from werkzeug.wrappers import Response

from lucy.local.serving import json_response
from lucy.local.slack.records import Json


def answer(asked: Json, message: Json, usage: Json) -> Response:
    finish = "tool_calls" if "tool_calls" in message else "stop"
    form = "delta" if asked.get("stream") else "message"
    choice = {form: {"role": "assistant", **message}, "finish_reason": finish}
    whole = {"model": asked["model"], "choices": [choice], "usage": usage}
    if not asked.get("stream"):
        return json_response(whole)
    return Response(f"data: {json.dumps(whole)}\n\ndata: [DONE]\n\n", mimetype="text/event-stream")
