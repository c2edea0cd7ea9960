"""Routine messages that vary: picked from a pool, or written for the moment."""

import json
import random
import re
from collections.abc import Callable, Mapping, Sequence

from lucy.pipeline.answers import prose
from lucy.pipeline.categories import CATEGORIES

Pools = Mapping[str, Sequence[str]]

FALLBACKS: Pools = {name: category.fallbacks for name, category in CATEGORIES.items()}
HUMANIZE_SECONDS = 2
LONGEST_LINE = 300

_CLAIMS_A_RESULT = re.compile(
    r"\b(?:done|finished|completed?|found|sent|\w{3,}ed (?:it|the|your|a)|i(?:'ve| have) \w+ed)\b",
    re.IGNORECASE,
)


def pick(category: str, pools: Pools = FALLBACKS, **arguments: str) -> str:
    """One line of the category, as mrkdwn, with its placeholders filled in."""
    return random.choice(pools.get(category) or FALLBACKS[category]).format(**arguments)


def humanize(
    intent: str,
    context: str = "",
    task_hint: str = "",
    user_name: str = "",
    *,
    ask: Callable[[str, float], str],
    fallback: str,
) -> str:
    """A line about work in hand, or `fallback` if no fit one comes in time.

    `ask(material, seconds)` is the utility model, and answers nothing when it fails or is late.
    """
    from lucy.pipeline.output import NO_ANSWER, process_output_sync  # Triage needs only `pick`.

    given = {"say": intent, "context": context, "task": task_hint, "to": user_name}
    written = prose(ask(json.dumps(given, ensure_ascii=False), HUMANIZE_SECONDS)).strip('"')
    line = process_output_sync(written)
    is_true = line != NO_ANSWER and not _CLAIMS_A_RESULT.search(line)
    return line if is_true and is_one_plain_line(line) else fallback


def is_one_plain_line(mrkdwn: str) -> bool:
    return len(mrkdwn) <= LONGEST_LINE and not any(mark in mrkdwn for mark in ("\n", "<", "://"))
