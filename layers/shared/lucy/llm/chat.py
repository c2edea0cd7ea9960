"""Chat completions: OpenRouter, Gemini, DeepSeek, vLLM, Ollama, llama.cpp and any unknown URL."""

import json
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field

from lucy.completion import Call, Completion, Reasoning, Source, Usage
from lucy.config.vendors import Dialect
from lucy.conversation import Json
from lucy.dialogue import Returned, Said, Step, ToolSpec
from lucy.line import Line
from lucy.llm.endpoint import Endpoint, failure_inside_200
from lucy.llm.model import ModelFailed, ModelRequest, Sent, optional_fields
from lucy.pipeline.faults import REJECTED, UNAVAILABLE

_CACHE = {"type": "ephemeral"}
_BROKE_OFF = ("error", "abort", "insufficient_system_resource")
_UNSIGNED = "skip_thought_signature_validator"
"""What Gemini takes as the signature of a call that it did not write."""


@dataclass(frozen=True)
class ChatCompletions:
    endpoint: Endpoint

    def body(
        self, name: str, request: ModelRequest, parts: Sequence[Sent], dialect: Dialect
    ) -> Json:
        body = {"model": name, "stream": True, dialect.limit_field: request.max_tokens}
        system: object = request.system
        if request.session:
            if dialect.session_field:
                body[dialect.session_field] = request.session
            if dialect.marks_prompt:
                system = [{"type": "text", "text": system, "cache_control": _CACHE}]
            if dialect.marks_thread:
                body["cache_control"] = _CACHE
        if tools := [*map(_tool, request.tools), *request.vendor_tools]:
            body["tools"] = tools
        parts = _alternating(parts) if dialect.must_alternate else parts
        messages = [{"role": "system", "content": system}, *(_message(p, dialect) for p in parts)]
        return body | optional_fields(request, dialect) | {"messages": messages}

    def events(self, body: Json, line: Line) -> Generator[Json]:
        return self.endpoint.events("/chat/completions", body, line)

    def completion(self, name: str, events: Iterable[Json]) -> Completion:
        answer = _Answer(name)
        for chunk in events:
            answer.add(chunk)
        return answer.whole()


def _tool(tool: ToolSpec) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
    return {"type": "function", "function": function}


def _alternating(parts: Sequence[Sent]) -> list[Sent]:
    joined: list[Sent] = []
    for part in parts:
        if joined and isinstance(last := joined[-1], Said) and isinstance(part, Said):
            joined[-1] = Said(f"{last.text}\n\n{part.text}", (*last.images, *part.images))
        else:
            joined.append(part)
    return joined


def _message(part: Sent, dialect: Dialect) -> Json:
    match part:
        case Said(text, ()):
            return {"role": "user", "content": text}
        case Said(text, images):
            shown = ({"type": "image_url", "image_url": {"url": image.url}} for image in images)
            return {"role": "user", "content": [{"type": "text", "text": text}, *shown]}
        case Returned(call, text):
            return {"role": "tool", "tool_call_id": call, "content": text}
        case _:
            return _step(part, dialect)


