"""OpenDocument's styles, with each number style as the format code that says the same."""

from functools import cache

from lxml import etree

from lucy.documents.reading.tables.number_formats import NumberFormat
from lucy.documents.reading.tables.styles import Style

Element = etree._Element
OFFICE, TABLE, TEXT, STYLE, NUMBER = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "text", "style", "datastyle")
)
_NUMBER_STYLES = ("number", "currency", "percentage", "boolean", "text")
_MOST_PARENTS = 20
_MOST_PLACES = 30
_ANY_CURRENCY = "¤"
"""A style may leave its symbol to the settings of whoever saved the file."""


class Styles:
    def __init__(self) -> None:
        self._styles: dict[str | None, dict[str, str]] = {}
        """Each one's attributes, with those of its properties."""
        self._codes: dict[str | None, str] = {}
        self._maps: dict[str | None, list[tuple[str, str]]] = {}
        self.page_headers: dict[str | None, list[str]] = {}
        self.cell = cache(self._cell)

    def add(self, holder: Element) -> None:
        for each in holder.iterchildren(f"{STYLE}style"):
            stated = [pair for part in each.iter(f"{STYLE}*") for pair in part.items()]
            self._styles[each.get(f"{STYLE}name")] = dict(reversed(stated))
        for each in holder.iterchildren(f"{STYLE}master-page"):
            shown = [part for part in each if part.get(f"{STYLE}display") != "false"]
            self.page_headers[each.get(f"{STYLE}name")] = list(map(_page_header, shown))
        for each in holder.iterchildren(*(f"{NUMBER}{kind}-style" for kind in _NUMBER_STYLES)):
            name = each.get(f"{STYLE}name")
            self._codes[name] = "".join(map(_code, each.iterchildren(f"{NUMBER}*")))
            if each.tag == f"{NUMBER}percentage-style":
                self._codes[name] = self._codes[name].replace("%", '"%"')
            self._maps[name] = [
                (rule.get(f"{STYLE}condition", ""), rule.get(f"{STYLE}apply-style-name", ""))
                for rule in each.iterchildren(f"{STYLE}map")
            ]

    def stated(self, name: str | None, attribute: str) -> str | None:
        for _ in range(_MOST_PARENTS):
            if (style := self._styles.get(name)) is None or attribute in style:
                return style[attribute] if style else None
            name = style.get(f"{STYLE}parent-style-name", "")
        return None

    def font(self, name: str | None, is_struck: bool, height: int) -> tuple[bool, int]:
        """Whether it is struck, and its height, given those of the text around it."""
        lines = (
            self.stated(name, f"{STYLE}text-line-through-{each}") for each in ("style", "type")
        )
        line = next(filter(None, lines), None)
        position = self.stated(name, f"{STYLE}text-position")
        if position is not None:
            height = position.startswith(("super", *"123456789")) - position.startswith(
                ("sub", "-")
            )
        return is_struck if line is None else line != "none", height

    def _cell(self, name: str | None, kind: str, currency: str) -> Style:
        code = self._whole_code(self.stated(name, f"{STYLE}data-style-name"))
        if kind == "percentage" and "%" not in code:
            code = "0%"
        elif currency and not code:
            code = f'General" {currency}"'
        return Style(
            NumberFormat(code.replace(_ANY_CURRENCY, currency)), *self.font(name, False, 0)
        )

    def _whole_code(self, name: str | None) -> str:
        sections = []
        for condition, other in self._maps.get(name, ()):
            test = condition.removeprefix("value()").replace("!=", "<>")
            sections.append(f"[{test}]{self._codes.get(other, '')}")
        return ";".join([*sections, self._codes.get(name, "")])


def _page_header(part: Element) -> str:
    """In Excel's codes: `&P` for the page, and nothing for the other fields."""
    codes = {f"{TEXT}page-number": "&P", f"{TEXT}page-count": "&N", f"{TEXT}s": " "}
    for each in part.iter(f"{TEXT}*"):
        if each.tag not in (f"{TEXT}p", f"{TEXT}span"):
            each.text = codes.get(str(each.tag), "")
        elif each.text:
            each.text = each.text.replace("&", "&&")
    return " ".join("".join(line.itertext()) for line in part.iter(f"{TEXT}p"))


def _code(part: Element) -> str:
    def count(attribute: str) -> int:
        return min(int(part.get(NUMBER + attribute, 0)), _MOST_PLACES)

    kind = str(part.tag).removeprefix(NUMBER)
    if kind == "currency-symbol" and not part.text:
        return f'"{_ANY_CURRENCY}"'
    if kind == "boolean":
        return '"TRUE";"TRUE";"FALSE"'
    if kind in ("text", "currency-symbol"):
        return '"{}"'.format((part.text or "").replace('"', "″"))
    if kind != "number":
        return "General" if kind in ("scientific-number", "fraction", "text-content") else ""
    digits = list(("0" * count("min-integer-digits")).rjust(_MOST_PLACES, "#"))
    if embedded := part.findall(f"{NUMBER}embedded-text"):
        for each in embedded:
            digits[-1 - int(each.get(f"{NUMBER}position", 0)) % _MOST_PLACES] += f'"{each.text}"'
        return "".join(digits)
    whole = "#,##0" if part.get(f"{NUMBER}grouping") == "true" else "".join(digits).lstrip("#")
    thousands = part.get(f"{NUMBER}display-factor", "").partition(".")[0].count("0") // 3
    decimals = f".{'0' * count('decimal-places')}".removesuffix(".")
    return (whole or "0") + decimals + "," * thousands
