"""The little English that rules share: sentence edges, articles, capitals and quotations."""

import re
from collections.abc import Callable

from lucy.pipeline.output.document import ATOM, CAPITAL, CLOSERS, EMPHASIS, OPENERS
from lucy.pipeline.output.phrases import SMILE, one_of

STYLE = f"[{EMPHASIS}]{{0,3}}"  # Emphasis may open or close here.
_SENTENCE_EDGES = ("^", "[.!?…] ", "[.!?]  ", f"[.!?…][{CLOSERS})] ", CAPITAL)
NOT_MID_SENTENCE = r"(?<!\w)(?<![\w,] )"  # Rules out most places before any dearer test.
# A look-behind has a fixed width, so there is one for each edge, with and without emphasis.
START = NOT_MID_SENTENCE + "(?:{})".format(
    "|".join(f"(?<={edge}{style})" for edge in _SENTENCE_EDGES for style in ("", f"[{OPENERS}]"))
)
# Listed phrases match in any case, but a wrapped line that starts in lower case opens nothing.
OPENING = rf"{START}(?:(?<={CAPITAL})|(?![a-z]))"
DASH = r"(?: ?— ?+| – )(?![^\s\d]*\d)"  # Ahead of a number it may be a minus.
_EMOJI = rf"(?: {one_of(SMILE)}(?!\S)){{0,3}}"
END = rf"{STYLE}(?:[.!?]{{1,3}}{STYLE}{_EMOJI}(?: +|$)|{_EMOJI} ?$)"
# A word is no word when it is part of a path, an address, a handle or an identifier.
BEFORE_WORD = r"(?<![\w/\\.@#:=$-])"
AFTER_WORD = r"(?![\w/\\@=(-]|\.\w)"

_STYLE_MARKS = re.compile(f"[{EMPHASIS}]")
_STARTS_SENTENCE = re.compile(START)
_MARKED_WORD = re.compile(
    rf"{CAPITAL}([ {CAPITAL}{EMPHASIS}]*+)"
    rf"([^\W\d_]++(?:-[a-z]++)?(?![\w/@=({ATOM}-]|[.:]\w))?"
)
_LOWER_CASE_NAME = re.compile(
    r"npm|npx|pnpm|pip|uv|git|kubectl|curl|wget|ssh|sudo|grep|sed|awk|jq|nginx|systemd|cron|dbt"
    r"|pytest|numpy|pandas|ffmpeg|psql|rsync|tmux|vim|etcd|webpack|eslint|ruff|mypy"
)
_SINGLY_QUOTED = r"(?<!\w.)(?:[^'‘’\n]|(?<=\w)['’](?=\w))*+['’](?!\w)"  # Past apostrophes.
_QUOTATION = re.compile(
    r""""(?<![\w"]")[^"]*+"|“[^“”]*+”|«[^«»]*+»|„[^„“]*+“"""
    rf"|'{_SINGLY_QUOTED}|‘{_SINGLY_QUOTED}"
)


def drop(match: re.Match[str]) -> str:
    """Remove the match, which opened a sentence, and leave any emphasis around it intact."""
    return style_marks(match[0]) + CAPITAL


def style_marks(text: str) -> str:
    return "".join(_STYLE_MARKS.findall(text))


def in_place_of(match: re.Match[str], words: str) -> str:
    """Give `words` a capital if the match opened a sentence."""
    opened = _STARTS_SENTENCE.match(match.string, match.start())
    return words[0].upper() + words[1:] if opened else words


def word(pattern: str) -> str:
    """Match whole words, with the article in front, for `swap` to put right."""
    return rf"{BEFORE_WORD}(?<!word )(?P<article>[Aa]n? {STYLE})?(?:{pattern}){AFTER_WORD}"


def swap(plain: str) -> Callable[[re.Match[str]], str]:
    """Replace a match of `word`, so that "a pivotal step" becomes "an important step"."""

    def fix(match: re.Match[str]) -> str:
        if not (article := match["article"]):
            return plain.capitalize() if match[0][0].isupper() else plain
        ending = "n" if plain[0] in "aeio" else ""
        return f"{article[0]}{ending} {style_marks(article)}{plain}"

    return fix


def sentence_before(match: re.Match[str]) -> str:
    """The match's sentence up to the match, looking back 200 characters at most."""
    window = match.string[max(0, match.start() - 200) : match.start()]
    return re.split(rf"[.!?]{STYLE} |[\n{CAPITAL}]", window)[-1]


def capitalize_marked(text: str) -> str:
    """Capitalize each word that now begins a sentence, but not `iOS`, `npm` or `app.py`."""

    def capitalize(match: re.Match[str]) -> str:
        first = match[2] or ""
        if first.islower() and not _LOWER_CASE_NAME.fullmatch(first):
            first = first[0].upper() + first[1:]
        return match[1].replace(CAPITAL, "") + first

    return _MARKED_WORD.sub(capitalize, text)


def quotation_edges(text: str) -> list[int]:
    """Where quotations start and end, in order: after an odd number of these, one is open."""
    return [edge for quotation in _QUOTATION.finditer(text) for edge in quotation.span()]
