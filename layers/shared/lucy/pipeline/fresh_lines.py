"""Asking a model for fresh pools, and keeping only what is fit to post."""

import json
from collections.abc import Collection
from string import Formatter

from lucy.conversation import Json
from lucy.pipeline.humanize import CATEGORIES, Pools
from lucy.pipeline.output import process_output_sync
from lucy.pipeline.prompt import prompt_file

VARIATIONS = 6
LONGEST_LINE = 300


def pool_request() -> list[Json]:
    wanted = {
        name: {"purpose": category.purpose, "example": category.fallbacks[0]}
        for name, category in CATEGORIES.items()
    }
    return [
        {"role": "system", "content": f"{prompt_file('SOUL')}\n\n{prompt_file('utility/pools')}"},
        {"role": "user", "content": json.dumps(wanted, indent=1)},
    ]


def read_pools(answer: Json, secrets: Collection[str]) -> Pools:
    """The categories that came back whole. One short of its variations is left out."""
    pools = {}
    for name, category in CATEGORIES.items():
        offered = answer.get(name)
        lines = [
            process_output_sync(line, secrets)
            for line in (offered if isinstance(offered, list) else [])
            if isinstance(line, str) and line.strip()
        ]
        fit = list(dict.fromkeys(line for line in lines if _is_fit(line, category.fallbacks[0])))
        if len(fit) >= VARIATIONS:
            pools[name] = fit[:VARIATIONS]
    return pools


def _is_fit(line: str, example: str) -> bool:
    if len(line) > LONGEST_LINE or any(mark in line for mark in ("\n", "<", "://")):
        return False
    try:
        return _placeholders(line) == _placeholders(example)
    except ValueError:
        return False


def _placeholders(line: str) -> set[tuple[str | None, ...]]:
    return {tuple(field) for _, *field in Formatter().parse(line) if field[0] is not None}
