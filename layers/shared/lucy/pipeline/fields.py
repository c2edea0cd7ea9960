"""A call's arguments as labelled fields for a person to read. Nothing in them can be hidden."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lucy.conversation import Json

DEEPEST = 4
"""What lies deeper is shown as JSON, since its label would be longer than it is."""
# Unicode's default-ignorable characters that count as printable. One selector may follow an emoji.
_BLANK = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\uffa0\ufe00-\ufe0d\U000e0100-\U000e01ef]"
    r"|(?<=[A-Za-z\s\ufe0e\ufe0f])[\ufe0e\ufe0f]"
)


@dataclass(frozen=True)
class Field:
    label: str
    text: str


def fields_in(arguments: Json) -> list[Field]:
    return [field for key, value in arguments.items() for field in _fields(_label(key), value, 1)]


def as_text(fields: list[Field]) -> str:
    """A value's further lines are indented, so that none can pass for a field."""
    return "".join(f"{each.label}: " + each.text.replace("\n", "\n    ") + "\n" for each in fields)


def _fields(label: str, value: Any, depth: int) -> Iterator[Field]:
    if isinstance(value, str):
        yield Field(label, visible(value))
    elif not isinstance(value, dict | list) or not value or depth > DEEPEST:
        yield Field(label, visible(json.dumps(value, ensure_ascii=False)))
    elif isinstance(value, dict):
        for key, each in value.items():
            yield from _fields(f"{label} › {_label(key)}", each, depth + 1)
    else:
        for number, each in enumerate(value, 1):
            yield from _fields(f"{label} {number}" if value[1:] else label, each, depth + 1)


def _label(key: str) -> str:
    """`due_date` and `dueDate` both read "Due date"."""
    words = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda capital: f" {capital[0].lower()}", key)
    label = " ".join(visible(words).replace("_", " ").split()) or "(no name)"
    return label[0].upper() + label[1:]


def visible(text: str) -> str:
    """The text, with each character that would not show spelt out, as in ⟨U+202E⟩."""
    shown = "".join(each if _shows(each) else _spelt(each) for each in text)
    return _BLANK.sub(lambda blank: _spelt(blank[0]), shown)


def _shows(character: str) -> bool:
    return character.isprintable() or character in "\n\t" or unicodedata.category(character) == "Zs"


def _spelt(character: str) -> str:
    return f"⟨U+{ord(character):04X}⟩"
