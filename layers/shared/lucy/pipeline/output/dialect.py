"""The Markdown that models write: CommonMark, amended where the standard would lose something."""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter
from markdown_it.token import Token
from markdown_it.utils import EnvType

from lucy.pipeline.output import blocks
from lucy.pipeline.output.forms import angle_markup, slip

MAX_DEPTH = 20  # A quote counts one level, and a list two.

# Where an inline rule may apply. The parser's own list also stops at `-`, `$`, `%` and more.
# Opening with one set of characters lets the regex engine skip ahead.
INLINE_MARKUP = re.compile(
    r"[\n\\`~*_\[\]<&!:](?<!!(?!\[))(?<!:(?!//))"
    r"(?<!&(?![#\w]))(?<![A-Za-z0-9]_(?=[A-Za-z0-9]))"  # Neither `R & D` nor `snake_case` has any.
)

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+]*$")
_ADDRESS = re.compile(r"://(?:(?!\*\*(?!/)|~~)[^\s<>`\"“”—\u3000-\u303f\uff00-\uffef])+")
_STARS = re.compile(r"\*+")
_PLAIN_BOLD = re.compile(r"\*\*([^\n\\`~*_\[\]<&/]+)\*\*(?!\*)")
_DUNDER = re.compile(r"__(?:[a-z][a-z0-9_]{0,60}?|[A-Z][A-Z0-9_]{0,60}?)__(?![^\W_])")
_WINDOWS_PATH = re.compile(r"(?:(?<=\b[A-Za-z]:)|(?<!\S)\\(?=\\\w))(?:\\{1,2}[\w.$~-]+)+")
_LITERAL_NAMES = {"_": _DUNDER, "\\": _WINDOWS_PATH}


def _bare_address(state: StateInline, silent: bool) -> bool:
    """Take a URL whole, so that `_`, `*` and `&copy=` inside it mean nothing."""
    match = None if silent else _ADDRESS.match(state.src, state.pos, state.posMax)
    if not match or not (scheme := _SCHEME.search(state.pending[-20:])):
        return False
    address = _without_trailing_punctuation(match[0])
    state.pending = state.pending.removesuffix(scheme[0])
    state.push("address", "", 0).content = scheme[0] + address
    state.pos += len(address)
    return True


def _without_trailing_punctuation(address: str) -> str:
    unopened = {
        ")": address.count(")") - address.count("("),
        "]": address.count("]") - address.count("["),
    }
    end = len(address)
    while (last := address[end - 1]) in ".,;:!?*_~'’" or unopened.get(last, 0) > 0:
        unopened[last] = unopened.get(last, 0) - 1
        end -= 1
    return address[:end]


