"""HTML as a tree, with the end tags that browsers imply.

libxml2 would be faster, but it drops what lies deep or after </html>, and ends <s> at a <p>.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser

DEEPEST = 150
MOST_ELEMENTS = 300_000
_TOO_DEEP = (
    f"[It is nested over {DEEPEST} deep. All its text is read, but the deepest may have lost the "
    "list, table, strike or hiding that was around it]"
)
_UNFINISHED = "[cut: its last tag, comment or script never ends, and is not read]"
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = frozenset(
    (
        *("address", "article", "aside", "blockquote", "center", "details", "dialog", "div", "hr"),
        *("fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "legend"),
        *("main", "nav", "p", "pre", "search", "section", "summary", "title", *HEADINGS),
        *("dd", "dir", "dl", "dt", "li", "menu", "ol", "ul"),
        *("caption", "table", "tbody", "td", "tfoot", "th", "thead", "tr"),
    )
)
_EMPTY = (
    *("area", "base", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta"),
    *("param", "source", "track", "wbr"),
)
_CELLS, _SECTIONS = ("td", "th", "caption"), ("thead", "tbody", "tfoot")
_WALLS = ("table", *_CELLS, "template", "object")
# A start tag ends these open elements, looking no further out than those.
_ENDS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    **dict.fromkeys(("td", "th"), (_CELLS, ("table",))),
    **dict.fromkeys(_SECTIONS, ((*_CELLS, "tr", "colgroup", *_SECTIONS), ("table",))),
    **dict.fromkeys(("dd", "dt"), (("dd", "dt"), ("dl", *_WALLS))),
    "tr": ((*_CELLS, "tr", "colgroup"), ("table",)),
    "li": (("li",), ("ol", "ul", "menu", *_WALLS)),
    "option": (("option",), ("select", *_WALLS)),
    "a": (("a",), _WALLS),
}


@dataclass(slots=True)
class Node:
    tag: str
    attributes: dict[str, str]
    content: list["Node | str"] = field(default_factory=list)

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def nodes(self) -> Iterator["Node"]:
        return (each for each in self.content if isinstance(each, Node))

    def within(self, tag: str) -> Iterator["Node"]:
        for each in self.nodes():
            yield from [each] if each.tag == tag else each.within(tag)

    def text(self) -> str:
        return "".join(each if isinstance(each, str) else each.text() for each in self.content)


class Tree(HTMLParser):
    def __init__(self, pieces: Iterable[str]) -> None:
        super().__init__()
        self.root = Node("", {})
        self.style_sheets: list[Node] = []
        self.remarks: dict[str, None] = {}
        self._open, self._count = [self.root], 0
        for piece in pieces:
            self.feed(piece)
            if self._is_full:
                self.remarks[f"[cut: only its first {MOST_ELEMENTS:,} elements are read]"] = None
                return
        # `close` would try each < after an unfinished tag anew, in time that grows as a square.
        self.feed(" ")
        if self.rawdata.strip():
            self.remarks[_UNFINISHED] = None

    @property
    def _is_full(self) -> bool:
        return self._count >= MOST_ELEMENTS

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("html", "head", "body") or self._is_full:
            return
        if tag in BLOCKS:
            self._end(("p",), (*_WALLS, "button"))
        if tag in _ENDS:
            self._end(*_ENDS[tag], outermost=True)
        if len(self._open) > DEEPEST:
            self._hoist()
        node = Node(tag, {key: value or "" for key, value in reversed(attrs)})
        self._open[-1].content.append(node)
        self._count += 1
        if tag == "style":
            self.style_sheets.append(node)
        if tag not in _EMPTY:
            self._open.append(node)

    def handle_endtag(self, tag: str) -> None:
        if tag in ("table", "tr", *_SECTIONS, *_CELLS):
            self._end((tag,), ("table",))
        elif tag in ("b", "i", "u", "em", "strong", "font", "span"):
            self._end((tag,), (*_WALLS, *BLOCKS))  # Misplaced, it does not end a list or a line.
        elif not self._end(HEADINGS if tag in HEADINGS else (tag,), _WALLS) and tag in BLOCKS:
            self.handle_starttag("br", [])

    def handle_data(self, data: str) -> None:
        if not self._is_full:
            self._open[-1].content.append(data)

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """Word writes <![if …]>, and browsers take any such thing for a comment."""
        end = self.rawdata.find(">", i)
        return end + 1 if end >= 0 else -1

    def _hoist(self) -> None:
        """Move the innermost open elements to the top. They come last, so the order holds."""
        *outer, moved = self._open[: DEEPEST // 2]
        outer[-1].content.pop()
        self.root.content.append(moved)
        self._open = [self.root, *self._open[len(outer) :]]
        self.remarks[_TOO_DEEP] = None

    def _end(self, tags: tuple[str, ...], walls: tuple[str, ...], outermost: bool = False) -> bool:
        found = 0
        for depth in range(len(self._open) - 1, 0, -1):
            if (tag := self._open[depth].tag) in tags:
                found = depth
            if tag in walls or (found and not outermost):
                break
        if not found:
            return False
        ended, *inner = self._open[found:]
        del self._open[found:]
        # A strike that was left open goes on, as far as the end of its cell.
        if ended.tag not in (*_WALLS, "tr", *_SECTIONS):
            for tag in {each.tag for each in inner} & {"s", "strike"}:
                self.handle_starttag(tag, [])
        return True
