"""The one interface that every tool has."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError

from lucy.conversation import Json, NewFile, Risk
from lucy.dialogue import ToolSpec
from lucy.pipeline.schemas import portable

if TYPE_CHECKING:
    from lucy.agent.run import Run


class ToolFailed(Exception):
    """The tool did nothing. The message says why, for the model."""


class OutcomeUnknown(Exception):
    """The tool may or may not have done its work."""


@dataclass(frozen=True)
class Result:
    text: str
    note: str = ""
    """For the receipt, in place of the call's first argument."""
    files: tuple[NewFile, ...] = ()
    """To be uploaded to the thread."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: Json
    risk: Risk
    wording: str
    """What it does, for people, as in "create a ticket"."""
    check: Callable[[Json], Any]
    """Turns the model's arguments into what `run` takes, or raises `ToolFailed`."""
    run: Callable[[Any, "Run"], str | Result]
    needs_approval: Callable[[Any, "Run"], bool] | None = None
    """For a tool of which only some calls do."""
    reads_outsiders: bool = False
    """Whether anyone at all may have written its results. Every write after one needs approval."""
    preview: Callable[[Any, "Run"], Json] | None = None
    """What a card shows, if the bare arguments would not tell a person enough."""
    seconds: Callable[[Any], float] | None = None
    """How long a call may take, if that is more than any invocation keeps in hand."""
    is_everyday: bool = False
    """Whether it is on a thread's list. The others are found with `find_tools`."""
    topic: str = ""
    """What the description of `find_tools` says of it and its like."""
    unlisted: tuple[str, ...] = ()
    """Optional arguments that only `find_tools` shows, since small models fill in every one."""

    @property
    def spec(self) -> ToolSpec:
        schema = portable(self.schema)
        listed = {k: v for k, v in schema["properties"].items() if k not in self.unlisted}
        return ToolSpec(self.name, self.description, schema | {"properties": listed})

    @property
    def described(self) -> str:
        """For a result. As mere text, the real schema can trouble no provider."""
        whole = {"name": self.name, "description": self.description, "arguments": self.schema}
        return json.dumps(whole, ensure_ascii=False)


class Arguments(BaseModel):
    """An invented argument is refused, since the model may be counting on it."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


A = TypeVar("A", bound=Arguments)


def tool(
    risk: Risk, wording: str, **more: Any
) -> Callable[[Callable[[A, "Run"], str | Result]], Tool]:
    """Make a tool of a function. The model reads its name, docstring and first parameter's type."""

    def make(function: Callable[[A, "Run"], str | Result]) -> Tool:
        model: type[Arguments] = get_type_hints(function, localns={"Run": object})["arguments"]

        def check(arguments: Json) -> Arguments:
            try:
                return model.model_validate(arguments)
            except ValidationError as error:
                faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
                raise ToolFailed(f"Invalid arguments. {'; '.join(faults)}") from None

        description = " ".join((function.__doc__ or "").split())
        schema = _untitled(model.model_json_schema())
        return Tool(function.__name__, description, schema, risk, wording, check, function, **more)

    return make


def _untitled(schema: Any) -> Any:
    """pydantic's titles only repeat the names, and every request would pay for them."""
    if isinstance(schema, list):
        return list(map(_untitled, schema))
    if not isinstance(schema, dict):
        return schema
    kept = {k: v for k, v in schema.items() if not (k == "title" and isinstance(v, str))}
    return {key: _untitled(value) for key, value in kept.items()}
