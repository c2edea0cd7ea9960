"""Whether a model's rewrite of a reply may stand in for it."""

import re

_FACTS = re.compile(
    r"""```.*?```|`[^`\n]+`          # code
    |<[^<>\s][^<>\n]*>|\S+://\S+     # links and mentions
    |[\w.+-]*@[\w.-]+|\#[\w-]+       # addresses, handles and channels
    |[-+−$€£¥]?\w*\d(?:[\w.,:/-]*\w)?%?  # numbers, and ids that hold one
    """,
    re.DOTALL | re.VERBOSE,
)
_NEGATION = re.compile(r"\b(?:not?|never|cannot|unable|fail\w*)\b|n['’]t\b", re.IGNORECASE)


def is_faithful(original: str, rewritten: str) -> bool:
    """Whether two mrkdwn texts have the same facts, in order: swapped numbers are changed facts."""
    if _FACTS.findall(original) != _FACTS.findall(rewritten):
        return False
    # A failure must stay one, and most of what was said must still be there.
    denials = [len(_NEGATION.findall(text)) for text in (original, rewritten)]
    return denials[0] == denials[1] and len(rewritten) >= len(original) / 2
