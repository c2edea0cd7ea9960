"""Bedrock's ConverseStream. Requests, events and errors are held to botocore's service model."""

import base64
import json
import re
import struct
import zlib
from functools import cache
from urllib.parse import unquote

import botocore.session
from werkzeug.wrappers import Response

from world.apis import pieces
from world.providers import require

_SCALARS = {"string": str, "blob": str, "integer": int, "long": int, "boolean": bool, "list": list}
_STOPS = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens"}


@cache
def _operation():
    service = botocore.session.get_session().get_service_model("bedrock-runtime")
    return service.operation_model("ConverseStream")


def _conform(value, shape):
    """botocore's own validator skips patterns, enums and upper limits, which the service checks."""
    if shape.type_name == "structure":
        if not shape.is_document_type:
            require(set(shape.required_members) <= set(value) <= set(shape.members), shape.name)
            require(len(value) == 1 or not shape.is_tagged_union, f"{shape.name} is a union")
            for name, member in value.items():
                _conform(member, shape.members[name])
        return
    rules = shape.metadata
    require(isinstance(value, _SCALARS[shape.type_name]), f"{shape.name} has the wrong type")
    size = value if isinstance(value, int) else len(value)
    require(rules.get("min", size) <= size <= rules.get("max", size), f"{shape.name} is too long")
    require(value in rules.get("enum", [value]), f"{shape.name} cannot be {value}")
    require("pattern" not in rules or re.fullmatch(rules["pattern"], value), shape.name)
    for each in value if shape.type_name == "list" else ():
        _conform(each, shape.member)


def heard(body, path):
    model = unquote(re.fullmatch(r"/model/(.+)/converse-stream", path)[1])
    _conform(body | {"modelId": model}, _operation().input_shape)
    roles = [message["role"] for message in body["messages"]]
    require(roles == (["user", "assistant"] * len(roles))[: len(roles)], "roles must alternate")
    points = json.dumps(body).count('{"cachePoint"')
    require(points <= (4 if "claude" in model or "nova" in model else 0), "cache points")
    messages = [{"role": "system", "content": body["system"][0]["text"]}]
    for message in body["messages"]:
        _check_blocks(message["content"], body, mixes="claude" in model or "nova" in model)
        messages += (_user if message["role"] == "user" else _assistant)(message["content"])
    specs = (tool["toolSpec"] for tool in body.get("toolConfig", {}).get("tools", []))
    functions = ({"name": s["name"], "parameters": s["inputSchema"]["json"]} for s in specs)
    return {
        "model": model,
        "max_tokens": body["inferenceConfig"]["maxTokens"],
        "tools": [{"type": "function", "function": each} for each in functions],
        "messages": messages,
    }


def _check_blocks(blocks, body, *, mixes):
    kinds = [name for block in blocks for name in block]
    has_tools = {"toolUse", "toolResult"} & set(kinds)
    inner = [each for block in blocks for each in block.get("toolResult", {}).get("content", [])]
    require(blocks and all(b.get("text", "-").strip() for b in (*blocks, *inner)), "a blank block")
    require("toolConfig" in body or not has_tools, "tool blocks need a toolConfig")
    require(mixes or not (has_tools and "text" in kinds), "text and tool blocks in the same turn")
    for first in ("toolResult", "reasoningContent"):
        require(set(kinds[: kinds.count(first)]) <= {first}, f"{first} must come first")


def _user(blocks):
    for block in blocks:
        if result := block.get("toolResult"):
            text = result["content"][0]["text"]
            yield {"role": "tool", "tool_call_id": result["toolUseId"], "content": text}
        elif "cachePoint" not in block:
            yield {"role": "user", "content": block.get("text") or [block]}


def _assistant(blocks):
    message = {"role": "assistant", "content": None}
    for block in blocks:
        if use := block.get("toolUse"):
            function = {"name": use["name"], "arguments": json.dumps(use["input"])}
            message.setdefault("tool_calls", []).append(
                {"id": use["toolUseId"], "function": function}
            )
        elif thought := block.get("reasoningContent"):
            signed = thought.get("reasoningText")
            detail = signed | {"format": "anthropic-claude-v1"} if signed else thought
            message.setdefault("reasoning_details", []).append(detail)
        else:
            message["content"] = block["text"]
    return [message]


def refused(fault):
    errors = {
        shape.metadata["error"]["httpStatusCode"]: shape.name
        for shape in reversed(_operation().error_shapes)
    }
    name, payload = errors[fault.status], {"message": fault.message}
    if not fault.inside_200:
        headers = {"x-amzn-errortype": name}
        return Response(json.dumps(payload), fault.status, headers, content_type="application/json")
    half = {"contentBlockIndex": 0, "delta": {"text": "half a"}}
    return streamed([("contentBlockDelta", half), (name[0].lower() + name[1:], payload)])


def told(asked, message, answer):
    events = [("messageStart", {"role": "assistant"})]
    for index, (start, deltas) in enumerate(_blocks(message)):
        at = {"contentBlockIndex": index}
        events += [("contentBlockStart", at | {"start": start})] if start else []
        events += [("contentBlockDelta", at | {"delta": delta}) for delta in deltas]
        events.append(("contentBlockStop", at))
    usage = {"inputTokens": 100, "outputTokens": 100, "totalTokens": 1100}
    usage |= {"cacheReadInputTokens": 600, "cacheWriteInputTokens": 300}
    events.append(("messageStop", {"stopReason": _STOPS.get(answer.finish, answer.finish)}))
    return streamed([*events, ("metadata", {"usage": usage, "metrics": {"latencyMs": 5}})])


def _blocks(message):
    for detail in message.get("reasoning_details", []):
        if "redacted" in detail:
            thoughts = [{"redactedContent": base64.b64encode(detail["redacted"]).decode()}]
        else:
            thoughts = [{"text": piece} for piece in pieces(detail["text"])]
            thoughts += [{"signature": detail["signature"]}] if "signature" in detail else []
        yield None, [{"reasoningContent": each} for each in thoughts]
    if message["content"]:
        yield None, [{"text": piece} for piece in pieces(message["content"])]
    for call in message.get("tool_calls", []):
        start = {"toolUse": {"toolUseId": call["id"], "name": call["function"]["name"]}}
        yield start, [{"toolUse": {"input": p}} for p in pieces(call["function"]["arguments"])]


def streamed(events):
    frames = (frame(*event) for event in events)
    return Response(frames, content_type="application/vnd.amazon.eventstream")


def frame(name, payload):
    """AWS's event stream encoding: lengths, headers and payload, under two checksums."""
    _conform({name: payload}, _operation().output_shape.members["stream"])
    kind = "exception" if name.endswith("Exception") else "event"
    named = {":message-type": kind, f":{kind}-type": name, ":content-type": "application/json"}
    headers = b"".join(
        struct.pack(f"!B{len(k)}sBH{len(v)}s", len(k), k.encode(), 7, len(v), v.encode())
        for k, v in named.items()
    )
    content = json.dumps(payload).encode()
    prelude = struct.pack("!II", len(headers) + len(content) + 16, len(headers))
    whole = prelude + struct.pack("!I", zlib.crc32(prelude)) + headers + content
    return whole + struct.pack("!I", zlib.crc32(whole))
