"""A web page's text, as a browser would set it out. Nothing is fetched, and no script is run."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from lucy.documents.reading.limits import MB, parsing
from lucy.documents.reading.parts import Part, Source
from lucy.documents.reading.plain import Text
from lucy.documents.reading.prose.grid import MOST_CELLS, Cell, pipe_rows
from lucy.documents.reading.prose.html_parts import Count, is_undisplayed, look, stand_in
from lucy.documents.reading.prose.html_styles import Styles, names_of
from lucy.documents.reading.prose.html_tree import BLOCKS, HEADINGS, Node, Tree
from lucy.documents.reading.prose.marks import BREAK, PLAIN, Marks, Run, heading, item, written
from lucy.documents.reading.prose.numerals import whole
from lucy.documents.reading.prose.symbols import first_family, shown

_UNSHOWN = ("script", "style", "template", "datalist", "xml", "rp", "colgroup")
_WHITE_SPACE = re.compile(r"[ \t\r\n\f]+")
_BOXES = ("button", "label", "option")
_SPACING = ("float", "margin-left", "margin-right", "padding-left", "padding-right")
# What an element is in a table, by its tag, its role or its display.
_TABLE_PARTS = {
    **dict.fromkeys(("table", "grid", "inline-table"), "table"),
    **dict.fromkeys(("tr", "row", "table-row"), "row"),
    **dict.fromkeys(("td", "th", "cell", "gridcell", "table-cell"), "cell"),
    **dict.fromkeys(("columnheader", "rowheader"), "cell"),
}


def read_html(source: Source) -> Iterator[Part]:
    text = Text.of(source.path, is_html=True)
    yield from text.remarks
    with parsing("HTML"), text.open() as file:
        yield from html_lines(iter(lambda: file.read(MB), ""))


def html_lines(pieces: Iterable[str]) -> list[str]:
    tree = Tree(pieces)
    flow = _Flow(Styles(tree.style_sheets))
    flow.content(tree.root, _Context())
    return [*tree.remarks, *flow.finished()]


@dataclass(frozen=True)
class _Context:
    """What an element passes on to those within it."""

    marks: Marks = PLAIN
    ancestors: tuple[frozenset[str], ...] = ()
    font: str = ""
    keeps_lines: bool = False
    is_spread: bool = False
    """Whether its children are boxes, side by side."""
    count: Count = field(default_factory=Count)
    level: int = -1
    rows: list[list[Cell]] | None = None
    """Of the table that it is in, until a cell begins."""


@dataclass
class _Flow:
    """The lines of a page or of a cell."""

    styles: Styles
    lines: list[str] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    lead: str = ""

    def finished(self) -> list[str]:
        if self.runs and (lines := written(self.runs, self.lead)):
            self.lines += lines
            self.lead = ""
        self.runs = []
        return self.lines

    def content(self, node: Node, context: _Context) -> None:
        for each in node.content:
            if isinstance(each, str):
                self._text(each, context)
            elif each.tag not in _UNSHOWN:
                self._element(each, context)

    def _text(self, text: str, context: _Context) -> None:
        if not context.keeps_lines:
            text = _WHITE_SPACE.sub(" ", text)
            if not self.runs or self.runs[-1].text[-1] in " \n":
                text = text.lstrip(" ")
        if text:
            self.runs.append(Run(shown(text, context.font), context.marks))

    def _element(self, node: Node, outer: _Context) -> None:
        style = self.styles.of(node, outer.ancestors)
        display = style.get("display", "")
        inner = _within(node, style, outer)
        part = next(filter(None, map(_TABLE_PARTS.get, (node.tag, node.get("role"), display))), "")
        if node.tag == "br":
            self.runs.append(BREAK)
        elif (words := stand_in(node)) is not None:
            self._text(f" {words} ", replace(inner, font=""))
        elif part == "table":
            self._table(node, inner)
        elif part and outer.rows is not None:
            self._in_table(node, part, inner, outer.rows, is_undisplayed(node, style))
        elif node.tag in BLOCKS or display in ("block", "flex", "grid", "list-item"):
            is_beside = outer.is_spread and not any(each.tag in BLOCKS for each in node.nodes())
            self._block(node, style, inner, is_beside and node.tag not in (*HEADINGS, "li"))
        else:
            is_box = outer.is_spread or display.startswith("inline-") or node.tag in _BOXES
            gap = " " * (is_box or part == "cell" or any(map(_is_some, map(style.get, _SPACING))))
            self._text(" (" if node.tag == "rt" else gap, outer)
            self.content(node, inner)
            self._text(")" if node.tag == "rt" else gap, outer)

    def _block(self, node: Node, style: dict[str, str], inner: _Context, is_beside: bool) -> None:
        if is_beside:
            self.content(node, inner)
            self.runs.append(Run("\t"))
            return
        self.finished()
        if node.tag in HEADINGS:
            self.lead += heading(int(node.tag[1]))
        elif node.tag == "title":
            self.lead = "[title] "
        elif node.tag == "li":
            label = "-" if is_undisplayed(node, style) else inner.count.label(node, style)
            self.lead = item(max(inner.level, 0), label)
        elif node.tag in ("ol", "ul", "menu"):
            inner = replace(inner, count=Count.of(node, style), level=inner.level + 1)
        start = len(self.lines)
        self.content(node, inner)
        self.finished()
        if node.tag in (*HEADINGS, "li", "title"):
            self.lead = ""
        if node.tag == "blockquote":
            self.lines[start:] = [f"> {line}" for line in self.lines[start:]]

    def _table(self, node: Node, inner: _Context) -> None:
        """What is in a table but in none of its cells, such as its caption, comes first."""
        rows: list[list[Cell]] = []
        self.finished()
        ordered = sorted(node.content, key=lambda x: isinstance(x, Node) and x.tag == "tfoot")
        self.content(replace(node, content=ordered), replace(inner, rows=rows))
        self.finished().extend(pipe_rows(rows))

    def _in_table(
        self, node: Node, part: str, inner: _Context, rows: list[list[Cell]], is_gone: bool
    ) -> None:
        if part == "row" or not rows:
            rows.append([])
        if part == "row":
            self.content(node, inner)
            # A cell that is not displayed takes up no column, so it goes after those that do.
            rows[-1].sort(key=lambda cell: not cell.across)
            return
        flow = _Flow(self.styles)
        flow.content(node, replace(inner, rows=None, level=-1))
        across = 0 if is_gone else max(whole(node.get("colspan"), 1), 1)
        down = whole(node.get("rowspan"), 1) or MOST_CELLS  # 0 is for all the rest.
        rows[-1].append(Cell(flow.finished(), across, down))


def _within(node: Node, style: dict[str, str], outer: _Context) -> _Context:
    is_kept = node.tag == "pre" or style.get("white-space", "").startswith(("pre", "break"))
    is_flex = style.get("display", "").endswith("flex") and "column" not in style.get(
        "flex-direction", ""
    )
    # What is kept from screen readers, such as a price's raised cents, leans on CSS for its sense.
    is_set_by_eye = node.tag == "span" and node.get("aria-hidden") == "true"
    return _Context(
        look(node, style, outer.marks),
        (*outer.ancestors, names_of(node)),
        first_family(style.get("font-family") or node.get("face") or outer.font),
        outer.keeps_lines or is_kept,
        is_flex or is_set_by_eye,
        outer.count,
        outer.level,
        outer.rows,
    )


def _is_some(spacing: str | None) -> bool:
    return bool(spacing and re.match(r"[0.]*[1-9]|left|right", spacing))
