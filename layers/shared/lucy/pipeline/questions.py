"""A server's form: the blanks that its schema has, and reading what a person put in them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lucy.conversation import Json
from lucy.pipeline.schemas import fault_in
from lucy.pipeline.secrets import MASK
from lucy.question import Answer, Prompt

MOST_BLANKS, MOST_OPTIONS, MOST_PROMPTS = 30, 100, 5
"""What one Slack message can show."""
_FORMATS = {
    "date": "A date, as 2027-03-31.",
    "date-time": "A date and time, as 2027-03-31T14:30:00Z.",
    "email": "An email address.",
    "uri": "A link.",
}


class BadForm(Exception):
    """A form cannot be shown. The message says why."""


class BadAnswer(Exception):
    """What was filled in does not fit the form. The message says where, for the person."""


@dataclass(frozen=True)
class Blank:
    id: str
    """Its place among the prompts. A server's own names may not suit Slack."""
    prompt: str
    name: str
    schema: Json
    is_required: bool
    options: tuple[tuple[Any, str], ...]
    """Each value with its label. A choice is given by its place here."""

    @property
    def label(self) -> str:
        return str(self.schema.get("title") or self.name).strip() or "Your answer"

    @property
    def hint(self) -> str:
        parts = self.schema.get("description"), _FORMATS.get(str(self.schema.get("format")))
        return " ".join(str(part) for part in parts if part).strip()

    @property
    def takes_many(self) -> bool:
        return self.schema.get("type") == "array"

    @property
    def default(self) -> Any:
        return self.schema.get("default")


def blanks_of(prompts: Sequence[Prompt]) -> list[Blank]:
    try:
        blanks = [
            Blank(
                f"{at}.{number}",
                prompt.key,
                name,
                schema,
                name in (prompt.schema.get("required") or ()),
                _options(schema),
            )
            for at, prompt in enumerate(prompts)
            for number, (name, schema) in enumerate((prompt.schema.get("properties") or {}).items())
        ]
    except (AttributeError, LookupError, TypeError):
        raise BadForm("it is malformed") from None
    if len(blanks) > MOST_BLANKS or len(prompts) > MOST_PROMPTS:
        raise BadForm(f"it has over {MOST_BLANKS} fields or {MOST_PROMPTS} parts")
    for blank in blanks:
        if len(blank.options) > MOST_OPTIONS:
            raise BadForm(f"a field has over {MOST_OPTIONS} choices")
        if blank.schema.get("type") == "object" or (blank.takes_many and not blank.options):
            raise BadForm("a field is neither a plain value nor a choice")
    return blanks


def _options(schema: Json) -> tuple[tuple[Any, str], ...]:
    if schema.get("type") == "boolean":
        return (True, "Yes"), (False, "No")
    one = schema.get("items") or schema
    if values := one.get("enum"):
        return tuple(zip(values, map(str, one.get("enumNames") or values), strict=False))
    titled = (each for each in one.get("oneOf") or one.get("anyOf") or () if "const" in each)
    return tuple((each["const"], str(each.get("title") or each["const"])) for each in titled)


def accepted(prompts: Sequence[Prompt], filled: Mapping[str, Sequence[str]]) -> Answer:
    """`filled` has each blank's text or choices, by its id. One not shown gets its default."""
    contents: dict[str, Json] = {prompt.key: {} for prompt in prompts if not prompt.url}
    faults = []
    for blank in blanks_of(prompts):
        try:
            if (value := _value(blank, filled.get(blank.id))) is not None:
                contents[blank.prompt][blank.name] = value
        except BadAnswer as fault:
            faults.append(f"{blank.label[:100]}: {fault}")
    if faults:
        raise BadAnswer("\n".join(faults))
    return Answer("accept", contents)


def _value(blank: Blank, given: Sequence[str] | None) -> Any:
    if given is None and blank.default is not None:
        return blank.default
    if not (given and any(map(str.strip, given))):
        if not blank.is_required:
            # Left out, it would be given the default that the person has just removed.
            return {"array": [], "string": ""}.get(_cleared(blank))
        if not blank.takes_many or blank.schema.get("minItems"):
            raise BadAnswer("it needs an answer.")
        return []
    value = _chosen(blank, given) if blank.options else _typed(blank, given[0])
    if fault := fault_in(value, blank.schema, with_formats=True):
        raise BadAnswer(f"{fault[1][:300]}.")
    return value


def _cleared(blank: Blank) -> str:
    """The type of a blank whose default was removed, if that has an empty value."""
    is_free = blank.takes_many or not (blank.options or "format" in blank.schema)
    return str(blank.schema.get("type")) if blank.default is not None and is_free else ""


def _chosen(blank: Blank, places: Sequence[str]) -> Any:
    chosen = [value for at, (value, _) in enumerate(blank.options) if str(at) in places]
    if not chosen:
        raise BadAnswer("it needs one of the choices.")
    return chosen if blank.takes_many else chosen[0]


def _typed(blank: Blank, text: str) -> Any:
    if MASK in text:
        raise BadAnswer("that looks like a credential, which I don't pass on from a form.")
    if blank.schema.get("type") not in ("number", "integer"):
        return text.strip() if "format" in blank.schema else text
    try:
        number = int(text) if text.strip().lstrip("+-").isdecimal() else float(text)
    except ValueError:
        number = math.nan
    if isinstance(number, float) and not math.isfinite(number):
        raise BadAnswer("it needs a number, such as 3 or 2.5.")
    return int(number) if blank.schema["type"] == "integer" and number == int(number) else number
