"""Cutting a document into passages: at its headings, and then between its paragraphs."""

import html
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from io import StringIO
from itertools import takewhile

from markdown_it import MarkdownIt

PASSAGE_CHARACTERS = 1_200
WINDOW_CHARACTERS = 400
"""A vector stands for this much. One for a whole passage would blur a single sentence away."""
HEADING_CHARACTERS = 200
HEADER_CHARACTERS = 300

_BLOCKS = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])
_FRONT_MATTER = re.compile(r"\A---\n(?=[\w-]+:)(.*?)\n(?:---|\.\.\.)$", re.DOTALL | re.MULTILINE)
_TITLE = re.compile(r"""^title: *(["']?)(.+)\1$""", re.MULTILINE)
_MARKUP = re.compile(
    r"""`[^`\n]+`
    | (?<![\w\]])!?\[(?P<label>[^\[\]]{0,300})\]\((?P<target>(?:[^()\n]|\([^()\n]*\)){0,2000}+)\)
    | <a\s[^<>]{0,200}?href="(?P<href>[^"<>]*)"[^<>]*>(?P<anchor>[^<>]*)</a>
    | <!--(?s:(?!<!--).)*?-->""",
    re.VERBOSE,
)
# The places to cut a text that is too long, from the best to the worst.
_SEAMS = (
    r"(?<=\n\n)",
    r"(?<=\n)(?=\S)",
    r"(?<=\n)",
    r"(?<=[.!?]\s)|(?<=[。！？])",
    r"(?<=\s)",
    r"",
)

Link = tuple[str, str]
"""A label and its address."""


@dataclass(frozen=True)
class Passage:
    headings: tuple[str, ...]
    text: str
    links: tuple[Link, ...] = ()

    def trail(self, title: str) -> str:
        return " > ".join((title, *self.headings))

    def windows(self, title: str) -> list[str]:
        """The texts that its vectors are made of. Each says where it stands."""
        windows = map(str.strip, _cut(self.text, WINDOW_CHARACTERS, _SEAMS[2:]))
        return [f"{self.trail(title)}\n{each}" for each in windows if each]


@dataclass
class _Section:
    """What stands under a heading. Addresses are kept apart, as they would drown its words."""

    headings: tuple[str, ...]
    body: StringIO = field(default_factory=StringIO)
    links: list[tuple[int, Link]] = field(default_factory=list)
    """Each with its place in the text."""

    @property
    def text(self) -> str:
        return self.body.getvalue()

    def add(self, markdown: str) -> None:
        end = 0
        for found in _MARKUP.finditer(markdown):
            label = found[0] if found[0][0] == "`" else found["label"] or found["anchor"] or ""
            target = (found["target"] or found["href"] or "").strip("<> ")
            self.body.write(markdown[end : found.start()] + label)
            end = found.end()
            if label and target.startswith(("http://", "https://")):
                address = target.split()[0]
                address = html.unescape(address) if found["href"] else address
                self.links.append((self.body.tell() - 1, (" ".join(label.split()), address)))
        self.body.write(markdown[end:])

    def passages(self, title: str) -> Iterator[Passage]:
        headings = self.headings[1:] if self.headings[:1] == (title,) else self.headings
        end, header = 0, ""
        for piece in _cut(self.text, PASSAGE_CHARACTERS, _SEAMS):
            start, end = end, end + len(piece)
            held = self.links[bisect_left(self.links, (start,)) : bisect_left(self.links, (end,))]
            if text := piece.lstrip("\n").rstrip():
                text = f"{header}\n{text}" if header and _is_a_row(text.split("\n")[0]) else text
                yield Passage(headings, text, tuple(dict.fromkeys(link for _, link in held)))
                header = "" if piece.endswith("\n\n") else _open_header(text)


def cut_up(markdown: str) -> tuple[str, list[Passage]]:
    """A document's own title, if it has one, and its passages."""
    front = _FRONT_MATTER.match(markdown)
    named = _TITLE.search(front[1]) if front else None
    body = markdown[front.end() if front else 0 :]
    sections = [each for each in _sections(body) if each.text.strip()]
    opening = sections[0].headings[:1] if sections else ()
    title = named[2].strip()[:HEADING_CHARACTERS] if named else "".join(opening)
    return title, [passage for each in sections for passage in each.passages(title)]


def _sections(markdown: str) -> Iterator[_Section]:
    lines, tokens = markdown.split("\n"), _BLOCKS.parse(markdown)
    above: dict[str, str] = {}
    section = _Section(())
    for at, token in enumerate(tokens):
        if token.level or not token.map:
            continue
        source = "\n".join(lines[slice(*token.map)]).rstrip() + "\n\n"
        if token.type == "heading_open" and len(tokens[at + 1].content) <= HEADING_CHARACTERS:
            yield _closed(section) if token.tag <= max(above, default="") else section
            (heading := _Section(())).add(tokens[at + 1].content)
            above = {tag: text for tag, text in above.items() if tag < token.tag}
            above[token.tag] = heading.text
            section = _Section(tuple(above.values()))
        elif token.type == "fence":
            section.body.write(source)
        else:
            section.add(source)
    yield _closed(section)


def _closed(section: _Section) -> _Section:
    """A heading with nothing under it may be all that there is to say."""
    if not section.text.strip():
        section.body.write("".join(section.headings[-1:]))
    return section


def _is_a_row(line: str) -> bool:
    return " | " in line or line.startswith("|")


def _open_header(text: str) -> str:
    """The first row of a table that a text ends in. Without it, later rows are bare values."""
    rows = list(takewhile(_is_a_row, reversed(text.split("\n"))))
    return rows[-1] if rows and len(rows[-1]) <= HEADER_CHARACTERS else ""


def _cut(text: str, most: int, seams: tuple[str, ...]) -> Iterator[str]:
    """Pieces that are as long as they may be, and that join up to the text again."""
    packed = ""
    for piece in _pieces(text, most, seams):
        if len(packed) + len(piece) > most:
            yield packed
            packed = ""
        packed += piece
    yield packed


def _pieces(text: str, most: int, seams: tuple[str, ...]) -> Iterable[str]:
    if len(text) <= most:
        return [text]
    return (p for each in re.split(seams[0], text) for p in _pieces(each, most, seams[1:]))
