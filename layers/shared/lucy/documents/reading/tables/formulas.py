"""The text of XLSX formulas. A shared one is written once, and moves with each cell that has it."""

import html
import re

from lucy.documents.reading.tables.sheet import Place, column_at, letters

_GROUP = re.compile(r"""\bsi=["'](\d+)""")
_REFERENCE = re.compile(
    r""""[^"]*"|'[^']*'|\[[^\]]*\]"""  # Texts and names, which stay as they are.
    r"|(?<![\w.$])(\$?[A-Z]{1,3}\$?\d{1,7}|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}|\$?\d{1,7}:\$?\d{1,7})(?![\w(!])"
)
_LONGEST = 8_192
"""As in Excel."""


class Formulas:
    def __init__(self) -> None:
        self._shared: dict[str, tuple[str, Place]] = {}

    def note(self, element: str, place: Place) -> None:
        if "ref=" in element and (group := _GROUP.search(element.partition(">")[0])):
            self._shared[group[1]] = _text(element), place

    def at(self, element: str, place: Place) -> str:
        if (text := _text(element)) or not (group := _GROUP.search(element)):
            return text
        text, (row, column) = self._shared.get(group[1], ("", place))
        return moved(text, place[0] - row, place[1] - column)


def _text(element: str) -> str:
    text = element.partition(">")[2].partition("<")[0][:_LONGEST]
    return html.unescape(text).strip().removeprefix("=").replace("_xlfn.", "").replace("_xlws.", "")


def moved(formula: str, down: int, right: int) -> str:
    def part(match: re.Match[str]) -> str:
        if (name := match[0]).startswith("$"):
            return name
        return str(int(name) + down) if name.isdigit() else letters(column_at(name) + right)

    def reference(match: re.Match[str]) -> str:
        return re.sub(r"\$?(?:[A-Z]+|\d+)", part, match[1]) if match[1] else match[0]

    return _REFERENCE.sub(reference, formula)
