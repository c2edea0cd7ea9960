"""What models put in angle brackets: Slack's own markup, and a little HTML.

Anything not listed here, such as `List<int>` or a lone `<b>`, is text and gets escaped.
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


def emits(kind: str, template: str = "") -> Reader:
    def read(state: StateInline, match: re.Match[str]) -> None:
        state.push(kind, "", 0).content = match.expand(template)

    return read


def linked(state: StateInline, match: re.Match[str]) -> None:
    state.push("link_open", "a", 1).attrs = {"href": match["target"].replace("&amp;", "&")}
    _inner(state, match["label"])
    state.push("link_close", "a", -1)


def styled(state: StateInline, match: re.Match[str]) -> None:
    style = _STYLE_TAGS[match[1]]
    state.push(f"{style}_open", "", 1)
    _inner(state, match[2])
    state.push(f"{style}_close", "", -1)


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
_FORMS: tuple[tuple[re.Pattern[str], Reader], ...] = tuple(
    (re.compile(pattern), read)
    for pattern, read in (
        (r"<(@[UWB][A-Z0-9]+|#[CGD][A-Z0-9]+)(?:\|[^<>\n]*)?>", emits("slack", r"<\1>")),
        (r"<!date\^\d+\^[^<>|^\n]+\|[^<>\n]+>", emits("slack", r"\g<0>")),
        # A crowd keeps its name and loses its ping.
        (r"<!((?i:channel|here|everyone|group))(?:\|[^<>\n]*)?>", emits("text", r"@\1")),
        (r"<!subteam\^\w+\|@?([^<>\n]+)>", emits("text", r"@\1")),
        (r"<!subteam\^\w+>", emits("text", "the group")),
        (r"<(?P<target>(?:https?://|mailto:|tel:)[^\s<>|]+)\|(?P<label>[^<>\n]*)>", linked),
        (r"""<a href=(["'])(?P<target>[^\s<>"']+)\1[^<>]*>(?P<label>[^<>]*)</a>""", linked),
        (r"(?i)<br ?/?>\n?", emits("hardbreak")),
        (r"<summary><(b|strong)>([^<>]+)</\1></summary>", styled),
        (rf"<({'|'.join(map(re.escape, _STYLE_TAGS))})>(?!\s)([^<>]+)</\1>", styled),
        (rf"<(ul|ol)>((?:\s*<li>{_CONTENT}</li>)++)\s*</\1>", _list),
        (rf"(?<!\w )<(p|answer|response|final_answer)>({_CONTENT})</\1>", _line),
        (r"<(code|kbd)>([^<>\n]+)</\1>", emits("code_inline", r"\2")),
        (r"<(u|sub|mark|small)>(?!\s)([^<>]+)</\1>", emits("text", r"\2")),
        (r"<sup>(-?\d+)</sup>", emits("text", r"^\1")),
        (r"(?m)^<details(?: open)?>\n?|</details>$", emits("text")),
    )
)


def angle_markup(state: StateInline, silent: bool) -> bool:
    """An inline rule for the parser."""
    return read_form(_FORMS, state, silent)


def read_form(
    forms: Iterable[tuple[re.Pattern[str], Reader]], state: StateInline, silent: bool
) -> bool:
    for pattern, read in forms:
        if match := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                read(state, match)
            state.pos = match.end()
            return True
    return False
