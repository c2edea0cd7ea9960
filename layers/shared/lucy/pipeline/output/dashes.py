"""Choose the punctuation that a person would have typed in place of a long dash."""

import re

from lucy.pipeline.output.document import ATOM, CAPITAL, CLOSERS, OPENERS
from lucy.pipeline.output.grammar import STYLE, sentence_before

# An en dash with no spaces joins a range or a route, and is never a tell.
_BETWEEN_WORDS = (
    rf"[ —](?<=[^\s:,;(—–{OPENERS}{CAPITAL}].)(?:(?<=—) ?|(?<= )(?:— ?|– ))(?=[^\s—–.,;:!?)])"
)
_CLAUSE = r"(?:[^—–.!?;\n]|(?<! )–|\.(?=\w)){1,120}?"

PAIR = rf"{_BETWEEN_WORDS}(?P<aside>{_CLAUSE}){_BETWEEN_WORDS}"
SINGLE = _BETWEEN_WORDS

_NUMBER = re.compile(
    r"(?i)\d|^\W*(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|noon|midnight)\W*$"
)
_CONTINUES = re.compile(
    rf"{STYLE}(?:and|but|or|so|yet|nor|not|which|who|where|while|when|whereas|because|since|though"
    r"|although|unless|until|especially|including|mostly|mainly|even|just|like|such as|with|without"
    r"|probably|usually|e\.g|i\.e|then|plus|except|at least|(?:up|down) (?:from|\d))\b"
)
_NEW_SENTENCE = re.compile(
    r"(?:I|it|we|you|they|he|she|here|there|let|please|if|want|do|does|can|should|shall"
    r"|(?:that|this)(?=['’]| is| was| means| will| should))\b"
)
_UNFINISHED = re.compile(rf"{STYLE}(?:If|When|Once|Since|Because|Although|While|Unless|Yes|No)\b")


def _may_mean_something(text: str, start: int, end: int) -> bool:
    """Whether a dash could be a minus, or join the ends of a range or a route. Then it stays."""
    before, after = (
        text[max(0, start - 200) : start].split()[-3:],
        text[end : end + 200].split()[:2],
    )
    if not (before and after):
        return True
    numbers_before, numbers_after = (
        [bool(_NUMBER.search(w)) for w in ws] for ws in (before, after)
    )
    if numbers_after[0] or (any(numbers_before) and any(numbers_after)):
        return True
    opens_a_clause = _CONTINUES.match(text, end) or _NEW_SENTENCE.match(text, end)
    if "–" in text[start:end]:
        return numbers_before[-1] or not (opens_a_clause or before[-1][-1] in CLOSERS)
    joins_names = before[-1][0].isupper() and after[0][0].isupper()
    return joins_names and not opens_a_clause


def for_pair(match: re.Match[str]) -> str | None:
    text, aside = match.string, match["aside"]
    start, end = match.span("aside")
    if _may_mean_something(text, match.start(), start) or _may_mean_something(
        text, end, match.end()
    ):
        return None
    if not re.match(rf"{STYLE}[a-z]", text[match.end() : match.end() + 4]):
        return None  # "Ana — Design — Lisbon" is a list of fields, not a sentence with an aside.
    # Commas around a list or a whole clause would blur where it ends.
    if ("," in aside or _NEW_SENTENCE.match(aside)) and "(" not in aside:
        return f" ({aside})" + (", " if _CONTINUES.match(text, match.end()) else " ")
    return f", {aside}, "


def for_single(match: re.Match[str]) -> str | None:
    text, last = match.string, match.string[match.start() - 1]
    following = text[match.end() : match.end() + 40].lstrip(OPENERS)
    if not (last.isascii() or last in CLOSERS + ATOM + "”’…€%"):
        return None
    if _may_mean_something(text, *match.span()):
        return None
    before = sentence_before(match)
    if before.rstrip(CLOSERS).endswith(":"):
        return " "
    if last in "!?":
        return " " + CAPITAL
    if _CONTINUES.match(following) or _UNFINISHED.match(before):
        return ", "
    if _NEW_SENTENCE.match(following) and last not in CLOSERS + ATOM + ".":
        return "; " if before.count("(") > before.count(")") else ". " + CAPITAL
    ends_in_colon = re.match(r"[^.!?\n]*:(?!\w)", text[match.end() : match.end() + 200])
    return ", " if ends_in_colon or re.search(f":{STYLE} |—", before) else ": "