def _literal_name(state: StateInline, silent: bool) -> bool:
    r"""Keep `__init__` from turning bold, and `C:\app\.env` from losing a backslash."""
    pattern = _LITERAL_NAMES.get(state.src[state.pos])
    if not pattern or not (match := pattern.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += match[0]
    state.pos = match.end()
    return True


def _plain_bold(state: StateInline, silent: bool) -> bool:
    """Read plain `**bold**`, the commonest markup, as one token. Pairing would need five."""
    source = state.src
    match = (
        None if silent or state.delimiters else _PLAIN_BOLD.match(source, state.pos, state.posMax)
    )
    if not match:
        return False
    opens, _ = _double_star(*_neighbours(source, match.start(), match.start(1)))
    _, closes = _double_star(*_neighbours(source, match.end(1), match.end()))
    if opens and closes:
        state.push("bold_text", "", 0).content = match[1]
        state.pos = match.end()
    return opens and closes


def _neighbours(source: str, start: int, end: int) -> tuple[str, str]:
    return source[max(0, start - 2) : start].rjust(2), source[end : end + 1] or " "


def _stars(state: StateInline, silent: bool) -> bool:
    """Offer a run of stars to the parser's pairing, on our terms for opening and closing."""
    match = None if silent else _STARS.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    before, after = _neighbours(state.src, *match.span())
    length = len(match[0])
    opens, closes = _single_star(before[1], after) if length == 1 else _double_star(before, after)
    for _ in range(length):
        state.push("text", "", 0).content = "*"
        state.delimiters.append(
            Delimiter(ord("*"), length, len(state.tokens) - 1, end=-1, open=opens, close=closes)
        )
    state.pos = match.end()
    return True


def _single_star(before: str, after: str) -> tuple[bool, bool]:
    """Whether a `*` may open and close italics: not in `5*8*2` or `COUNT(*)`, unlike CommonMark."""
    opens = not (after.isspace() or after in "./,)" or _is_operand(before) or before in "/).-=")
    closes = not (before.isspace() or before in "/(=" or _is_operand(after) or after == "(")
    return opens, closes


def _double_star(before: str, after: str) -> tuple[bool, bool]:
    """Whether `**` may open and close bold: even in `**Status:**Up` and CJK, unlike CommonMark."""
    last = before[1]
    is_power = (_is_operand(last) or last == ")") and (after.isdigit() or after == "(")
    opens = not (after.isspace() or last == "/" or is_power)
    closes = not last.isspace() or before == ": "
    return opens, closes and not (is_power and (last.isdigit() or not before[0].isalpha()))


def _is_operand(character: str) -> bool:
    return character.isascii() and character.isalnum()


_INLINE_RULES: dict[str, tuple[Callable[[StateInline, bool], bool], ...]] = {
    "*": (_plain_bold, slip, _stars),
    "_": (_literal_name, rules_inline.emphasis.tokenize),
    "~": (rules_inline.strikethrough.tokenize,),
    "`": (rules_inline.backtick,),
    "\\": (_literal_name, slip, rules_inline.escape),
    "\n": (rules_inline.newline,),
    "[": (rules_inline.link, slip),
    "!": (rules_inline.image, rules_inline.text),
    "<": (angle_markup, rules_inline.autolink),
    "&": (rules_inline.entity,),
    ":": (_bare_address, rules_inline.text),
}


def _by_first_character(state: StateInline, silent: bool) -> bool:
    """Try only the rules for the current character. The parser would try every rule each time."""
    for rule in _INLINE_RULES.get(state.src[state.pos], (rules_inline.text,)):
        if rule(state, silent):
            return True
    return False


class _Dialect(MarkdownIt):
    """Leaves addresses as they were written. Which of them become links is decided later."""

    def normalizeLink(self, url: str) -> str:  # noqa: N802
        return url

    def normalizeLinkText(self, link: str) -> str:  # noqa: N802
        return link

    def validateLink(self, url: str) -> bool:  # noqa: N802
        return True


def _build() -> MarkdownIt:
    options = {"html": False, "maxNesting": MAX_DEPTH, "inline_definitions": True}
    parser = _Dialect("commonmark", options).enable(["table", "strikethrough"])
    # Nothing reads a token's level after emphasis, which is all that `fragments_join` would add.
    parser.disable(["html_block", "html_inline", "fragments_join"])
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.at("table", blocks.table, {"alt": ["paragraph", "reference"]})
    parser.block.ruler.before("table", "lone_line", blocks.lone_line)
    parser.block.ruler.at("fence", blocks.code_block, {"alt": interrupts})
    parser.block.ruler.before("fence", "pre", blocks.preformatted, {"alt": ["paragraph"]})
    parser.block.ruler.at("blockquote", blocks.quote, {"alt": interrupts})
    parser.block.ruler.at("lheading", blocks.underlined_heading)
    parser.block.ruler.at("reference", blocks.definition)
    parser.block.ruler.push("end_of_quote", blocks.end_of_quote, {"alt": ["blockquote"]})
    parser.block.ruler.push("end_of_item", blocks.end_of_item, {"alt": ["paragraph"]})
    parser.inline.terminator_re = INLINE_MARKUP
    parser.inline.ruler.push("by_first_character", _by_first_character)
    parser.inline.ruler.enableOnly(["by_first_character"])
    return parser


PARSER = _build()


def inline_tokens(source: str, env: EnvType) -> list[Token]:
    """Parse one block's text, sparing the passes that pair emphasis when there is none to pair."""
    state = StateInline(source, PARSER, env, [])
    PARSER.inline.tokenize(state)
    if state.delimiters or any(meta and meta["delimiters"] for meta in state.tokens_meta):
        for pair in PARSER.inline.ruler2.getRules(""):
            pair(state)
    return state.tokens
