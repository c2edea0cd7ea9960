"""Bedrock's Converse API, signed by the function's own role."""

import base64
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any

import urllib3
from botocore import eventstream, exceptions
from botocore.config import Config

from lucy.completion import Call, Completion, Reasoning, Usage
from lucy.config.vendors import Dialect
from lucy.conversation import Json
from lucy.dialogue import Image, Returned, Said, Step, ToolSpec
from lucy.line import Line
from lucy.llm.model import CALL_SECONDS, ModelFailed, ModelRequest, Sent, optional_fields
from lucy.pipeline import faults

CONFIG = Config(
    connect_timeout=5,
    read_timeout=CALL_SECONDS,
    retries={"total_max_attempts": 1},  # botocore's own would multiply ours.
)
_CACHE_POINT = {"cachePoint": {"type": "default"}}
_FILLER = {"text": "(continued)"}
"""Pads the messages: Bedrock refuses empty ones, and roles must alternate, the user's first."""
# An error in mid-stream has no HTTP status of its own, and its code starts in lower case.
_STATUSES = {"throttlingexception": 429, "validationexception": 400, "modelerrorexception": 502}
_WITHHELD = ("guardrail_intervened", "content_filtered")
_CUT_SHORT = ("max_tokens", "model_context_window_exceeded")
_MALFORMED = ("malformed_model_output", "malformed_tool_use")


@dataclass(frozen=True)
class Bedrock:
    aws: Callable[[str], Any]
    """Returns the client for an AWS service, made with `CONFIG`."""

    def body(
        self, name: str, request: ModelRequest, parts: Sequence[Sent], dialect: Dialect
    ) -> Json:
        system: list[Json] = [{"text": request.system}]
        messages = _messages(parts, dialect)
        body: Json = {"modelId": name, "inferenceConfig": {"maxTokens": request.max_tokens}}
        if request.tools:
            body["toolConfig"] = {"tools": list(map(_tool, request.tools))}
        # The tools come before the system prompt, so one point covers both.
        if request.session and dialect.marks_prompt:
            system.append(_CACHE_POINT)
        if request.session and dialect.marks_thread:
            messages[-1]["content"].append(_CACHE_POINT)
        return body | optional_fields(request, dialect) | {"system": system, "messages": messages}

    def events(self, body: Json, line: Line) -> Generator[Json]:
        with _our_errors():
            client = self.aws("bedrock-runtime")
            client.meta.events.register("after-call", _expose_connection, unique_id=__name__)
            response = client.converse_stream(**body)
            with closing(response["stream"]) as stream, line.cut_by(response["raw"].shutdown):
                yield from stream

    def completion(self, name: str, events: Iterable[Json]) -> Completion:
        blocks: defaultdict[int, _Block] = defaultdict(_Block)
        stop, usage = "", Usage()
        for event in events:
            match event:
                case {"contentBlockStart": {"contentBlockIndex": at, "start": {"toolUse": use}}}:
                    blocks[at].use = use
                case {"contentBlockDelta": {"contentBlockIndex": at, "delta": delta}}:
                    blocks[at].add(delta)
                case {"messageStop": {"stopReason": reason}}:
                    stop = reason
                case {"metadata": {"usage": counts}}:
                    usage = _usage(counts)
        if not stop:
            raise ModelFailed(faults.UNAVAILABLE, body="The stream ended before the answer did.")
        if stop in _WITHHELD:
            raise ModelFailed(faults.REJECTED, body=f"The answer ended with {stop}.", usage=usage)
        if stop in _MALFORMED:  # An empty step, which is paid for and asked again.
            return Completion("", name, usage=usage)
        return _completion(name, list(blocks.values()), usage, is_cut_short=stop in _CUT_SHORT)


def _expose_connection(http_response: Any, parsed: Json, **_: object) -> None:
    """Expose the connection, to cut it: closing botocore's stream would wait for a blocked read."""
    parsed["raw"] = http_response.raw


def _tool(tool: ToolSpec) -> Json:
    described = {"name": tool.name, "description": tool.description or tool.name}
    return {"toolSpec": described | {"inputSchema": {"json": tool.schema}}}


def _messages(parts: Sequence[Sent], dialect: Dialect) -> list[Json]:
    messages: list[Json] = []
    for part in parts:
        role = "assistant" if isinstance(part, Step) else "user"
        last = messages[-1] if messages else {"role": "assistant", "content": []}
        follows_results = any("toolResult" in block for block in last["content"])
        must_part = isinstance(part, Said) and follows_results and not dialect.mixes_blocks
        # Reasoning must open its message, so two steps are never joined.
        if role == last["role"] and (must_part or role == "assistant"):
            other = "user" if role == "assistant" else "assistant"
            messages.append({"role": other, "content": [_FILLER]})
        if not messages or messages[-1]["role"] != role:
            messages.append({"role": role, "content": []})
        messages[-1]["content"] += _blocks(part, dialect) or [_FILLER]
    return messages


