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

_DATE = (
    r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober"
    r"|ember)?|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:s|rs|day|sday|nesday|rsday|urday)?"
)
_UNIT = r"(?: ?(?:[AaPp]\.?[Mm]\.?|[KMGT]B|ms|kg|km|°[CF]|%|€|USD|EUR|UTC))?"
_RANGES = tuple(
    (re.compile(rf"(?<![\w#-])(?:{start}){STYLE}$"), re.compile(rf"{STYLE}(?:{end})"))
    for start, end in (
        (rf"[$€£-]?\d[\w.,:/-]{{0,20}}{_UNIT}|noon", r"[$€£~−+-]?\d|noon|midnight|present|now\b"),
        (rf"(?:{_DATE})(?: \d{{1,4}}\w{{0,2}})?(?:, \d{{4}})?", rf"(?:\d\w{{0,3}} )?(?:{_DATE})\b"),
        (r"[A-Za-z]{1,2}\d[\d.]{0,10}(?: \d{4})?", r"[A-Za-z]{1,2}\d"),
    )
)
_COMPARISON = re.compile(r"(?<=— )[$€£]?[\d.,]+%? (?:(?:more|fewer|less) than|of (?:them|which))\b")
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


def _is_range(text: str, start: int, end: int) -> bool:
    before = text[max(0, start - 40) : start]
    if _COMPARISON.match(text, end):
        return False
    return any(right.match(text, end) and left.search(before) for left, right in _RANGES)


def for_pair(match: re.Match[str]) -> str | None:
    text, aside = match.string, match["aside"]
    start, end = match.span("aside")
    if _is_range(text, match.start(), start) or _is_range(text, end, match.end()):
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
    if _is_range(text, *match.span()) or not (last.isascii() or last in CLOSERS + ATOM + "”’…€%"):
        return None
    if "–" in match[0] and last.isalpha() and following[:1].isupper() and following[:2] != "I ":
        return None  # Two names, as in a route.
    before = sentence_before(match)
    if before.rstrip(CLOSERS).endswith(":"):
        return " "
    if last in "!?":
        return " " + CAPITAL
    if _COMPARISON.match(text, match.end()):
        return "; "  # A comma or colon between two numbers could be read as one.
    if _CONTINUES.match(following) or _UNFINISHED.match(before):
        return ", "
    if _NEW_SENTENCE.match(following) and last not in CLOSERS + ATOM + ".":
        return "; " if before.count("(") > before.count(")") else ". " + CAPITAL
    ends_in_colon = re.match(r"[^.!?\n]*:(?!\w)", text[match.end() : match.end() + 200])
    return ", " if ends_in_colon or re.search(f":{STYLE} |—", before) else ": "
