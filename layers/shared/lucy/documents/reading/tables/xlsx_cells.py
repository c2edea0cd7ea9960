"""The cells of an XLSX sheet.

A million cells take an XML parser several seconds. So one pattern takes the rows and cells apart,
and only what it finds in no plain form, such as a cell with runs of text, goes to the parser.
"""

import html
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import IO

from lxml import etree

from lucy.documents.reading.limits import MB
from lucy.documents.reading.package import PARSER, Element, part_is_over
from lucy.documents.reading.tables.formulas import Formulas, link_in
from lucy.documents.reading.tables.sheet import Sheet, column_at, not_calculated
from lucy.documents.reading.tables.styles import PLAIN, Style
from lucy.documents.reading.tables.xlsx_shared import (
    LARGEST_PART,
    Strings,
    is_on,
    rich_text,
    unescaped,
)

_ROW_OR_CELL = re.compile(
    r'<(?:(row)(?: r="(\d+)")?|c(?: r="([A-Z]{1,3})\d+")?)((?:\s[^<>]*+)?)'
    r"(?:(?<=/)>|/>|>(?(1)|"
    r"(<f[^<>]*+(?<=/)>|<f[^<>]*+>[^<]*+</f>)?"
    r"(?:<v>([^<]++)</v>|<is><t[^<>]*+>([^<]*+)</t></is>|((?:[^<]++|<(?!/?c[\s>]))*+))</c>))"
)
_OPENING = re.compile(r"<(\w+:|)sheetData\b[^<>]*?(/?)>")
_ATTRIBUTE = re.compile(r"""([\w:]{1,40})\s*=\s*["']([^"']*)""")
_PIECE = MB // 8
_EMPTY_VALUES = ("<v></v>", "<v/>", "<v />")
_ADDRESS = re.compile(r"[A-Z]{1,3}")
# Its first bytes tell which of XML's two encodings a part has.
_UTF_16 = (b"\xff\xfe", b"\xfe\xff")


@dataclass(frozen=True)
class Book:
    styles: list[Style]
    strings: Strings
    asks_for_calculation: bool
    """A library that writes formulas saves 0 for each, and asks Excel to work them out."""


@lru_cache(maxsize=1_024)
def _attributes(written: str) -> dict[str, str]:
    return dict(_ATTRIBUTE.findall(written))