def _blocks(part: Sent, dialect: Dialect) -> list[Json]:
    text = [{"text": part.text}] if part.text.strip() else []
    match part:
        case Said(images=images):
            return [*text, *map(_image, images)]
        case Returned(call):
            return [{"toolResult": {"toolUseId": call, "content": text or [{"text": "(empty)"}]}}]
        case _:
            thoughts = part.reasoning.value["blocks"] if part.reasoning else ()
            uses = [
                {"toolUse": {"toolUseId": call.id, "name": call.name, "input": call.parsed()}}
                for call in part.calls
            ]
            said = [] if uses and not dialect.mixes_blocks else text
            return [*map(_thought, thoughts), *said, *uses]


def _image(image: Image) -> Json:
    head, _, encoded = image.url.partition(";base64,")
    source = {"bytes": base64.b64decode(encoded)}
    return {"image": {"format": head.removeprefix("data:image/"), "source": source}}


def _thought(kept: Json) -> Json:
    if "redacted" in kept:
        return {"reasoningContent": {"redactedContent": base64.b64decode(kept["redacted"])}}
    return {"reasoningContent": {"reasoningText": kept}}


@dataclass
class _Block:
    """One block of an answer, as its pieces come in."""

    use: Json = field(default_factory=dict)
    text: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    thoughts: list[Json] = field(default_factory=list)

    def add(self, delta: Json) -> None:
        match delta:
            case {"text": text}:
                self.text.append(text)
            case {"toolUse": {"input": piece}}:
                self.arguments.append(piece)
            case {"reasoningContent": piece}:
                self.thoughts.append(piece)

    def thought(self) -> Json:
        if redacted := b"".join(piece.get("redactedContent", b"") for piece in self.thoughts):
            return {"redacted": base64.b64encode(redacted).decode()}
        text = "".join(piece.get("text", "") for piece in self.thoughts)
        signature = "".join(piece.get("signature", "") for piece in self.thoughts)
        return {"text": text, "signature": signature} if signature else {"text": text}


def _completion(name: str, blocks: list[_Block], usage: Usage, *, is_cut_short: bool) -> Completion:
    # Only signed reasoning is kept, since models do not accept the unsigned kind back.
    thoughts = (block.thought() for block in blocks if block.thoughts)
    signed = [each for each in thoughts if each.keys() != {"text"}]
    return Completion(
        text="\n\n".join(filter(None, ("".join(block.text) for block in blocks))),
        model=name,
        calls=tuple(
            Call(block.use["toolUseId"], block.use["name"], "".join(block.arguments))
            for block in blocks
            if block.use
        ),
        usage=usage,
        reasoning=Reasoning({"blocks": signed}, is_bound=True) if signed else None,
        is_cut_short=is_cut_short,
    )


def _usage(counts: Json) -> Usage:
    read, written = counts.get("cacheReadInputTokens", 0), counts.get("cacheWriteInputTokens", 0)
    return Usage(counts["inputTokens"] + read + written, counts["outputTokens"], read, written)


@contextmanager
def _our_errors() -> Iterator[None]:
    try:
        yield
    except exceptions.ClientError as error:
        code, message = (str(error.response["Error"].get(name)) for name in ("Code", "Message"))
        given = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 502)
        status = _STATUSES.get(code.lower(), given)
        # Access is granted model by model, and says nothing against what was asked.
        fault = faults.NOT_ALLOWED if status == 403 else faults.classify_error(status, message)
        raise ModelFailed(fault, status, f"{code}. {message}") from None
    except (exceptions.NoCredentialsError, exceptions.NoRegionError) as error:
        raise ModelFailed(faults.NO_ACCESS, body=str(error)) from None
    except exceptions.ParamValidationError as error:
        raise ModelFailed(faults.REJECTED, body=str(error)) from None
    except (exceptions.ReadTimeoutError, urllib3.exceptions.TimeoutError):
        raise ModelFailed(faults.TIMED_OUT, body="The connection timed out.") from None
    except (
        exceptions.BotoCoreError,
        urllib3.exceptions.HTTPError,
        eventstream.ParserError,
    ) as error:
        raise ModelFailed(faults.UNAVAILABLE, body=str(error)) from None
