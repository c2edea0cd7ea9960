"""The Responses API, held to the types in OpenAI's SDK. Nothing is stored, as `store` must say."""

import json
import uuid
from functools import cache

from pydantic import TypeAdapter, ValidationError

from world.apis import chat, server_sent
from world.providers import THOUGHT, Malformed, require


@cache
def _types():
    from openai.types import responses  # Slow to import.

    kinds = {
        "item": responses.ResponseInputItemParam,
        "tool": responses.FunctionToolParam,
        "output": responses.ResponseOutputItem,
    }
    return {name: TypeAdapter(kind) for name, kind in kinds.items()}


def _typed(kind, value):
    try:
        _types()[kind].validate_python(value)
    except ValidationError:
        raise Malformed(f"not an SDK's {kind}: {value}") from None
    return value


def heard(body, _path):
    require(body.get("store") is False and "previous_response_id" not in body, "it has state")
    require(body.get("stream") is True, "not streamed")
    require(not body.keys() & {"messages", "max_tokens", "reasoning_effort"}, "a chat field")
    messages = [{"role": "system", "content": body["instructions"]}]
    before = {}
    for item in (_typed("item", each) for each in body["input"]):
        _add(messages, item, before)
        before = item
    tools = [_typed("tool", tool) for tool in body.get("tools", [])]
    require(all(tool["strict"] is False for tool in tools), "strict wants every argument required")
    functions = [{"type": "function", "function": tool} for tool in tools]
    limit = body["max_output_tokens"]
    return {"model": body["model"], "max_tokens": limit, "tools": functions, "messages": messages}


def _add(messages, item, before):
    if item["type"] == "function_call_output":
        messages.append(
            {"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]}
        )
        return
    if item.get("role") == "user":
        require(before.get("type") != "reasoning", "reasoning without its following item")
        [text, *images] = item["content"]
        messages.append({"role": "user", "content": item["content"] if images else text["text"]})
        return
    if messages[-1]["role"] != "assistant":
        require("id" not in item or item["type"] == "reasoning", "an item without its reasoning")
        messages.append({"role": "assistant", "content": None})
    if item["type"] == "reasoning":
        require(item.get("encrypted_content") == THOUGHT + item["id"], "no such item is stored")
    elif item["type"] == "message":
        content = item["content"]
        messages[-1]["content"] = content if isinstance(content, str) else content[0]["text"]
    else:
        function = {"name": item["name"], "arguments": item["arguments"]}
        messages[-1].setdefault("tool_calls", []).append(
            {"id": item["call_id"], "function": function}
        )


def refused(fault):
    if not fault.inside_200:
        return chat.refused(fault)
    code = "rate_limit_exceeded" if fault.status == 429 else "server_error"
    failed = {"status": "failed", "error": {"code": code, "message": fault.message}}
    return server_sent([{"type": "response.failed", "response": failed}])


def told(asked, message, answer):
    name, calls = uuid.uuid4().hex, message.get("tool_calls", [])
    reasoning = {"type": "reasoning", "id": f"rs_{name}", "summary": []}
    items = [reasoning | {"encrypted_content": f"{THOUGHT}rs_{name}"}]
    if message["content"]:
        content = [{"type": "output_text", "text": message["content"], "annotations": []}]
        said = {"type": "message", "id": f"msg_{name}", "role": "assistant", "status": "completed"}
        items.append(
            said | {"content": content, "phase": "commentary" if calls else "final_answer"}
        )
    for call in calls:
        ids = {"id": f"fc_{uuid.uuid4().hex}", "call_id": call["id"]}
        items.append({"type": "function_call", **ids, **call["function"]})
    details = {"cached_tokens": 600, "cache_write_tokens": 0}
    response = {
        "model": asked.model,
        "status": "completed",
        "output": [reasoning, *items[1:]],  # Its encrypted part is whole only in the item's event.
        "usage": {"input_tokens": 1000, "output_tokens": 100, "input_tokens_details": details},
    }
    if reason := {"length": "max_output_tokens", "content_filter": "content_filter"}.get(
        answer.finish
    ):
        response |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
    done = ({"type": "response.output_item.done", "item": _typed("output", i)} for i in items)
    last = {"type": f"response.{response['status']}", "response": response}
    return server_sent([{"type": "response.created"}, *done, json.dumps(last)])
