"""Chat completions."""

import json

from werkzeug.wrappers import Response

from world.apis import pieces, server_sent
from world.providers import require


def heard(body, _path):
    require(body.get("stream") is True, "not streamed")
    return body


def refused(fault):
    body = {"error": {"code": fault.status, "message": fault.message}}
    if fault.inside_200:
        return server_sent([_chunk({"content": "half a"}), body])
    headers = {"retry-after": str(fault.retry_after)} if fault.retry_after else {}
    return Response(json.dumps(body), fault.status, headers, content_type="application/json")


def told(asked, message, answer):
    chunks = [*map(_chunk, _deltas(message)), _chunk({}, answer.finish)]
    if asked.body.get("stream_options", {}).get("include_usage"):
        usage = {"prompt_tokens": 1000, "completion_tokens": answer.tokens, "cost": answer.cost}
        chunks.append({"choices": [], "usage": usage})
    return server_sent([*(chunk | {"model": asked.model} for chunk in chunks), "[DONE]"])


def _chunk(delta, finish=None):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def _deltas(message):
    yield {"role": "assistant", "annotations": message.get("annotations")}
    for detail in message.get("reasoning_details", []):
        if "text" in detail:
            unsigned = {name: value for name, value in detail.items() if name != "signature"}
            yield from (
                {"reasoning_details": [unsigned | {"text": p}]} for p in pieces(detail["text"])
            )
            detail = detail | {"text": ""}
        yield {"reasoning_details": [detail]}
    for field in ("reasoning_content", "content"):
        yield from ({field: piece} for piece in pieces(message.get(field) or ""))
    for index, call in enumerate(message.get("tool_calls", [])):
        function = call["function"]
        yield {"tool_calls": [call | {"index": index, "function": function | {"arguments": ""}}]}
        for piece in pieces(function["arguments"]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
