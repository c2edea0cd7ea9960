"""Noticing that the conversation itself has gone wrong."""

import re

from lucy.text.clauses import split_clauses

_QUOTED = re.compile(
    r"```.*?```|\"[^\"\n]*\"|“[^”\n]*”|^(?:&gt;|>)[^\n]*", re.DOTALL | re.MULTILINE
)
_BREAKDOWN = re.compile(
    r"\byou (?:are not|arent|do not|didnt|did not|never) (?:even |really )?"
    r"(?:listen|hear|pay attention|paying attention|get(?:ting)? (?:it|me)"
    r"|understand(?:ing)? (?:me|what i))"
    r"|\b(?:are you even listening|did you even read|listen to me|read what i (?:said|wrote))"
    r"|\byou keep (?:missing|ignoring|misunderstanding)|\bhow many times do i have to"
)
_CORRECTION = re.compile(
    r"^(?:no+|nope|nah)\n(?!thanks|thank you|that is (?:all|fine|it|ok)|all good|i am good)"
    r"|^(?:no |still )?(?:wrong|incorrect|not (?:that|this|the|quite|what))\b"
    r"|^no (?:the|i|that|it)\b"
    r"|\b(?:that|this|it) is (?:still )?(?:wrong|incorrect|not (?:it|right|correct|what i|the))"
    r"|^(?:i (?:meant|said|asked for)|you misunderstood|the other \w+$)",
    re.MULTILINE,
)


def is_a_correction(message: str) -> bool:
    return bool(_CORRECTION.search(_words(message)))


def needs_repair(message: str, *, follows_a_correction: bool) -> bool:
    """Whether they say she isn't listening, or correct her twice running. Once is ordinary."""
    is_said = bool(_BREAKDOWN.search(_words(message)))
    return is_said or (follows_a_correction and is_a_correction(message))


def _words(message: str) -> str:
    return "\n".join(split_clauses(_QUOTED.sub(" ", message[:500])))
