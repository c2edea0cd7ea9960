"""What the sheets of an XLSX file share: styles and strings."""

import re
from collections.abc import Iterator
from functools import cache, partial

from lxml import etree

from lucy.documents.reading.limits import MB
from lucy.documents.reading.package import Element, Package, Relation
from lucy.documents.reading.tables.number_formats import BUILT_IN, NumberFormat
from lucy.documents.reading.tables.sheet import Run, marked
from lucy.documents.reading.tables.styles import PLAIN, Style

MOST_UNPACKED = 400 * MB
LARGEST_PART = 30 * MB
"""For what is not cells or strings, since that is parsed whole."""
_HEIGHTS: dict[str | None, int] = {"superscript": 1, "subscript": -1}
_ESCAPE = re.compile(r"_x((?![dD][89a-fA-F])[0-9a-fA-F]{4})_")


def targets(relations: dict[str, Relation], kind: str) -> list[str]:
    return [each.target for each in relations.values() if each.kind == kind]


def related(element: Element, relations: dict[str, Relation]) -> Relation:
    """What an element's `r:id` names, in whichever of the standard's two namespaces."""
    key = next((value for name, value in element.items() if name.endswith("}id")), "")
    return relations.get(key, Relation())


def is_on(value: str | None) -> bool:
    return value in ("1", "true")


def font_of(properties: Element) -> tuple[bool, int]:
    """Whether it is struck, and its height."""
    strike = properties.find("{*}strike")
    height = sum(_HEIGHTS.get(each.get("val"), 0) for each in properties.iterfind("{*}vertAlign"))
    return strike is not None and is_on(strike.get("val", "1")), height


def read_styles(root: Element, *, is_1904: bool) -> list[Style]:
    written = root.iterfind("{*}numFmts/{*}numFmt")
    codes = BUILT_IN | {
        int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in written
    }
    fonts = dict(enumerate(map(font_of, root.iterfind("{*}fonts//{*}font"))))
    format_of = cache(partial(NumberFormat, is_1904=is_1904))
    return [
        Style(
            format_of(codes.get(int(each.get("numFmtId", 0)), "")),
            *fonts.get(int(each.get("fontId", 0)), ()),
        )
        for each in root.iterfind("{*}cellXfs//{*}xf")
    ]


def unescaped(text: str) -> str:
    """Excel writes a character that XML forbids as in `_x000D_`."""
    if "_x" not in text:
        return text
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text).replace("\r\n", "\n")


def rich_text(string: Element, style: Style = PLAIN) -> str:
    """A string's runs. One with no font of its own has the cell's."""

    def runs() -> Iterator[Run]:
        for each in string.iterchildren("{*}t", "{*}r"):  # Not `rPh`, which is how it is said.
            text = unescaped(each.findtext("{*}t", "") if len(each) else each.text or "")
            font = each.find("{*}rPr")
            yield Run(text, style.is_struck) if font is None else Run(text, *font_of(font))

    return marked(runs())


class Strings:
    def __init__(self, package: Package, name: str) -> None:
        self.plain: list[str] = []
        self._struck: dict[int, str] = {}
        """Those with runs, as a struck cell shows them."""
        if name not in package:
            return
        struck = Style(PLAIN.format, is_struck=True)
        with package.open(name) as part:
            for _, string in etree.iterparse(part, tag="{*}si", resolve_entities=False):
                if len(string) == 1 and not len(only := string[0]):
                    self.plain.append(unescaped(only.text or "").strip())
                else:
                    self._struck[len(self.plain)] = rich_text(string, struck)
                    self.plain.append(rich_text(string))
                if not len(self.plain) % 200 and (parent := string.getparent()) is not None:
                    del parent[: parent.index(string)]

    def styled(self, at: int, style: Style) -> str:
        if style.is_struck and at in self._struck:
            return self._struck[at]
        return style.text(self.plain[at])
