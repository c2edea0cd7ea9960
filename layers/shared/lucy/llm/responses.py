"""OpenAI's Responses API, without state: nothing is stored there, and each request is whole."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass

from lucy.completion import Call, Completion, Reasoning, Usage
from lucy.config.vendors import Dialect
from lucy.conversation import Json
from lucy.dialogue import Returned, Said, Step, ToolSpec
from lucy.line import Line
from lucy.llm.endpoint import Endpoint, failure_inside_200
from lucy.llm.model import ModelFailed, ModelRequest, Sent, optional_fields
from lucy.pipeline.faults import REJECTED, UNAVAILABLE

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")
_STATUSES = {"rate_limit_exceeded": 429, "invalid_prompt": 400, "invalid_image": 400}


@dataclass(frozen=True)
class Responses:
    endpoint: Endpoint

    def body(
        self, name: str, request: ModelRequest, parts: Sequence[Sent], dialect: Dialect
    ) -> Json:
        body = {
            "model": name,
            "stream": True,
            "store": False,
            "max_output_tokens": request.max_tokens,
            "instructions": request.system,
        }
        if request.session and dialect.session_field:
            body[dialect.session_field] = request.session
        if tools := [*map(_tool, request.tools), *request.vendor_tools]:
            body["tools"] = tools
        items = [item for part in parts for item in _items(part)]
        return body | optional_fields(request, dialect) | {"input": items}

    def events(self, body: Json, line: Line) -> Generator[Json]:
        return self.endpoint.events("/responses", body, line)

    def completion(self, name: str, events: Iterable[Json]) -> Completion:
        items, response = [], None
        for event in events:
            if event.get("type") == "error":
                raise _failure(event)
            if event.get("type") == "response.output_item.done":
                items.append(event["item"])  # Only here is the encrypted reasoning whole.
            elif event.get("type") in _LAST_EVENTS:
                response = event["response"]
        if response is None:
            raise ModelFailed(UNAVAILABLE, body="The stream ended before the answer did.")
        if response.get("error") or response.get("status") == "failed":
            raise _failure(response.get("error") or {})
        return _completion(name, response, items or response.get("output") or [])


def _tool(tool: ToolSpec) -> Json:
    described = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
    return {"type": "function", **described, "strict": False}


def _items(part: Sent) -> list[Json]:
    match part:
        case Said(text, images):
            shown = ({"type": "input_image", "image_url": i.url, "detail": "auto"} for i in images)
            content = [{"type": "input_text", "text": text}, *shown]
            return [{"type": "message", "role": "user", "content": content}]
        case Returned(call, text):
            return [{"type": "function_call_output", "call_id": call, "output": text}]
        case _:
            return _step(part)


def _step(step: Step) -> list[Json]:
    calls = [
        {"type": "function_call", "call_id": c.id, "name": c.name, "arguments": c.arguments}
        for c in step.calls
    ]
    if step.reasoning:  # Every item goes back in its place, each call as the log has it.
        coming = iter(calls)
        items = step.reasoning.value["items"]
        return [each | next(coming) if each["type"] == "function_call" else each for each in items]
    said = [{"type": "message", "role": "assistant", "content": step.text}] if step.text else []
    return [*said, *calls]


def _completion(asked: str, response: Json, items: list[Json]) -> Completion:
    usage = _usage(response.get("usage") or {})
    if (response.get("incomplete_details") or {}).get("reason") == "content_filter":
        raise ModelFailed(REJECTED, body="A content filter withheld the answer.", usage=usage)
    messages = [item for item in items if item["type"] == "message"]
    answers = [item for item in messages if item.get("phase") != "commentary"]
    calls = [item for item in items if item["type"] == "function_call"]
    is_worth_keeping = any(item["type"] == "reasoning" or item.get("phase") for item in items)
    return Completion(
        text="\n\n".join(map(_text, answers or messages)),
        model=response.get("model") or asked,
        calls=tuple(Call(c.get("call_id") or "", c["name"], c["arguments"]) for c in calls),
        usage=usage,
        reasoning=Reasoning({"items": items}) if is_worth_keeping else None,
        is_cut_short=response.get("status") == "incomplete",
    )


def _text(message: Json) -> str:
    return "".join(part.get("text") or part.get("refusal") or "" for part in message["content"])


def _usage(usage: Json) -> Usage:
    details = usage.get("input_tokens_details") or {}
    return Usage(
        input_tokens=int(usage.get("input_tokens") or 0),
        output_tokens=int(usage.get("output_tokens") or 0),
        cached_tokens=int(details.get("cached_tokens") or 0),
        cache_write_tokens=int(details.get("cache_write_tokens") or 0),
    )


def _failure(error: Json) -> ModelFailed:
    return failure_inside_200(error, _STATUSES.get(str(error.get("code")), 502))
