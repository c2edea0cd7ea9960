"""`lucy redrive`: list the messages that she gave up on, and replay them."""

import argparse
from dataclasses import replace
from datetime import UTC, datetime

from lucy.cli.admin import permalinks, target
from lucy.conversation import Request, Words
from lucy.local.errors import StackError
from lucy.session import log
from lucy.session.tasks import Tasks
from lucy.store import dead_letters, deletions, inbox
from lucy.store.queue import Queue, Wake
from lucy.store.table import Table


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
            writes = len(writes_of(stack.table, letter))
            is_sent = not arguments.list and replay(stack.table, stack.queue, letter)
            line = f"{name}  {at:%Y-%m-%d %H:%M} UTC  {letter.user}  writes made: {writes}"
            print(f"{line}  replayed" if is_sent else line)
    if not letters:
        print("There are no dead letters.")
    return 0


def replay(table: Table, queue: Queue, letter: Request) -> bool:
    """Queue a letter anew, or return False if it is gone. It is safe to repeat."""
    key, now = dead_letters.key_of(letter), table.clock.now()
    # Its own `ts` names a closed task. The new one is kept, so a second run makes the same message.
    change = "SET #replay = if_not_exists(#replay, :ts)"
    item = table.update(key, change, "attribute_exists(#pk)", ts=f"{now:.6f}")
    if item is None:
        return False
    if deletions.among(table, letter.provenance.sources):
        table.delete(key)
        return False
    done = tuple(writes_of(table, letter))
    again = replace(letter, ts=item["replay"], received=now, joins="", done_before=done)
    again = replace(again, account=letter.paid_by)
    if isinstance(again, Words):
        again = replace(again, action_token="")
    inbox.put(table, again)
    queue.send(Wake.of(again))
    table.delete(key)
    return True


def writes_of(table: Table, letter: Request) -> list[str]:
    """The fingerprints of the writes that it has made. Any in doubt get a card instead."""
    entries = (entry for entry in log.whole(table, letter.thread) if entry.task == letter.ts)
    if (task := Tasks(entries).get(letter.ts)) is None:
        return list(letter.done_before)
    done = (task.calls[call] for call, result in task.results.items() if result.outcome == "done")
    return [*letter.done_before, *(call.fingerprint for call in done if task.has_started(call))]
