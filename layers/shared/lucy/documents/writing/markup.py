"""Markdown, read so that a sign which may belong to a value stays in the text.

CommonMark reads `5*8*2` as 582 and `__init__` as init. Here a mark in doubt is printed, since a
stray star does less harm than a changed value.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.common.normalize_url import normalizeLink
from markdown_it.rules_inline import StateInline, escape
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node

from lucy.documents.writing import fonts
from lucy.documents.writing.made import DoesNotFit
from lucy.documents.writing.typesetting import Span

TOO_DEEP = "The lists, quotations or styles are nested too deeply."
_DEEPEST = 100
_EMPHASIS = ("em", "strong", "s")
# A word in which each backslash stands before one of Markdown's marks, and after no folder's name.
_ESCAPED_WORD = re.compile(
    r"(?<!\S)(?:[^\s\\]|(?<![^\W\d]|[:.%])\\(?!\*\.)[*_`~|#$<>\[\]]|(?<=\d)\\\.(?!\S))++(?!\S)"
)


class _Parser(MarkdownIt):
    """Leaves a link's target as it was typed. Whether it can be clicked is decided later."""

    def normalizeLink(self, url: str) -> str:  # noqa: N802
        return url

    def normalizeLinkText(self, link: str) -> str:  # noqa: N802
        return link


def parse(markdown: str) -> list[Node]:
    parser = _Parser("commonmark", {"html": False, "maxNesting": _DEEPEST})
    # A definition would not be printed, and a footnote such as `[^1]: 42` reads as one.
    parser.enable(["table", "strikethrough"]).disable(["reference", "text_join"])
    parser.inline.ruler.at("escape", _escape)
    tokens = parser.parse(markdown)
    for token in tokens:
        if any(each.level >= _DEEPEST - 1 for each in (token, *(token.children or ()))):
            raise DoesNotFit(TOO_DEEP)
        _keep_signs(token.children or [])
    return Node(tokens).children


def _escape(state: StateInline, silent: bool) -> bool:
    """Take a backslash for an escape only where it cannot be part of a path or a pattern."""
    if state.src[state.pos] != "\\":
        return False
    if state.src not in state.env:
        words = _ESCAPED_WORD.finditer(state.src)
        state.env[state.src] = {at for word in words for at in range(*word.span())}
    return state.pos in state.env[state.src] and escape(state, silent)


def _keep_signs(tokens: list[Token]) -> None:
    """Turn each pair of marks that may be signs, or whose loss would join words, back into text."""
    texts = [" " if token.type.endswith("break") else token.content for token in tokens]
    text, at = "".join(texts), 0
    opened: list[tuple[Token, int]] = []
    for token, own in zip(tokens, texts, strict=True):
        at += len(own)
        if token.type == "code_inline":
            start = at - len(own)
            if _is_in_a_word(text[start - 1 : start], text[at : at + 1]):
                token.content = f"{token.markup}{own}{token.markup}"
        elif token.tag in _EMPHASIS and token.nesting == 1:
            opened.append((token, at))
        elif token.tag in _EMPHASIS:
            opener, start = opened.pop()
            before, after = text[max(start - 3, 0) : start], text[at : at + 3]
            if not _is_emphasis(token.markup, before, text[start:at], after):
                for each in (opener, token):
                    each.type, each.nesting, each.content = "text", 0, each.markup


def _is_emphasis(mark: str, before: str, inside: str, after: str) -> bool:
    if "_" in mark or "/" in (inside[:1], inside[-1:]):  # `__init__`, `src/**/a/**`
        return False
    if mark == "*":  # `(a+b)*c*2`, `*.tar.*`
        rest_of_word = before.rpartition(" ")[2] + after.partition(" ")[0]
        return not inside.startswith(".") and not any(map(str.isalnum, rest_of_word))
    return not _is_in_a_word(before[-1:], after[:1])  # `2**3**4`


def _is_in_a_word(*neighbours: str) -> bool:
    # Chinese and Japanese have no spaces, so there every mark touches a letter.
    return any(c.isalnum() and unicodedata.east_asian_width(c) != "W" for c in neighbours)


def spans(node: Node, face: str = fonts.REGULAR) -> list[Span]:
    """All the text in a node, with its styles."""
    return list(_styled(node, Span("", face), is_cell=node.type in ("th", "td")))


def _styled(node: Node, style: Span, *, is_cell: bool) -> Iterator[Span]:
    match node.type:
        case "text" if is_cell:  # A cell has no other way to break a line.
            yield replace(style, text=re.sub(r"<br ?/?>", "\n", node.content))
        case "text" | "text_special":
            yield replace(style, text=node.content)
        case "code_inline":
            yield replace(style, text=node.content, face=fonts.MONO)
        case "softbreak" | "hardbreak":
            yield replace(style, text="\n")  # As in Slack, where a new line is meant as one.
        case "image":
            yield replace(style, text=f"![{node.content}]({_target(node)})")
            return
        case "link":
            yield from _link(node, style)
            return
        case "strong" | "em":
            face = fonts.BOLD if node.type == "strong" else fonts.ITALIC
            is_plain = style.face in (fonts.REGULAR, face)
            style = replace(style, face=face if is_plain else fonts.BOLD_ITALIC)
        case "s":
            style = replace(style, is_struck=True)
    for child in node.children:
        yield from _styled(child, style, is_cell=is_cell)


def _link(node: Node, style: Span) -> list[Span]:
    """The label and the target, since paper cannot be clicked."""
    href = str(node.attrs["href"])
    is_clickable = re.match("https?://|mailto:", href, re.IGNORECASE)
    linked = replace(style, link=normalizeLink(href)) if is_clickable else style
    label = [span for child in node.children for span in _styled(child, linked, is_cell=False)]
    if node.markup == "autolink":
        before, after = "<", ">"
    elif not is_clickable:  # As in `handlers[0](event)`.
        before, after = "[", f"]({_target(node)})"
    else:
        before, after = "", "" if text_of(label) == _target(node) else f" ({_target(node)})"
    return [replace(style, text=before), *label, replace(style, text=after)]


def _target(node: Node) -> str:
    address, title = node.attrs.get("href", node.attrs.get("src")), node.attrs.get("title")
    return f'{address} "{title}"' if title else str(address)


def text_of(parts: list[Span]) -> str:
    return "".join(span.text for span in parts)


def item_marks(items: Node) -> list[str]:
    """What stands before each item of a list: its own number, a bullet, or a sign."""
    around = (items.previous_sibling, items, items.next_sibling)
    is_a_sum = any(each and each.markup == "+" for each in around)  # As in `- 20` above `+ 5`.
    return [each.info + each.markup if each.info or is_a_sum else "•" for each in items.children]


def shown(node: Node) -> str:
    """The text that a block puts on the page, in reading order."""
    match node.type:
        case "fence" | "code_block":
            return f"{node.info}\n{node.content}"
        case "bullet_list" | "ordered_list":
            marked = zip(item_marks(node), node.children, strict=True)
            return "\n".join(f"{mark} {shown(item)}" for mark, item in marked)
        case "heading" | "paragraph" | "th" | "td":
            return text_of(spans(node))
    return "\n".join(map(shown, node.children))
