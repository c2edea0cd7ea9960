"""Inline rules for the parser that are tables of forms: a pattern, and how to read its match.

Any other use of angle brackets, such as `List<int>` or a lone `<b>`, is text and gets escaped.
"""

import re
from collections.abc import Callable, Iterable

from markdown_it.rules_inline import StateInline

Reader = Callable[[StateInline, re.Match[str]], None]

_STYLE_TAGS = {
    **dict.fromkeys(("b", "strong", "summary", "**"), "strong"),
    **dict.fromkeys(("i", "em"), "em"),
    **dict.fromkeys(("s", "del", "strike"), "s"),
}


def _emits(kind: str, template: str = "") -> Reader:
    def read(state: StateInline, match: re.Match[str]) -> None:
        state.push(kind, "", 0).content = match.expand(template)

    return read


def _linked(state: StateInline, match: re.Match[str]) -> None:
    state.push("link_open", "a", 1).attrs = {"href": match["target"].replace("&amp;", "&")}
    _inner(state, match["label"])
    state.push("link_close", "a", -1)


def _styled(state: StateInline, match: re.Match[str]) -> None:
    style = _STYLE_TAGS[match[1]]
    state.push(f"{style}_open", "", 1)
    _inner(state, match[2])
    state.push(f"{style}_close", "", -1)


def _script(state: StateInline, match: re.Match[str]) -> None:
    """Set a subscript or a power off from its number: `1011_2`, `x^(n+1)`. Alone, it is text."""
    sign, text = "_" if match[1] == "sub" else "^", match[2]
    before = state.src[match.start() - 1 : match.start()]
    after = state.src[match.end() : match.end() + 1]
    is_one_piece = re.fullmatch(r"[-−]?\w+", text) and not after.isdigit()
    if before.strip():
        state.pending += sign + (text if is_one_piece else f"({text})")
    else:
        _inner(state, text)


def _line(state: StateInline, match: re.Match[str]) -> None:
    state.push("hardbreak", "", 0)
    _inner(state, match[2].strip())
    state.push("hardbreak", "", 0)


def _list(state: StateInline, match: re.Match[str]) -> None:
    for number, item in enumerate(re.findall(r"(?s)<li>(.*?)</li>", match[2]), 1):
        state.push("hardbreak", "", 0)
        state.pending += f"{number}. " if match[1] == "ol" else "• "
        _inner(state, item.strip())
    state.push("hardbreak", "", 0)


def _inner(state: StateInline, source: str) -> None:
    for token in state.md.inline.parse(source, state.md, state.env, []):
        copy = state.push(token.type, token.tag, token.nesting)
        copy.content, copy.attrs, copy.children = token.content, token.attrs, token.children


_CONTENT = r"(?:[^<]|</?(?:b|i|em|strong|code|br)>|<[@#]){1,2000}+"
_IN_ANGLES = tuple(
    (re.compile(pattern), read)
    for pattern, read in (
        (r"<(@[UWB][A-Z0-9]+|#[CGD][A-Z0-9]+)(?:\|[^<>\n]*)?>", _emits("slack", r"<\1>")),
        (r"<!date\^\d+\^[^<>|^\n]+\|[^<>\n]+>", _emits("slack", r"\g<0>")),
        # A crowd keeps its name and loses its ping.
        (r"<!((?i:channel|here|everyone|group))(?:\|[^<>\n]*)?>", _emits("text", r"@\1")),
        (r"<!subteam\^\w+\|@?([^<>\n]+)>", _emits("text", r"@\1")),
        (r"<!subteam\^(\w+)>", _emits("text", r"@\1")),
        (r"<(?P<target>(?:https?://|mailto:|tel:)[^\s<>|]+)\|(?P<label>[^<>\n]*)>", _linked),
        (r"""<a href=(["'])(?P<target>[^\s<>"']+)\1[^<>]*>(?P<label>[^<>]*)</a>""", _linked),
        (r"(?i)<br ?/?>\n?", _emits("hardbreak")),
        (r"<summary><(b|strong)>([^<>]+)</\1></summary>", _styled),
        (rf"<({'|'.join(map(re.escape, _STYLE_TAGS))})>(?!\s)([^<>]+)</\1>", _styled),
        (rf"<(ul|ol)>((?:\s*<li>{_CONTENT}</li>)++)\s*</\1>", _list),
        (rf"(?<!\w )<(p|answer|response|final_answer)>({_CONTENT})</\1>", _line),
        (r"<(code|kbd)>([^<>\n]+)</\1>", _emits("code_inline", r"\2")),
        (r"<(u|mark|small)>(?!\s)([^<>]+)</\1>", _emits("text", r"\2")),
        (r"<(sub|sup)>(?!\s)([^<>]+)</\1>", _script),
        (r"(?m)^<details(?: open)?>\n?|</details>$", _emits("text")),
    )
)
_SLIPS = (
    # Slack has no escape character: only as code does `*word*` keep its stars.
    (
        re.compile(r"(?<![\w\\])\\([*_~])(?=\S)([^\\`*\n]{1,80})(?<=\S)\\\1(?!\w)"),
        _emits("code_inline", r"\1\2\1"),
    ),
    # In a regular expression such as `\d+\.\d+`, a backslash escapes nothing of Markdown's.
    (re.compile(r"\\[dswDSW](?![A-Za-z])(?:(?!\*\*)[^\s`<])*"), _emits("text", r"\g<0>")),
    (re.compile(r"(?m)^(\*\*) ([^\W\d][^*\n]{0,200}?) ?\*\*(?!\*)"), _styled),
    (
        re.compile(
            r"\[(?P<label>[^\[\]\n]{1,200})\]"
            r"""\((?P<target>https?://[^\s()]{1,500}(?: [^\s()"']{1,80}){1,8}\.\w{2,5})\)"""
        ),
        _linked,
    ),
)


def angle_markup(state: StateInline, silent: bool) -> bool:
    """Read what models put in angle brackets: Slack's own markup, and a little HTML."""
    return _read_form(_IN_ANGLES, state, silent)


def slip(state: StateInline, silent: bool) -> bool:
    """Read inline Markdown that is nearly right, as it was meant."""
    return _read_form(_SLIPS, state, silent)


def _read_form(
    forms: Iterable[tuple[re.Pattern[str], Reader]], state: StateInline, silent: bool
) -> bool:
    for pattern, read in forms:
        if match := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                read(state, match)
            state.pos = match.end()
            return True
    return False
