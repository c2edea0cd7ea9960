"""How a message sounds, from its words. Punctuation only amplifies."""

import re
from dataclasses import dataclass
from functools import cache

from lucy.text.clauses import split_clauses
from lucy.tone.cues import CUES

SIGNALS = ("neutral", *CUES)
_ENDS = 500
_FAINT = tuple(cues.faint for cues in CUES.values())

# Other people's words, and machines', say nothing of the sender.
_NOT_THEIR_OWN = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*`|<[^<>\s][^<>\n]*>|\"[^\"\n]*\"|“[^”\n]*”|(?<!\w)'[^'\n]{2,}'(?!\w)"
    r"|^(?:&gt;|>)[^\n]*"
    r"|(?:^\W*\d[\d:/.-]{5,}|\b(?:ERROR|FATAL|WARN\w*|PANIC|CRITICAL|Traceback"
    r"|\w+(?:Error|Exception))\b)[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_CONTRACTION = re.compile(
    r"\b(?:(is|are|was|were|does|did|have|has|could|would)nt|cant|can not|wont)\b"
)
_DENIED = re.compile(
    r"\b(?:not|no(?! idea)|never(?! been)|nothing|without|less|hardly)\b(?: \w+){0,3} $"
)
_OF_OTHERS = re.compile(
    r"\b(?:customers?|users?|clients?|people|anyone|he|she|they|if|whether|which|word)"
    r"(?: (?:is|are|was|were|get|seems?|sounds?|who|so|very|really))* $"
)
_OF_A_THING = re.compile(r" (?:customers?|users?|clients?|reviews?|emails?|replies|path|hour)\b")
_LOUD = re.compile(r"!!|\?!|\b[A-Z]{3,} [A-Z]{2,}\b")


@dataclass(frozen=True)
class Signal:
    name: str = "neutral"
    is_strong: bool = False
    is_ambiguous: bool = False
    """Whether there is a hint of feeling that the rules cannot place."""


def detect_signal(message: str) -> Signal:
    if len(message) > 2 * _ENDS:
        message = f"{message[:_ENDS]}\n{message[-_ENDS:]}"
    own = _NOT_THEIR_OWN.sub(" ", message)
    words = _CONTRACTION.sub(_spelled_out, "\n".join(split_clauses(own)))
    worded = (name for name, cues in CUES.items() if _shows(cues.strong, words))
    drawn = (name for name, cues in CUES.items() if re.search(cues.emoji, own))
    if name := next(worded, None) or next(drawn, None):
        return Signal(name, is_strong=bool(_LOUD.search(own)))
    return Signal(is_ambiguous=_shows(_FAINT, words))


def with_second_opinion(signal: Signal, opinion: object) -> Signal:
    return Signal(str(opinion)) if signal.is_ambiguous and opinion in SIGNALS else signal


def _shows(cues: tuple[str, ...], words: str) -> bool:
    return any(_is_felt(cue, words) for cue in _whole_words(cues).finditer(words))


def _is_felt(cue: re.Match[str], words: str) -> bool:
    before = words[max(0, cue.start() - 40) : cue.start()]
    # In "the client call", the client is not the one who feels.
    has_a_subject = _OF_OTHERS.search(before) and not cue[0].startswith(("call", "demo", "meeting"))
    is_of_others = has_a_subject or _OF_A_THING.match(words, cue.end())
    return not (_DENIED.search(before) or is_of_others)


def _spelled_out(contraction: re.Match[str]) -> str:
    verb = contraction[1]
    return f"{verb} not" if verb else "will not" if contraction[0] == "wont" else "cannot"


@cache
def _whole_words(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)", re.MULTILINE)
