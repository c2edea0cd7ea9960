"""RTF's characters: their code pages, their fonts and their marks."""

import codecs
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from lucy.documents.reading.prose.marks import PLAIN, Marks
from lucy.documents.reading.prose.rtf_groups import Group, Word
from lucy.documents.reading.prose.symbols import is_symbol_font, shown

_CHARACTERS = {
    **dict.fromkeys(("line", "page", "column"), "\n"),
    **dict.fromkeys(("emspace", "enspace", "qmspace"), " "),
    **dict(zip(("lquote", "rquote", "ldblquote", "rdblquote"), "‘’“”", strict=True)),
    **dict(zip(("tab", "~", "_", "emdash", "endash", "bullet"), "\t\xa0-—–•", strict=True)),
}
_CODE_PAGES = {
    77: 10000,
    128: 932,
    129: 949,
    130: 1361,
    134: 936,
    136: 950,
    161: 1253,
    162: 1254,
    163: 1258,
    177: 1255,
    178: 1256,
    186: 1257,
    204: 1251,
    222: 874,
    238: 1250,
    254: 437,
}
_DOCUMENT_PAGES = {"mac": 10000, "pc": 437, "pca": 850}
_SETS = {"f": "font", "uc": "stand_ins", "ilvl": "level"}
_DEEPEST_TABLE = 20
_LEAST_SHIFT = 4  # Half-points. Less only lines text up.


class Look(NamedTuple):
    """What a group passes on to the groups within it."""

    marks: Marks = PLAIN
    font: int | None = None
    stand_ins: int = 1
    """How many characters follow each \\u, for programs that do not know it."""
    depth: int = 0
    """How many tables the paragraph is in."""
    outline: int = 0
    level: int = 0
    """In its list."""


class Alphabet:
    """A document's fonts, styles and authors, which its text refers to by number."""

    def __init__(self, document: Group) -> None:
        words = {each.name: each.number for each in document if isinstance(each, Word)}
        named = next((page for word, page in _DOCUMENT_PAGES.items() if word in words), 1252)
        self._usual_page, self._usual_font = words.get("ansicpg") or named, words.get("deff")
        self._pages: dict[int | None, int] = {}
        self._names: dict[int | None, str] = {}
        self._outlines: dict[int | None, int] = {}
        self._authors: dict[int, str] = {}
        self._read_fonts(document.find("fonttbl"))
        self._outlines = dict(self._headings(document.find("stylesheet")))
        self._authors = dict(enumerate(map(self.plain, document.find("revtbl").groups())))

    def _read_fonts(self, table: Group) -> None:
        font = None
        for each in (x for one in table for x in (one if isinstance(one, Group) else [one])):
            match each:
                case Word("f", number):
                    font = number
                case Word("fcharset", int(number)) if number in _CODE_PAGES:
                    self._pages[font] = _CODE_PAGES[number]
                case Word("cpg", int(number)):
                    self._pages[font] = number
                case bytes():
                    self._names.setdefault(font, each.decode("latin-1").strip(" ;"))

    def _headings(self, styles: Group) -> Iterator[tuple[int | None, int]]:
        for style in styles.groups():
            found = re.match(r"heading (\d);", self.plain(style).strip().lower())
            if found and style.kind == "s":
                yield next(x.number for x in style if isinstance(x, Word)), int(found[1])

    def read(self, group: Group, look: Look) -> Iterator[tuple[Group | Word | str, Look]]:
        """A group's own items, with its text decoded and the look that each has."""
        waiting, to_skip, half = bytearray(), 0, ""
        for each in group:
            if isinstance(each, bytes):
                waiting += each[to_skip:]
                to_skip = max(to_skip - len(each), 0)
                continue
            if waiting:
                yield self._decoded(bytes(waiting), look), look
                waiting.clear()
            to_skip = 0
            if isinstance(each, Group):
                yield each, look
            elif each.name == "u":
                text, half = _joined(half, (each.number or 0) % 0x10000)
                yield shown(text, self._font(look), only_private=True), look
                to_skip = look.stand_ins
            else:
                look = self._after(each, look)
                yield _CHARACTERS.get(each.name, each), look
        if waiting:
            yield self._decoded(bytes(waiting), look), look

    def plain(self, group: Group, look: Look | None = None) -> str:
        """A group's text without its marks, as for a name or an instruction."""
        pieces = (
            self.plain(each, now) if isinstance(each, Group) and not each.is_optional else each
            for each, now in self.read(group, look or Look())
        )
        return "".join(each for each in pieces if isinstance(each, str))

    def _font(self, look: Look) -> str:
        return self._names.get(self._usual_font if look.font is None else look.font, "")

    def _decoded(self, content: bytes, look: Look) -> str:
        if is_symbol_font(font := self._font(look)):
            return shown(content.decode("latin-1"), font)
        page = self._pages.get(self._usual_font if look.font is None else look.font)
        return content.decode(_codec(page or self._usual_page), errors="replace")

    def _after(self, word: Word, look: Look) -> Look:
        number = max(word.number or 0, 0)
        changes: dict[str, Any]
        match word.name:
            case "plain":
                changes = {"marks": Marks(link=look.marks.link), "font": None}
            case "pard":
                changes = {"depth": 0, "outline": 0, "level": 0}
            case "s":
                changes = {"outline": self._outlines.get(number, 0)}
            case "intbl":
                changes = {"depth": max(look.depth, 1)}
            case "itap":
                changes = {"depth": min(number, _DEEPEST_TABLE)}
            case "outlinelevel":
                changes = {"outline": (number + 1) % 10}
            case "f" | "uc" | "ilvl":
                changes = {_SETS[word.name]: number}
            case _:
                marks = self._marked(word, look.marks)
                return look if marks is look.marks else look._replace(marks=marks)
        return look._replace(**changes)

    def _marked(self, word: Word, marks: Marks) -> Marks:
        is_on = word.number != 0
        match word.name:
            case "strike" | "striked":
                return marks._replace(struck=is_on)
            case "v":
                return marks._replace(hidden=is_on)
            case "deleted" | "mvf":
                return marks._replace(deleted=(marks.deleted or "") if is_on else None)
            case "revised" | "mvt":
                return marks._replace(inserted=(marks.inserted or "") if is_on else None)
            case "revauthdel" if marks.deleted is not None:
                return marks._replace(deleted=self._author(word))
            case "revauth" if marks.inserted is not None:
                return marks._replace(inserted=self._author(word))
            case "super" | "sub" | "nosupersub":
                return marks._replace(height={"super": 1, "sub": -1}.get(word.name, 0) * is_on)
            case "up" | "dn" if word.number is None or not 0 < word.number < _LEAST_SHIFT:
                return marks._replace(height=(1 if word.name == "up" else -1) * is_on)
        return marks

    def _author(self, word: Word) -> str:
        return self._authors.get(word.number or 0, "").strip(" ;")


def _joined(half: str, code: int) -> tuple[str, str]:
    """A character past the first 65,536 comes in two halves, and the first is handed back."""
    if 0xD800 <= code < 0xDC00:
        return "", chr(code)
    return (half + chr(code)).encode("utf-16", "surrogatepass").decode("utf-16", "replace"), ""


@cache
def _codec(page: int) -> str:
    try:
        return codecs.lookup({10000: "mac_roman", 65001: "utf-8"}.get(page, f"cp{page}")).name
    except LookupError:
        return "cp1252"
