"""Asking a model for fresh pools, and keeping only what is fit to post."""

import json
import re
from collections.abc import Collection
from string import Formatter

from lucy.conversation import Json
from lucy.pipeline.categories import CATEGORIES, Category
from lucy.pipeline.humanize import Pools, is_one_plain_line
from lucy.pipeline.output import NO_ANSWER, process_output_sync
from lucy.pipeline.prompt import prompt_file

VARIATIONS = 6
_PROMISE = re.compile(
    r"\b(?:i'll|i will|we'll|let me|retrying|trying (?:again|a|another)"
    r"|i'm (?:on it|working|looking)|get back to|hang (?:on|tight)"
    r"|one (?:sec|moment)|give me a|bear with|stand by)\b"
)


def pool_request() -> tuple[str, str]:
    """The system prompt and the user message that ask a model for fresh pools."""
    wanted = {
        name: {"purpose": category.purpose, "example": category.fallbacks[0]}
        for name, category in CATEGORIES.items()
    }
    return f"{prompt_file('SOUL')}\n\n{prompt_file('utility/pools')}", json.dumps(wanted, indent=1)


def read_pools(answer: Json, secrets: Collection[str]) -> Pools:
    """The fit lines of each category. A category with fewer than `VARIATIONS` is left out."""
    pools = {}
    for name, category in CATEGORIES.items():
        offered = answer.get(name)
        lines = [
            process_output_sync(line, secrets)
            for line in (offered if isinstance(offered, list) else [])
            if isinstance(line, str) and line.strip()
        ]
        fit = list(dict.fromkeys(line for line in lines if _is_fit(line, category)))  # No repeats.
        if len(fit) >= VARIATIONS:
            pools[name] = fit[:VARIATIONS]
    return pools


def _is_fit(line: str, category: Category) -> bool:
    if line == NO_ANSWER or not is_one_plain_line(line):
        return False
    words = line.lower().replace("’", "'")
    if not re.search(category.must_say, words) or (category.is_final and _PROMISE.search(words)):
        return False
    try:
        return _placeholders(line) == _placeholders(category.fallbacks[0])
    except ValueError:
        return False


def _placeholders(line: str) -> set[tuple[str | None, ...]]:
    return {tuple(field) for _, *field in Formatter().parse(line) if field[0] is not None}
