"""What models put in angle brackets: Slack's own markup, and a little HTML.

Anything not listed here, such as `List<int>` or a lone `<b>`, is text and gets escaped.
"""

import re
from collections.abc import Callable

from markdown_it.rules_inline import StateInline

_Reader = Callable[[StateInline, re.Match[str]], None]

_STYLE_TAGS = {
    **dict.fromkeys(("b", "strong", "summary"), "strong"),
    **dict.fromkeys(("i", "em"), "em"),
    **dict.fromkeys(("s", "del", "strike"), "s"),
}


def _emits(kind: str, template: str = "") -> _Reader:
    def read(state: StateInline, match: re.Match[str]) -> None:
        state.push(kind, "", 0).content = match.expand(template)

    return read


def _link(state: StateInline, match: re.Match[str]) -> None:
    state.push("link_open", "a", 1).attrs = {"href": match["target"].replace("&amp;", "&")}
    _inner(state, match["label"])
    state.push("link_close", "a", -1)


def _styled(state: StateInline, match: re.Match[str]) -> None:
    style = _STYLE_TAGS[match[1]]
    state.push(f"{style}_open", "", 1)
    _inner(state, match[2])
    state.push(f"{style}_close", "", -1)


def _inner(state: StateInline, source: str) -> None:
    for token in state.md.inline.parse(source, state.md, state.env, []):
        copy = state.push(token.type, token.tag, token.nesting)
        copy.content, copy.attrs, copy.children = token.content, token.attrs, token.children


_FORMS: tuple[tuple[re.Pattern[str], _Reader], ...] = tuple(
    (re.compile(pattern), read)
    for pattern, read in (
        (r"<(@[UWB][A-Z0-9]+|#[CGD][A-Z0-9]+)(?:\|[^<>\n]*)?>", _emits("slack", r"<\1>")),
        (r"<!date\^\d+\^[^<>|^\n]+\|[^<>\n]+>", _emits("slack", r"\g<0>")),
        # A crowd keeps its name and loses its ping.
        (r"<!((?i:channel|here|everyone|group))(?:\|[^<>\n]*)?>", _emits("text", r"@\1")),
        (r"<!subteam\^\w+\|@?([^<>\n]+)>", _emits("text", r"@\1")),
        (r"<!subteam\^\w+>", _emits("text", "the group")),
        (r"<(?P<target>(?:https?://|mailto:|tel:)[^\s<>|]+)\|(?P<label>[^<>\n]*)>", _link),
        (r"""<a href=(["'])(?P<target>[^\s<>"']+)\1[^<>]*>(?P<label>[^<>]*)</a>""", _link),
        (r"(?i)<br ?/?>\n?", _emits("hardbreak")),
        (r"<summary><(b|strong)>([^<>]+)</\1></summary>", _styled),
        (rf"<({'|'.join(_STYLE_TAGS)})>(?!\s)([^<>]+)</\1>", _styled),
        (r"<(code|kbd)>([^<>\n]+)</\1>", _emits("code_inline", r"\2")),
        (r"<(u|sub|mark|small)>(?!\s)([^<>]+)</\1>", _emits("text", r"\2")),
        (r"<sup>(-?\d+)</sup>", _emits("text", r"^\1")),
        (r"(?m)^<details(?: open)?>\n?|</details>$", _emits("text")),
    )
)


def angle_markup(state: StateInline, silent: bool) -> bool:
    """An inline rule for the parser."""
    if state.src[state.pos] != "<":
        return False
    for pattern, read in _FORMS:
        if match := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                read(state, match)
            state.pos = match.end()
            return True
    return False
