"""Which stack a command is for. A checkout remembers the one that setup last deployed."""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path

FILE = ".deployment"
"""In the checkout. The Makefile includes it."""


@dataclass(frozen=True)
class Place:
    stack: str = "lucy"
    region: str | None = None
    """None for that of the operator's profile."""


def add_options(parser: argparse.ArgumentParser) -> None:
    last = "default: the one that setup last deployed from this checkout"
    parser.add_argument("--stack", type=_stack_name, help=f"{last}, or lucy")
    parser.add_argument("--region", help=f"{last}, or your profile's")


def _stack_name(text: str) -> str:
    # These limits are those of the schedule group and the parameters' path, which use the name.
    if not re.fullmatch(r"(?!aws|ssm)[a-z][a-z0-9-]{0,59}", text, re.IGNORECASE):
        raise argparse.ArgumentTypeError(
            "use up to 60 letters, digits and hyphens, starting with a letter but not aws or ssm"
        )
    return text


def chosen(arguments: argparse.Namespace) -> Place:
    """The remembered place, unless a flag names another. Two stacks never lend each other parts."""
    last = remembered()
    if arguments.stack in (None, last.stack) and arguments.region in (None, last.region):
        return last
    return Place(arguments.stack or Place.stack, arguments.region)


def remember(checkout: Path, stack: str, region: str) -> None:
    (checkout / FILE).write_text(f"LAST_STACK={stack}\nLAST_REGION={region}\n", encoding="utf-8")


def find_checkout() -> Path | None:
    folders, marks = (Path.cwd(), *Path.cwd().parents), ("template.yaml", "layers/shared/lucy")
    return next((each for each in folders if all((each / mark).exists() for mark in marks)), None)


def remembered() -> Place:
    if not (checkout := find_checkout()) or not (checkout / FILE).exists():
        return Place()
    lines = (checkout / FILE).read_text(encoding="utf-8-sig").splitlines()
    values = {name.strip(): v.strip() for name, _, v in (line.partition("=") for line in lines)}
    return Place(values.get("LAST_STACK") or Place.stack, values.get("LAST_REGION") or None)
