"""Reading a chat completion, which may hold an error although its status was 200."""

import json

from pydantic import BaseModel

from lucy.completion import Call, Completion, Source, Usage
from lucy.conversation import Json
from lucy.pipeline.faults import REJECTED, Fault, classify_error


class ModelFailed(Exception):
    def __init__(
        self, fault: Fault, status: int = 0, retry_after: float = 0, dollars: float = 0
    ) -> None:
        super().__init__(fault.name)
        self.fault, self.code, self.retry_after = fault, status, retry_after
        self.dollars = dollars
        """A provider may bill for an answer that its filter then withholds."""


class _Message(BaseModel):
    content: str | list[Json] | None = None
    refusal: str | None = None
    reasoning_details: list[Json] | None = None
    tool_calls: list[Json] | None = None
    annotations: list[Json] | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None
    error: Json | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: Json | None = None
    cost: float | None = None


class _Response(BaseModel):
    choices: list[_Choice] | None = None
    model: str | None = None
    usage: _Usage | None = None
    error: Json | str | None = None


def read_completion(body: object, asked: str) -> Completion:
    response = _Response.model_validate(body)
    choice = response.choices[0] if response.choices else None
    if response.error or choice is None or choice.error or choice.finish_reason == "error":
        raise _failure_inside_200(response.error or (choice and choice.error) or {})
    usage = response.usage or _Usage()
    if choice.finish_reason == "content_filter":
        raise ModelFailed(REJECTED, dollars=usage.cost or 0)
    content = choice.message.content or choice.message.refusal or ""
    if isinstance(content, list):
        content = "".join(str(part.get("text")) for part in content if part.get("type") == "text")
    return Completion(
        text=content,
        model=response.model or asked,
        calls=tuple(map(_call, choice.message.tool_calls or ())),
        usage=Usage(
            input_tokens=usage.prompt_tokens or 0,
            output_tokens=usage.completion_tokens or 0,
            cached_tokens=(usage.prompt_tokens_details or {}).get("cached_tokens") or 0,
            dollars=usage.cost,
        ),
        reasoning_details=tuple(choice.message.reasoning_details or ()),
        is_cut_short=choice.finish_reason == "length",
        sources=_sources(choice.message.annotations or []),
    )


def _sources(annotations: list[Json]) -> tuple[Source, ...]:
    cited = (annotation.get("url_citation") for annotation in annotations)
    return tuple(
        Source(str(each["url"]), str(each.get("title") or ""), str(each.get("content") or ""))
        for each in cited
        if isinstance(each, dict) and each.get("url")
    )


def _call(call: Json) -> Call:
    function = call.get("function") or {}
    arguments = function.get("arguments") or ""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return Call(str(call.get("id") or ""), str(function.get("name") or ""), text)


def _failure_inside_200(error: Json | str) -> ModelFailed:
    code = str(error.get("code")) if isinstance(error, dict) else ""
    status = int(code) if code.isdecimal() else 502
    return ModelFailed(classify_error(status, str(error)), status)
