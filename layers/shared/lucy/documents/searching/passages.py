"""Cutting a document into passages: at its headings, and then between its paragraphs."""

import html
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from io import StringIO
from itertools import groupby

from markdown_it import MarkdownIt

PASSAGE_CHARACTERS = 1_200
WINDOW_CHARACTERS = 400
"""A vector stands for this much. One for a whole passage would blur a single sentence away."""
HEADING_CHARACTERS = 200
HEADER_CHARACTERS = 300

# Quotations and tables are left as paragraphs. To parse some would take minutes.
_BLOCKS = MarkdownIt("commonmark").disable(["inline", "reference", "blockquote"])
# Only lines of YAML or TOML, since a page may also open with a rule.
_FRONT_MATTER = re.compile(
    r"""(?:---|\+\+\+)\ *\n (?=(?:\#.*\n)*\w[\w .-]*[:=])
    ((?:(?:\w[\w .-]*[:=]|[ \t\#\[\]-]).*\n|\n)*?)
    (?:---|\+\+\+|\.\.\.)\ *$""",
    re.VERBOSE | re.MULTILINE,
)
_TITLE = re.compile(r"^title *[:=](?: *[>|]-?$)?(.*(?:\n .*)*)", re.MULTILINE)
_EMBEDDED = re.compile(r"\bdata:[\w/+.-]{1,100};base64,[A-Za-z0-9+/=]+")
_MARKUP = re.compile(
    r"""```(?s:.*?)``` | `[^`\n]+`
    | (?<![\w\]])!?\[(?P<label>[^\[\]]{0,300})\]
      \((?!\w+,?\ \w)(?P<target>(?:[^()\n]|\([^()\n]*\)){0,2000}+)\)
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

    @property
    def has_words(self) -> bool:
        return any(map(str.isalnum, self.text))

    def add(self, markdown: str) -> None:
        end = 0
        for found in _MARKUP.finditer(markdown):
            label = found[0] if found[0][0] == "`" else found["label"] or found["anchor"] or ""
            target = (found["target"] or found["href"] or "").strip("<> ")
            self.body.write(markdown[end : found.start()] + label)
            end = found.end()
            if label and target.startswith(("http://", "https://")):
                address = target.split()[0].removesuffix(">")
                address = html.unescape(address) if found["href"] else address
                self.links.append((self.body.tell() - 1, (" ".join(label.split()), address)))
        self.body.write(markdown[end:])

    def passages(self, title: str) -> Iterator[Passage]:
        headings = self.headings[1:] if self.headings[:1] == (title,) else self.headings
        end, line, headers = 0, 0, list(_headers(self.text))
        for piece in _cut(self.text, PASSAGE_CHARACTERS, _SEAMS):
            header, start, end = headers[line], end, end + len(piece)
            line += piece.count("\n")
            held = self.links[bisect_left(self.links, (start,)) : bisect_left(self.links, (end,))]
            if text := piece.lstrip("\n").rstrip():
                yield Passage(headings, header + text, tuple(dict.fromkeys(to for _, to in held)))


def cut_up(markdown: str, title: str = "") -> tuple[str, list[Passage]]:
    """A document's title, which is its own if none is given, and its passages."""
    markdown = _EMBEDDED.sub("", re.sub(r"\r\n?", "\n", markdown))
    front = _FRONT_MATTER.match(markdown)
    body = markdown[front.end() if front else 0 :]
    sections = [each for each in _sections(body) if each.has_words]
    title = title or _title_in(front[1] if front else "") or _opening_heading(body, sections)
    return title, [passage for each in sections for passage in each.passages(title)]


def _title_in(front_matter: str) -> str:
    title = " ".join(named[1].split()) if (named := _TITLE.search(front_matter)) else ""
    is_quoted = title[:1] == title[-1:] and title[:1] in "'\""
    return (title[1:-1] if is_quoted else title)[:HEADING_CHARACTERS]


def _opening_heading(body: str, sections: list[_Section]) -> str:
    """Unless it is only the first of several lesser ones."""
    tops = list(dict.fromkeys("".join(each.headings[:1]) for each in sections))
    return "" if len(tops) > 1 and body.lstrip().startswith("##") else "".join(tops[:1])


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
    if not section.has_words:
        section.body.write("".join(section.headings[-1:]))
    return section


def _is_a_row(line: str) -> bool:
    return " | " in line or line.startswith("|") or line.endswith(" |")


def _headers(text: str) -> Iterator[str]:
    """For each line, the first row of the table that it continues. Its values are bare without."""
    for is_a_table, (first, *others) in groupby(text.split("\n"), _is_a_row):
        header = " ".join(first.split())  # Less the padding that lines its columns up
        if len(header) > HEADER_CHARACTERS:
            header = header[: header.rfind("|", 0, HEADER_CHARACTERS) + 1]
        yield ""
        yield from [f"{header}\n" if is_a_table and header else ""] * len(others)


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
