"""Read the inline Markdown of one block into `Prose`."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from urllib.parse import quote

from markdown_it.token import Token
from markdown_it.utils import EnvType

from lucy.pipeline.mrkdwn import FENCE, ZERO_WIDTH_SPACE, escape
from lucy.pipeline.output.dialect import INLINE_MARKUP, MAX_DEPTH, inline_tokens
from lucy.pipeline.output.document import ATOM, BOLD, STYLES, Prose, Style, TooComplex, normalize

_OPENS_SOMEWHERE = re.compile(
    r"(?i)(?!file:|javascript:|sandbox:)\w[\w+.-]*://\S|mailto:|tel:|sms:"
)
_LEADS_NOWHERE = re.compile(r"$|#|data:")
_CUT_SHORT = re.compile(r"(?:\.\.\.|…)/?$")
_BREAKS_MARKUP = re.compile(r"[|\s<>`]")
# Without a scheme only the common endings count, or `report.pdf` and `Node.js` would be sites.
_ADDRESS_IN_LABEL = re.compile(
    r"(?i)(?<![\w.@-])(?:\w+://|www\.|(?=[\w.@-]+\."
    r"(?:com|org|net|gov|edu|io|co|ai|app|dev|me|us|uk|de|fr|eu|info|biz|example)\b))[^\s()]+"
)


def read_inline(
    source: str, env: EnvType, style: Style | None = None, newline: str = "\n"
) -> Prose:
    """Parse `source`, all of it in `style` if one is given. `env` holds the link definitions."""
    if INLINE_MARKUP.search(source):
        prose = join(_pieces(inline_tokens(source, env), style, newline))
    else:
        prose = Prose(source)
    return Prose(style.opener + prose.text + style.closer, prose.atoms) if style else prose


def join(pieces: Iterable[Prose | str]) -> Prose:
    texts: list[str] = []
    atoms: list[str] = []
    for piece in pieces:
        if isinstance(piece, str):
            texts.append(piece)
        else:
            texts.append(piece.text)
            atoms += piece.atoms
    return Prose("".join(texts), tuple(atoms))


def _pieces(tokens: list[Token], outer: Style | None, newline: str) -> Iterator[Prose | str]:
    # Slack's styles neither nest in themselves nor cross a line, so the marks must not either.
    styles = [outer] if outer else []
    stream = iter(tokens)
    for token in stream:
        if token.type == "text":
            yield token.content
        elif token.type == "bold_text":
            yield token.content if BOLD in styles else BOLD.opener + token.content + BOLD.closer
        elif style := STYLES.get(token.type.partition("_")[0]):
            if token.nesting < 0:
                styles.pop()
            if style not in styles:
                yield style.opener if token.nesting > 0 else style.closer
            if token.nesting > 0:
                styles.append(style)
            if len(styles) > MAX_DEPTH:
                raise TooComplex("emphasis nested too deeply")
        elif token.type in ("softbreak", "hardbreak"):
            distinct = dict.fromkeys(styles)  # Each style once, in order.
            yield from (style.closer for style in reversed(distinct))
            yield newline
            yield from (style.opener for style in distinct)
        else:
            yield _leaf(token, stream)


def _leaf(token: Token, rest: Iterator[Token]) -> Prose | str:
    match token.type:
        case "text_special":
            return normalize(token.content).replace("\n", " ")
        case "code_inline":
            return Prose(ATOM, (_code_span(token.content),))
        case "address":
            return Prose(ATOM, (escape(token.content),))
        case "slack":
            return Prose(ATOM, (token.content,))
        case "image":
            return link(str(token.attrs["src"]), _label(token.children or []))
        case "link_open":
            inside = takewhile(lambda inner: inner.type != "link_close", rest)
            return link(str(token.attrs["href"]), _label(inside))
        case _:
            return token.content


def _label(tokens: Iterable[Token]) -> str:
    """A link's label as plain text, which is how Slack shows it."""
    return normalize("".join(" " if t.type.endswith("break") else t.content for t in tokens))


def _code_span(code: str) -> str:
    if "`" not in code:
        return f"`{escape(code)}`"
    # Only a code block can show a backtick.
    return f"{FENCE} {escape(without_fences(code))} {FENCE}"


def without_fences(text: str) -> str:
    """Break up runs of backticks that Slack would take for the start or end of a code block."""
    return (
        re.sub("`{3,}", lambda run: ZERO_WIDTH_SPACE.join(run[0]), text) if FENCE in text else text
    )


def link(target: str, label: str) -> Prose:
    """The prose for `[label](target)`: Slack's markup, or plain words if a link would mislead."""
    label = " ".join(label.split())
    if target.startswith("www."):
        target = "https://" + target
    if _LEADS_NOWHERE.match(target):
        return Prose(label)
    if not _OPENS_SOMEWHERE.match(target) or _CUT_SHORT.search(target):
        # Slack cannot open a path, but the reader may need it.
        return Prose(target if label in ("", target) else f"{label} ({target})")
    address = escape(_BREAKS_MARKUP.sub(lambda match: quote(match[0]), target))
    if label in ("", target):
        return Prose(ATOM, (f"<{address}>",))
    if _poses_as_another(label, target):
        return Prose(ATOM, (f"{escape(label)} (<{address}>)",))
    return Prose(ATOM, (f"<{address}|{escape(label)}>",))


def _poses_as_another(label: str, target: str) -> bool:
    host, path = _host_and_path(target)
    for shown in _ADDRESS_IN_LABEL.findall(label.replace("\u200b", "")):
        shown_host, shown_path = _host_and_path(re.split(r"\.\.\.|…", shown)[0].rstrip(".,:;!?/"))
        if not f".{host}".endswith(f".{shown_host}") or not path.startswith(shown_path):
            return True
    return False


def _host_and_path(address: str) -> tuple[str, str]:
    rest = re.sub(r"^(?:\w+://|mailto:)?(?:www\.)?", "", address.lower())
    host = re.split(r"[/\\?#]", rest, maxsplit=1)[0]
    return host, rest[len(host) :]
