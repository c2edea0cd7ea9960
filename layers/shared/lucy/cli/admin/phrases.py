"""`lucy phrases`: how she words each tool, and an admin's overrides."""

import argparse
import sys

from lucy.cli.admin import target
from lucy.config import ConfigError
from lucy.pipeline.actions import is_a_wording, literally, phrase
from lucy.store import phrases


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool", nargs="?", help="as the model sees it: server__tool")
    change = parser.add_mutually_exclusive_group()
    change.add_argument("wording", nargs="?", help='its new phrase, such as "file a ticket"')
    change.add_argument("--reset", action="store_true", help="go back to the rules' phrase")
    target.add_options(parser)


def run(arguments: argparse.Namespace) -> int:
    tool, wording = arguments.tool, arguments.wording
    if (wording is not None and not is_a_wording(wording)) or (arguments.reset and not tool):
        raise ConfigError('Give a tool and up to ten plain words, verb first: "file a ticket".')
    with target.table(arguments) as table:
        if wording:
            phrases.reword(table, tool, wording, "admin")
        elif arguments.reset:
            ruled = phrase(tool)
            phrases.reword(table, tool, ruled or literally(tool), "rules" if ruled else "unread")
        found = [each for each in phrases.every(table) if tool in (None, each.tool)]
    for each in sorted(found, key=lambda each: -each.uses):
        print(f"{each.uses:>6}  {each.source:<6}  {each.tool}: {each.wording}")
    if not found:
        print(f"She has not used {tool or 'any tool'} yet.", file=sys.stderr)
    return 0
