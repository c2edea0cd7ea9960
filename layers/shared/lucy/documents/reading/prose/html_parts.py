"""What single elements of a page say: its marks, its lists' numbers, its forms and its media."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from lucy.documents.reading.package import Element
from lucy.documents.reading.parts import not_shown
from lucy.documents.reading.prose.equations import linear
from lucy.documents.reading.prose.html_tree import Node
from lucy.documents.reading.prose.marks import Marks, box, remark
from lucy.documents.reading.prose.numerals import numeral, whole

_NUMERALS = {
    "decimal": "1",
    "decimal-leading-zero": "01",
    "lower-roman": "i",
    "upper-roman": "I",
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
    "lower-greek": "α",
    "none": "",
    "disc": "-",
    "circle": "-",
    "square": "-",
}
_HEIGHTS = {"sup": 1, "super": 1, "sub": -1}
_MEDIA = {
    "video": "film",
    "audio": "sound",
    "canvas": "drawing",
    "svg": "drawing",
    **dict.fromkeys(("iframe", "frame", "embed", "object"), "embedded content"),
}


def is_undisplayed(node: Node, style: dict[str, str]) -> bool:
    return style.get("display", "none" if "hidden" in node.attributes else "") == "none"


def look(node: Node, style: dict[str, str], marks: Marks) -> Marks:
    if is_undisplayed(node, style) or style.get("visibility") in ("hidden", "collapse"):
        marks = marks._replace(hidden=True)
    if node.tag in ("del", "s", "strike") or "line-through" in style.get("text-decoration", ""):
        marks = marks._replace(struck=True)
    if node.tag == "ins":
        marks = marks._replace(inserted="")
    if node.tag == "a":
        marks = marks._replace(link="".join(node.get("href").split("\n")).strip())
    if height := _HEIGHTS.get(node.tag) or _HEIGHTS.get(style.get("vertical-align", "")):
        marks = marks._replace(height=height)
    return marks


@dataclass
class Count:
    style: str = "-"
    next: int = 1
    step: int = 1

    @classmethod
    def of(cls, node: Node, style: dict[str, str]) -> "Count":
        is_reversed = "reversed" in node.attributes
        usual = sum(each.tag == "li" for each in node.nodes()) if is_reversed else 1
        kind = _numerals(node, style, "1" if node.tag == "ol" else "-")
        # An ordered list without markers has them drawn by CSS, as in Google Docs' pages.
        kind = kind or ("1" if node.tag == "ol" and node.get("start") else "")
        return cls(kind, whole(node.get("start"), usual), -1 if is_reversed else 1)

    def label(self, node: Node, style: dict[str, str]) -> str:
        count = whole(node.get("value"), self.next)
        self.next = count + self.step
        kind = _numerals(node, style, self.style)
        return "-" if kind in ("-", "") else f"{numeral(count, kind)}."


def _numerals(node: Node, style: dict[str, str], usual: str) -> str:
    named = (_NUMERALS[x] for x in style.get("list-style-type", "").split() if x in _NUMERALS)
    return next(named, node.get("type") if node.get("type") in (*"1aAiI",) else usual)


def stand_in(node: Node) -> str | None:
    """The words for an element that is not read as text."""
    match node.tag:
        case "img" if {node.get("width"), node.get("height")} & {"0", "1"}:
            return ""  # A spacer, or a tracker.
        case "img":
            return remark(not_shown("picture", node.get("alt") or node.get("title"))).text
        case "input":
            return _input(node)
        case "select":
            return _field(", ".join(_selected(node)))
        case "textarea":
            return _field(node.text())
        case "progress" | "meter" if node.get("value"):
            return _field(f"{node.get('value')} of {node.get('max') or 1}")
        case "math":
            return linear(_element(node))
        case tag if tag in _MEDIA:
            words = (each.text() for kind in ("title", "text") for each in node.within(kind))
            about = "; ".join(words) or node.get("title") or node.get("aria-label")
            address = "" if node.get("src").startswith("data:") else node.get("src")
            return remark(not_shown(_MEDIA[tag], about or address)).text
    return None


def _input(node: Node) -> str:
    match node.get("type").lower():
        case "checkbox" | "radio":
            return box("checked" in node.attributes)
        case "hidden":
            return "[a hidden field, not shown]"
        case "password":
            return "[a password, not shown]"
        case "submit" | "button" | "reset" | "image":
            return remark(f"button: {node.get('value') or node.get('alt')}").text
    return _field(node.get("value"))


def _field(value: str) -> str:
    return remark(f"field: {value}" if value.strip() else "empty field").text


def _selected(node: Node) -> Iterator[str]:
    options = list(node.within("option"))
    usual = [] if "multiple" in node.attributes else options[:1]
    for option in [each for each in options if "selected" in each.attributes] or usual:
        yield option.get("label") or option.text()


def _element(node: Node) -> Element:
    element = etree.Element(re.sub(r"[^a-z]", "", node.tag))
    words = "".join(each for each in node.content if isinstance(each, str))
    element.text = "".join(filter(str.isprintable, words)).strip()
    element.extend(map(_element, node.nodes()))
    return element
