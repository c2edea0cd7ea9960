"""Parse Markdown, once, into the flat blocks that Slack can show."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest

from markdown_it.token import Token
from markdown_it.utils import EnvType

from lucy.pipeline.output.blocks import LANGUAGES
from lucy.pipeline.output.dialect import MAX_DEPTH, PARSER
from lucy.pipeline.output.document import BOLD, Block, Prose, TooComplex
from lucy.pipeline.output.inline import join, read_inline

MAX_LENGTH = 100_000
_MAX_REPEATED = 10 * MAX_LENGTH  # Table headers and link definitions are repeated at each use.

_BULLETS = "•◦▪"
_TASK = re.compile(r"\[([ xX])\][ \t]+")
_TYPED_BULLET_INDENT = re.compile(rf"(?<=\n) +(?=[{_BULLETS}] )")
_OVERINDENTED_BULLET = re.compile(r"(?<=\n) {4,}[-*] (?=[^\d\s$€£])")
# A `+` that opens a line ahead of an amount, or next to a `-`: then neither is a mere bullet.
_SIGNS = re.compile(r"(?m)^[ >]*+\+ ?[$€£]?\d|^([ >]*+)(?:\+.*+\n++\1- |- .*+\n++\1\+)")
_REFERENCE = re.compile(r"\[([^\[\]]+)\](?![:(])")


def parse(markdown: str) -> list[Block]:
    """Return the blocks of a reply, or raise `TooComplex`."""
    if len(markdown) > MAX_LENGTH:
        raise TooComplex(f"over {MAX_LENGTH:,} characters")
    env: EnvType = {"has_references": "][" in markdown}
    tokens: list[Token] = []
    PARSER.block.parse(markdown, PARSER, env, tokens)
    # At its limit the parser would silently skip the rest.
    if any(token.level >= MAX_DEPTH - 1 for token in tokens):
        raise TooComplex("nested too deeply")
    longest = max((len(link["href"]) for link in env.get("references", {}).values()), default=0)
    if longest * markdown.count("[") > _MAX_REPEATED:
        raise TooComplex("too many references")

    referenced = frozenset(_REFERENCE.findall(markdown.casefold()) if longest else ())
    has_signs = "+" in markdown and bool(_SIGNS.search(markdown))
    reader = _Reader(markdown.split("\n"), env, referenced, has_signs)
    return [block for token in tokens if token.tag != "p" for block in reader.read(token)]


def _code(token: Token) -> str:
    """A code block's text, with whatever stands on its fence's line and is no language's name."""
    first, rest = token.info.strip(), token.content.removesuffix("\n")
    return rest if not first or first.lower() in LANGUAGES else f"{first}\n{rest}".rstrip("\n")


@dataclass
class _List:
    first: str = ""  # The number on its first item.
    length: int = 0

    def number(self, written: str) -> str:
        """The number to show: the model's own, which may be a year or rank, unless all are `1.`."""
        self.first = self.first or written
        self.length += 1
        return str(self.length) if written == self.first == "1" else written


@dataclass
class _Reader:
    """Walks the parser's tokens, keeping track of the quotes and lists it is in."""

    lines: list[str]
    env: EnvType
    referenced: frozenset[str]
    has_signs: bool
    lists: list[_List] = field(default_factory=list)
    quotes: int = 0
    marker: str = ""  # Waiting for the first block of its item.
    in_heading: bool = False
    spaced: bool = False

    def read(self, token: Token) -> Iterator[Block]:
        if token.map and token.map[0] and not self.lines[token.map[0] - 1].strip(" \t>"):
            self.spaced = True
        match token.type:
            case "inline":
                yield self._paragraph(token.content)
            case "fence" | "code_block":
                yield self._block(Prose(), code=_code(token))
            case "table":
                yield from self._table(*token.meta["rows"])
            case "definition" if token.meta["label"].casefold() not in self.referenced:
                # No link uses it, so this line is the only place where the reader can see it.
                source = "[{label}]: {url} {title}".format_map(token.meta)
                yield self._block(read_inline(source, {}))
            case "list_item_close" | "bullet_list_open" | "ordered_list_open" if self.marker:
                # An item with no text of its own: all of the reply "42." is such a marker.
                if self.marker[0].isdigit():
                    yield self._block(Prose(self._take_marker()), depth=len(self.lists) - 1)
                self.marker = ""
        self._enter_or_leave(token)

    def _enter_or_leave(self, token: Token) -> None:
        match token.type:
            case "bullet_list_open" | "ordered_list_open":
                self.lists.append(_List())
            case "bullet_list_close" | "ordered_list_close":
                self.lists.pop()
            case "list_item_open" if token.info:
                self.marker = self.lists[-1].number(token.info) + token.markup
            case "list_item_open":
                self.marker = token.markup
            case "blockquote_open" | "blockquote_close":
                self.quotes += token.nesting
            case "heading_open" | "heading_close":
                self.in_heading = token.nesting > 0
            case "hr":
                self.spaced = True

    def _paragraph(self, source: str) -> Block:
        if "\n " in source:
            # To Markdown a typed `•` is text, so it would strip the indent. En spaces survive.
            source = _TYPED_BULLET_INDENT.sub(lambda indent: "\u2002" * len(indent[0]), source)
            if self.lists:
                source = _OVERINDENTED_BULLET.sub(f"{_BULLETS[1]} ", source)
        if self.marker and (task := _TASK.match(source)):
            box = "☐" if task[1] == " " else "☑"
            self.marker = f"{self.marker} {box}" if self.marker[0].isdigit() else box
            source = source[task.end() :]
        return self._block(read_inline(source, self.env, BOLD if self.in_heading else None))

    def _table(self, header: list[str], *rows: list[str]) -> Iterator[Block]:
        """Yield each row as a bullet in which every cell has its label. Slack has no tables."""
        if sum(map(len, header)) * len(rows) > _MAX_REPEATED:
            raise TooComplex("too wide a table")
        labels = [read_inline(cell.rstrip(":"), self.env, newline=" ") for cell in header if rows]
        filled = {column for row in rows for column, cell in enumerate(row) if cell}
        for row in rows or (header,):
            pieces: list[Prose | str] = []
            for column, (label, cell) in enumerate(zip_longest(labels[: len(row)], row)):
                if cell:
                    value = read_inline(cell, self.env, None if column else BOLD, newline=" / ")
                    labelled = (label, ": ", value) if label and label.text else (value,)
                    pieces += (" · ", *labelled)
            if rows and row is rows[0]:  # Or the heading of an empty column would be lost.
                for column, label in enumerate(labels):
                    if label.text and column not in filled:
                        pieces += (" · ", label, ": (blank)")
            self.marker = self.marker or "*"
            yield self._block(join(pieces[1:]), borrowed=True, depth=len(self.lists) + 1)

    def _block(
        self,
        prose: Prose,
        borrowed: bool = False,
        code: str | None = None,
        depth: int | None = None,
    ) -> Block:
        depth = len(self.lists) if depth is None else depth
        marker = self._take_marker()
        if marker == "*" or (marker in ("-", "+") and not self.has_signs):
            marker = _BULLETS[(depth - 1) % len(_BULLETS)]
        spaced, self.spaced = self.spaced, False
        quoted = self.quotes > 0
        return Block(prose, borrowed or quoted, code, marker, depth, quoted, spaced)

    def _take_marker(self) -> str:
        marker, self.marker = self.marker, ""
        return marker