def _step(step: Step, dialect: Dialect) -> Json:
    kept = step.reasoning.value if step.reasoning else _blank_reasoning(step, dialect)
    message: Json = {"role": "assistant", "content": step.text or None}
    calls = [
        {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
        for c in step.calls
    ]
    # A call's id may have changed since, so its reasoning is matched to it by position.
    ids = {}
    for call, original in zip(calls, kept.get("calls", ()), strict=False):
        ids[original["id"]] = call["id"]
        if "extra_content" in original:
            call["extra_content"] = original["extra_content"]
    if calls:
        message["tool_calls"] = calls
    if details := kept.get("reasoning_details"):
        message["reasoning_details"] = [
            each | {"id": ids[each["id"]]} if each.get("id") in ids else each for each in details
        ]
    if "reasoning_content" in kept:
        message["reasoning_content"] = kept["reasoning_content"]
    return message


def _blank_reasoning(step: Step, dialect: Dialect) -> Json:
    match dialect.blank_reasoning, step.calls:
        case "content", _:
            return {"reasoning_content": " "}
        case "signature", (first, *_):
            extra = {"google": {"thought_signature": _UNSIGNED}}
            return {"calls": [{"id": first.id, "extra_content": extra}]}
        case "details", (first, *_):
            detail = {"type": "reasoning.encrypted", "format": "google-gemini-v1", "index": 0}
            return {"reasoning_details": [detail | {"id": first.id, "data": _UNSIGNED}]}
    return {}


@dataclass
class _PartialCall:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra: Json = field(default_factory=dict)


@dataclass
class _Answer:
    """A completion, as its chunks come in."""

    model: str
    text: list[str] = field(default_factory=list)
    calls: list[_PartialCall] = field(default_factory=list)
    thoughts: list[str] = field(default_factory=list)
    details: list[Json] = field(default_factory=list)
    annotations: list[Json] = field(default_factory=list)
    usage: Json = field(default_factory=dict)
    finish: str = ""

    def add(self, chunk: Json) -> None:
        self.model = chunk.get("model") or self.model
        self.usage = chunk.get("usage") or self.usage
        for choice in (chunk.get("choices") or [])[:1]:
            if choice.get("error") or choice.get("finish_reason") in _BROKE_OFF:
                raise failure_inside_200(choice.get("error") or "The answer ended in an error.")
            self.finish = choice.get("finish_reason") or self.finish
            if "delta" in choice:
                self._add_delta(choice["delta"] or {})
            elif "message" in choice:  # The endpoint does not stream.
                self._add_delta(choice["message"])
                self.finish = self.finish or "stop"

    def whole(self) -> Completion:
        usage = _usage(self.usage)
        if not self.finish:
            raise ModelFailed(UNAVAILABLE, body="The stream ended before the answer did.")
        if self.finish == "content_filter":
            raise ModelFailed(REJECTED, body="A content filter withheld the answer.", usage=usage)
        return Completion(
            text="".join(self.text),
            model=self.model,
            calls=tuple(Call(c.id, c.name, "".join(c.arguments)) for c in self.calls),
            usage=usage,
            reasoning=self._reasoning(),
            is_cut_short=self.finish == "length",
            sources=_sources(self.annotations),
        )

    def _add_delta(self, delta: Json) -> None:
        content = delta.get("content") or delta.get("refusal") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        self.text.append(content)
        if delta.get("reasoning_content") is not None:
            self.thoughts.append(delta["reasoning_content"])
        for detail in delta.get("reasoning_details") or ():
            self._add_detail(detail)
        for piece in delta.get("tool_calls") or ():
            self._add_to_call(piece)
        self.annotations += delta.get("annotations") or ()

    def _add_to_call(self, piece: Json) -> None:
        """Add a piece of a tool call. Gemini's index is absent or fixed, so a new id starts one."""
        index, function = piece.get("index"), piece.get("function") or {}
        given_id, name = str(piece.get("id") or ""), str(function.get("name") or "")
        call = next((c for c in reversed(self.calls) if index in (None, c.index)), None)
        is_another = (
            call and call.name and name and (index is None or given_id not in ("", call.id))
        )
        if call is None or is_another:
            self.calls.append(call := _PartialCall(index))
        call.id, call.name = call.id or given_id, call.name or name
        arguments = function.get("arguments") or ""
        call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))
        if piece.get("extra_content"):
            call.extra = {"extra_content": piece["extra_content"]}

    def _add_detail(self, piece: Json) -> None:
        """Join the pieces of readable reasoning, which goes back whole. The last one is signed."""
        words = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(
            piece.get("type", "")
        )
        last = self.details[-1] if self.details else {}
        is_same = all(last.get(name) == piece.get(name) for name in ("type", "index"))
        if words and is_same and not last.get("signature"):
            joined = (last.get(words) or "") + (piece.get(words) or "")
            last |= {name: value for name, value in piece.items() if value} | {words: joined}
        else:
            self.details.append(dict(piece))

    def _reasoning(self) -> Reasoning | None:
        if not (self.details or self.thoughts or any(call.extra for call in self.calls)):
            return None
        kept: Json = {"calls": [{"id": call.id, **call.extra} for call in self.calls]}
        if self.details:
            kept["reasoning_details"] = self.details
        if self.thoughts:
            kept["reasoning_content"] = "".join(self.thoughts)
        formats = (str(each.get("format")) for each in self.details)
        return Reasoning(kept, is_bound=any(each.startswith("anthropic") for each in formats))


def _usage(usage: Json) -> Usage:
    details, read = usage.get("prompt_tokens_details") or {}, usage.get("prompt_tokens") or 0
    # Gemini bills its thinking as output, and counts it in the total alone.
    written = max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - read)
    return Usage(
        input_tokens=int(read),
        output_tokens=int(written),
        cached_tokens=int(details.get("cached_tokens") or 0),
        cache_write_tokens=int(details.get("cache_write_tokens") or 0),
        dollars=None if usage.get("cost") is None else float(usage["cost"]),
    )


def _sources(annotations: list[Json]) -> tuple[Source, ...]:
    cited = (annotation.get("url_citation") for annotation in annotations)
    return tuple(
        Source(str(each["url"]), str(each.get("title") or ""), str(each.get("content") or ""))
        for each in cited
        if isinstance(each, dict) and each.get("url")
    )
