"""Markdown, laid out on pages. Nothing that the text names is fetched or opened."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from markdown_it.tree import SyntaxTreeNode as Node

from lucy.documents.writing import direction, fonts, markup
from lucy.documents.writing.made import DoesNotFit, Made, remark
from lucy.documents.writing.markup import spans, text_of
from lucy.documents.writing.pages import HEIGHT, WIDTH, Pages
from lucy.documents.writing.proofreading import says_the_same
from lucy.documents.writing.typesetting import Line, Span, line, widest_word, wrap

MARGIN, BOTTOM, TEXT, LEADING, PAD = 60, HEIGHT - 68, 10.5, 1.45, 5
MOST_COLUMNS, MOST_PAGES = 12, 100
NAVY, MUTED, RULE, SHADE = "0.12 0.23 0.37", "0.42 0.46 0.5", "0.8 0.83 0.86", "0.94 0.95 0.97"
_HEADINGS = {"h1": 17, "h2": 14, "h3": 12}
_FIGURE = re.compile(r"[-−+(]?[$€£¥]?[-−]?\d[\d,. ]*[%kKMB€)]?|[-–—]?")


def as_pdf(title: str, markdown: str) -> Made:
    """Lay out each block that passes the check, and print any other as it was typed."""
    report, shown, as_typed, images = _Report(title), [title], [], []
    for index, (block, source) in enumerate(_blocks_and_sources(markdown)):
        text = markup.shown(block)
        if not says_the_same(source, text):
            report.as_typed(source)
            shown.append(source)
            as_typed.append(f"“{source.splitlines()[0]}”")
        elif (index, block.type, text) != (0, "heading", title):
            report.blocks([block], MARGIN, WIDTH - MARGIN)
            shown.append(text)
        images += [str(node.attrs["src"]) for node in block.walk() if node.type == "image"]
    remarks = [
        *remark("Printed as typed, since layout would lose part of these blocks", as_typed),
        *remark("Images were left out", images),
        *remark("Too wide for their column, so split over lines", report.split_figures),
        *fonts.gaps("".join(shown)),
    ]
    return Made(report.finish(), remarks)


def _blocks_and_sources(markdown: str) -> Iterator[tuple[Node, str]]:
    """Each block, with the lines up to the next one. So every line is checked against a block."""
    blocks, lines = markup.parse(markdown), markdown.split("\n")
    starts = [0, *(block.map[0] for block in blocks[1:] if block.map), len(lines)]
    for block, (start, end) in zip(blocks, pairwise(starts), strict=False):
        yield block, "\n".join(lines[start:end]).strip("\n")


class _Report:
    def __init__(self, title: str) -> None:
        self.title, self.pages, self.page, self.y = title, Pages(), 0, float(MARGIN)
        self.split_figures: list[str] = []
        self._quotes: list[float] = []
        self.paragraph([Span(title, fonts.BOLD)], 22, MARGIN, WIDTH - MARGIN, NAVY)
        self.pages.box(self.page, MARGIN, self.y + 4, WIDTH - 2 * MARGIN, 1.2, NAVY)
        self.y += 18

    def finish(self) -> bytes:
        [footer] = wrap([Span(self.title)], 8, 400, 1)
        for page in range(self.page + 1):
            number = line(f"{page + 1} / {self.page + 1}", 8)
            self.pages.write(page, footer, MARGIN, HEIGHT - 38, MUTED)
            self.pages.write(page, number, WIDTH - MARGIN - number.width, HEIGHT - 38, MUTED)
        return self.pages.pdf(self.title)

    def as_typed(self, source: str) -> None:
        self._code(source, MARGIN, WIDTH - MARGIN)
        self.y += 7

    def _make_room(self, height: float) -> bool:
        """Start a new page unless `height` fits on this one. Return whether it did so."""
        if self.y + height <= BOTTOM:
            return False
        self.page, self.y = self.page + 1, MARGIN
        if self.page == MOST_PAGES:
            raise DoesNotFit(f"A PDF can have at most {MOST_PAGES} pages.")
        return True

    def _write(self, text: Line, x: float, *colour: str) -> None:
        self.pages.write(self.page, text, x, self.y + 1.05 * text.size, *colour)

    def paragraph(
        self, parts: list[Span], size: float, left: float, right: float, *colour: str
    ) -> None:
        is_leftwards = direction.runs_leftwards(text_of(parts))
        for text in wrap(parts, size, right - left):
            self._make_room(size * LEADING)
            for x in self._quotes:
                self.pages.box(self.page, x, self.y, 2, size * LEADING, RULE)
            self._write(text, right - text.width if is_leftwards else left, *colour)
            self.y += size * LEADING

    def blocks(self, nodes: Sequence[Node], left: float, right: float) -> None:
        if right - left < 200:
            raise DoesNotFit(markup.TOO_DEEP)
        for node in nodes:
            match node.type:
                case "heading":
                    self.y += 8
                    self._make_room(80)  # Keeps a heading on the page of its first lines.
                    size = _HEADINGS.get(node.tag, TEXT)
                    self.paragraph(spans(node, fonts.BOLD), size, left, right, NAVY)
                case "bullet_list" | "ordered_list":
                    self._list(node, left, right)
                case "blockquote":
                    self._quotes.append(left)
                    self.blocks(node.children, left + 12, right)
                    self._quotes.pop()
                case "fence" | "code_block":
                    if node.info.strip():  # Mostly a language, but it can be the first line.
                        self._make_room(40)
                        self.paragraph([Span(node.info.strip(), fonts.MONO)], 8, left, right, MUTED)
                    self._code(node.content.rstrip("\n"), left, right)
                case "table":
                    rows = [row for part in node.children for row in part.children]
                    self._table(rows, left, right)
                case "hr":
                    self.pages.box(self.page, left, self.y + 3, right - left, 0.6, RULE)
                    self.y += 6
                case _:
                    self.paragraph(spans(node), TEXT, left, right)
            self.y += 2 if node.parent and node.parent.type == "list_item" else 7

    def _list(self, node: Node, left: float, right: float) -> None:
        marks = [line(mark, TEXT) for mark in markup.item_marks(node)]
        indent = max(12 + max(mark.width for mark in marks), 18)
        for mark, item in zip(marks, node.children, strict=True):
            self._make_room(TEXT * LEADING)
            if direction.runs_leftwards(text_of(spans(item))):
                self._write(mark, right - indent + 6)
                self.blocks(item.children, left, right - indent)
            else:
                self._write(mark, left + indent - 6 - mark.width)
                self.blocks(item.children, left + indent, right)
            if not item.children:
                self.y += TEXT * LEADING

    def _code(self, code: str, left: float, right: float) -> None:
        for text in wrap([Span(code, fonts.MONO)], 9, right - left - 2 * PAD):
            self._make_room(14)
            self.pages.box(self.page, left, self.y - 0.5, right - left, 14, SHADE)
            self._write(text, left + PAD)
            self.y += 13

    def _table(self, rows: list[Node], left: float, right: float) -> None:
        heads = rows[0].children
        if len(heads) > MOST_COLUMNS:
            raise DoesNotFit(f"A table can have at most {MOST_COLUMNS} columns. Use a spreadsheet.")
        size = 9.5 if len(heads) <= 6 else 7.5
        cells = [[spans(head, fonts.BOLD) for head in heads]]
        cells += [[spans(cell) for cell in row.children] for row in rows[1:]]
        columns = list(zip(*cells, strict=True))
        widths = _widths(columns, size, right - left)
        aligns = [_align(head, column[1:]) for head, column in zip(heads, columns, strict=True)]
        head, *body = (
            [wrap(cell, size, width - 2 * PAD) for cell, width in zip(row, widths, strict=True)]
            for row in cells
        )
        self.split_figures += [
            text_of(cell)
            for row, wrapped in zip(cells, [head, *body], strict=True)
            for cell, lines in zip(row, wrapped, strict=True)
            if len(lines) > 1 and _FIGURE.fullmatch(text_of(cell))
        ]
        self._make_room(min(max(map(len, head)) * size * LEADING + 40, 200))
        self._row(head, left, widths, aligns, is_head=True)
        for row in body:
            # A row is kept whole, unless it is so tall that a page would be left mostly empty.
            if self._make_room(min(max(map(len, row)) * size * LEADING + 8, 200)):
                self._row(head, left, widths, aligns, is_head=True)
            self._row(row, left, widths, aligns, is_head=False)
        self.y += 4

    def _row(
        self,
        cells: list[list[Line]],
        left: float,
        widths: list[float],
        aligns: list[float],
        is_head: bool,
    ) -> None:
        height = cells[0][0].size * LEADING
        self.y += 3
        for index in range(max(map(len, cells))):
            self._make_room(height)
            if is_head:
                above = 0 if index else 3
                area = left, self.y - above, sum(widths), height + above + 3
                self.pages.box(self.page, *area, SHADE)
            x = left + PAD
            for lines, width, align in zip(cells, widths, aligns, strict=True):
                if index < len(lines):
                    self._write(lines[index], x + align * (width - 2 * PAD - lines[index].width))
                x += width
            self.y += height
        self.y += 3
        self.pages.box(self.page, left, self.y - 0.5, sum(widths), 0.5, RULE)


def _align(head: Node, cells: Sequence[list[Span]]) -> float:
    if style := str(head.attrs.get("style", "")):
        return {"text-align:right": 1, "text-align:center": 0.5}.get(style, 0)
    return 1 if all(_FIGURE.fullmatch(text_of(cell)) for cell in cells) else 0


def _widths(columns: Sequence[Sequence[list[Span]]], size: float, room: float) -> list[float]:
    """Return column widths: room for each one's longest word, and the rest to those that wrap."""
    edges = 2 * PAD + 2
    least = [max(widest_word(cell, size) for cell in column) + edges for column in columns]
    cap = room
    while sum(min(width, cap) for width in least) > room:
        cap *= 0.97  # The longest words break first, so that figures stay whole.
    least = [min(width, cap) for width in least]
    full = [max(t.width for c in column for t in wrap(c, size, room)) + edges for column in columns]
    wants = [max(most - width, 0) for most, width in zip(full, least, strict=True)]
    if sum(full) <= room or not any(wants):
        return [width * room / sum(full) for width in full]
    spare = (room - sum(least)) / sum(wants)
    return [width + want * spare for width, want in zip(least, wants, strict=True)]