class Cells:
    def __init__(self, book: Book, sheet: Sheet) -> None:
        self.book, self.sheet, self.formulas = book, sheet, Formulas()
        self._around: list[str] = []
        self._quick: dict[str, Callable[[str], str]] = {}
        """By a cell's attributes, what gives its value when it is not going to be displayed."""
        self._number = 0

    def read(self, part: IO[bytes]) -> Element:
        """Fills the sheet's grid. Returns the rest of its XML."""
        encoding = "utf-16" if part.read(2) in _UTF_16 else "utf-8-sig"
        part.seek(0)
        for rows in self._pieces(io.TextIOWrapper(part, encoding)):
            found = _ROW_OR_CELL.findall(rows)
            if len(found) < rows.count("<row") + (rows.count("<c ") or rows.count("<c>")):
                raise ValueError("a cell is not well formed")
            self._take(found)
        return etree.fromstring(re.sub(r"^\s*<\?xml[^>]*>", "", "".join(self._around)), PARSER)

    def _pieces(self, file: IO[str]) -> Iterator[str]:
        """Whole rows, with no prefix on their tags."""
        text = ""
        while not (opening := _OPENING.search(text)) and (more := file.read(_PIECE)):
            text = _bounded(text + more)
        if opening and not opening[2]:
            self._around.append(text[: opening.end()])
            text, prefix = text[opening.end() :], opening[1]
            while (end := text.find(f"</{prefix}sheetData")) < 0:
                end = max(text.rfind(f"<{prefix}row"), 0)
                yield _bare(text[:end], prefix)
                if not (more := file.read(_PIECE)):
                    raise ValueError("its cells break off")
                text = _bounded(text[end:] + more)
            yield _bare(text[:end], prefix)
            text = text[end:]
        self._around.append(_bounded(text + file.read(LARGEST_PART)))

    def _take(self, found: list[tuple[str, ...]]) -> None:
        """This loop runs once a cell, so it does as little as it can for a plain one."""
        cells: dict[int, str] = {}
        at, quick = -1, {} if self.sheet.is_displaying else self._quick
        for is_row, number, name, attributes, formula, stored, text, other in found:
            if is_row:
                self._next_row(cells, number, attributes)
                cells, at = {}, -1
                continue
            at = column_at(name) if name else _column(attributes, at + 1)
            stored = stored or text
            if stored and attributes in quick and not (formula and _is_due(formula, stored)):
                value = quick[attributes](stored)
            elif stored or formula or other:
                value = self._value(at, attributes, formula, stored, other)
            else:
                continue
            if value:
                cells[at] = value
        if cells:
            self.sheet.grid.add(self._number, cells)

    def _next_row(self, cells: dict[int, str], number: str, attributes: str) -> None:
        if cells:
            self.sheet.grid.add(self._number, cells)
        stated = _attributes(attributes)
        self._number = max(int(number or stated.get("r", "0")), self._number + 1)
        if is_on(stated.get("hidden")) or stated.get("ht") == "0":
            self.sheet.hide_rows(self._number)

    def _value(self, at: int, attributes: str, formula: str, stored: str, other: str) -> str:
        (kind, style), place = self._kind(attributes), (self._number, at)
        has_value = bool(stored or other)
        if other and other not in _EMPTY_VALUES:
            cell = etree.fromstring(f"<c>{other}</c>", _LENIENT)
            if (string := cell.find("is")) is not None:
                return rich_text(string, style)
            stored = cell.findtext("v", "")
            for written in cell.iterfind("f"):
                formula = etree.tostring(written, encoding="unicode", with_tail=False)
        else:
            stored = html.unescape(stored)
        if formula:
            self.formulas.note(formula, place)
            if link := link_in(formula):
                self.sheet.links[place] = link
        # A formula may well give an empty text.
        is_empty_text = kind == "str" and has_value and not self.book.asks_for_calculation
        # No spreadsheet program spells zero with a point.
        is_zero = stored == "0.0" or (stored == "0" and self.book.asks_for_calculation)
        stands_in = is_zero or not (stored or is_empty_text)
        if stands_in and (text := self.formulas.at(formula, place)):
            return style.text(not_calculated(text))
        return self._stored(at, attributes, stored.strip()) if stored.strip() else ""

    def _stored(self, at: int, attributes: str, stored: str) -> str:
        kind, style = self._kind(attributes)
        match kind:
            case "n":
                return style.number(stored, self.sheet, (self._number, at))
            case "s":
                return self.book.strings.styled(int(stored), style)
            case "b":
                return style.text("TRUE" if is_on(stored) else "FALSE")
            case "d":
                return style.text(re.sub(r"T00:00:00(\.0+)?Z?$", "", stored).replace("T", " "))
            case "e" if "vm" in _attributes(attributes) and stored == "#VALUE!":
                return "[a picture, a linked value or an error such as #SPILL!, not shown]"
        return style.text(unescaped(stored))

    def _kind(self, attributes: str) -> tuple[str, Style]:
        stated, styles = _attributes(attributes), self.book.styles
        kind, at = stated.get("t", "n"), int(stated.get("s", 0))
        style = styles[at] if at < len(styles) else PLAIN
        if attributes not in self._quick and not style.is_struck and "r" not in stated:
            strings = self.book.strings.plain
            ways = {"n": style.format.value, "s": lambda at: strings[int(at)], "inlineStr": _text}
            self._quick |= {attributes: ways[kind]} if kind in ways else {}
        return kind, style


def _is_due(formula: str, stored: str) -> bool:
    """Whether a formula needs a look: its value may be a stand-in, or other cells may share it."""
    return stored in ("0", "0.0") or "ref=" in formula


def _text(written: str) -> str:
    is_escaped = "&" in written or "_x" in written
    return (unescaped(html.unescape(written)) if is_escaped else written).strip()


# A cell that is parsed alone lacks the namespaces that its sheet declares.
_LENIENT = etree.XMLParser(resolve_entities=False, no_network=True, recover=True)


def _column(attributes: str, following: int) -> int:
    name = attributes and _ADDRESS.match(_attributes(attributes).get("r", ""))
    return column_at(name[0]) if name else following


def _bare(rows: str, prefix: str) -> str:
    return rows.replace(f"<{prefix}", "<").replace(f"</{prefix}", "</") if prefix else rows


def _bounded(text: str) -> str:
    if len(text) > LARGEST_PART:
        raise part_is_over(LARGEST_PART)
    return text
