"""`lucy redrive`: list the messages that she gave up on, and replay them."""

import argparse
from datetime import UTC, datetime

from lucy.cli import permalinks, target
from lucy.local.errors import StackError
from lucy.store import dead_letters, replay


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "links", nargs="*", type=permalinks.parse, metavar="LINK", help="replay only these"
    )
    parser.add_argument("--list", action="store_true", help="show them, and replay none")
    target.add_options(parser)


def run(arguments: argparse.Namespace) -> int:
    with target.stack(arguments) as stack:
        letters = {permalinks.short(m.channel, m.ts): m for m in dead_letters.every(stack.table)}
        named = dict.fromkeys(permalinks.short(link.channel, link.ts) for link in arguments.links)
        if unknown := [name for name in named if name not in letters]:
            raise StackError(f"Not a dead letter, or replayed already: {', '.join(unknown)}")
        for name in named or letters:
            letter = letters[name]
            at = datetime.fromtimestamp(float(letter.ts), UTC)
            writes = len(replay.writes_of(stack.table, letter))
            is_sent = not arguments.list and replay.replay(stack.table, stack.queue, letter)
            line = f"{name}  {at:%Y-%m-%d %H:%M} UTC  {letter.user}  writes made: {writes}"
            print(line + "  replayed" * is_sent)
    if not letters:
        print("There are no dead letters.")
    return 0
