"""Whether a model's rewrite of a reply may stand in for it.

A rewrite is free wording, which no closed list can vouch for. So this is weaker than the check on
polishing, and rewriting is off unless the operator asks for it.
"""

import re

from lucy.pipeline.output.check import words_of

_CODE_OR_LINK = re.compile(r"```.*?```|`[^`\n]+`|<[^<>\n]+>", re.DOTALL)
_PLAIN_WORD = re.compile(r"[*_]*[^\W\d_][a-z]*(?:['’][a-z]+)?[*_]*|[•◦▪—\"“”]")
_NEGATION = re.compile(r"\b(?:not?|never|cannot|unable|fail\w*)\b|n['’]t\b", re.IGNORECASE)


def is_faithful(original: str, rewritten: str) -> bool:
    """Whether two mrkdwn texts differ in plain words alone, and deny as many things."""
    return _fixed(original) == _fixed(rewritten) and len(rewritten) >= len(original) / 2


def _fixed(mrkdwn: str) -> tuple[list[str], list[str], int]:
    exact = [word for word in words_of(mrkdwn) if not _PLAIN_WORD.fullmatch(word)]
    return _CODE_OR_LINK.findall(mrkdwn), exact, len(_NEGATION.findall(mrkdwn))
