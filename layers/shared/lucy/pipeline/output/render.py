"""Write blocks out as mrkdwn. All escaping of prose happens here, after the last rule has run."""

import re
from collections.abc import Iterable
from functools import partial
from unicodedata import east_asian_width

from lucy.pipeline.mrkdwn import FENCE, ZERO_WIDTH_SPACE, escape
from lucy.pipeline.output.document import ATOM, EMPHASIS, STRIKE, STYLES, Block, Prose, Style
from lucy.pipeline.output.inline import without_fences

_INDENT = "    "
_SPANS = {s: re.compile(f"{s.opener}([^{s.closer}]*){s.closer}") for s in STYLES.values()}
_BARE_ADDRESS = re.compile(r"[\w+]+://[^|]*")


def render(blocks: Iterable[Block], known: dict[Block, str] | None = None) -> str:
    """`known` keeps each block's mrkdwn, so that a second call renders only what has changed."""
    known = {} if known is None else known
    parts: list[str] = []
    spaced = in_quote = False
    for block in blocks:
        spaced |= block.spaced  # A block that the rules emptied hands its blank line on.
        if block not in known:
            known[block] = _block(block)
        if text := known[block]:
            blank_line = "\n>\n" if in_quote and block.quoted else "\n\n"
            parts += (blank_line if spaced else "\n", text)
            spaced, in_quote = False, block.quoted
    return "".join(parts[1:])


def _block(block: Block) -> str:
    quote = "> " if block.quoted else ""
    hanging = quote + _INDENT * block.depth
    first = f"{quote}{_INDENT * (block.depth - 1)}{block.marker} " if block.marker else hanging
    if block.code is not None:
        if not block.code.strip():
            return ""
        # Never indented or quoted: the prefix would become part of the code.
        fenced = f"{FENCE}\n{escape(without_fences(block.code))}\n{FENCE}"
        return f"{first.rstrip()}\n{fenced}" if block.marker else fenced
    lines = [
        # Slack takes even an escaped `>` at the start of a line for a quote.
        ZERO_WIDTH_SPACE + line if line.startswith("&gt;") else line
        for padded in _prose(block.prose).split("\n")
        if (line := padded.rstrip().lstrip(" \t"))
    ]
    return first + f"\n{hanging}".join(lines) if lines else ""


def _prose(prose: Prose) -> str:
    text = escape(prose.text)
    for style, span in _SPANS.items():
        if style.opener in text:
            text = span.sub(partial(_styled, style), text)
    if not prose.atoms:
        return without_fences(text)
    head, *tails = without_fences(text).split(ATOM)
    parts = [head]
    for atom, tail in zip(prose.atoms, tails, strict=True):
        # Slack would read a closing marker as the last character of a bare address.
        runs_on = tail.startswith(("*", "_", "~")) and _BARE_ADDRESS.fullmatch(atom)
        parts += (f"<{atom}>" if runs_on and tail[1:2] in " \n.,:;!?)*_~" else atom, tail)
    return "".join(parts)


def _styled(style: Style, span: re.Match[str]) -> str:
    """A span as mrkdwn. Slack honours a marker only with text inside it and no letter outside."""
    inner = span[1].strip()
    if not inner.strip(f"{EMPHASIS} "):
        return span[1]
    lead, _, trail = span[1].partition(inner)
    before = lead or span.string[span.start() - 1 : span.start()]
    after = trail or span.string[span.end() : span.end() + 1]
    # Spaces would break a word apart, so it loses its emphasis; struck text has to stay struck.
    if style is not STRIKE and (
        _one_word(before[-1:], inner[0]) or _one_word(inner[-1], after[:1])
    ):
        return span[1]
    lead = lead or (" " if _crowds(before) else "")
    trail = trail or (" " if _crowds(after) else "")
    return f"{lead}{style.mrkdwn}{inner}{style.mrkdwn}{trail}"


def _one_word(left: str, right: str) -> bool:
    if left.isdigit() and right.isdigit():
        return False  # They would merge into another number.
    return left.isalnum() and right.isalnum() and not (_is_wide(left) or _is_wide(right))


def _crowds(neighbour: str) -> bool:
    return neighbour.isalnum() or _is_wide(neighbour)


def _is_wide(character: str) -> bool:
    # Before Python 3.12, unassigned code points such as our style markers count as full width.
    return (
        not character.isascii()
        and character.isprintable()
        and east_asian_width(character) in ("W", "F")
    )
