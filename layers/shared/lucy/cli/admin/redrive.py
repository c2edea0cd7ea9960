"""`lucy redrive`: list the messages that she gave up on, and replay them."""

import argparse
from dataclasses import replace
from datetime import UTC, datetime

from lucy.cli.admin import permalinks, target
from lucy.conversation import Request, ScheduledRun, Words
from lucy.local.errors import StackError
from lucy.session import log
from lucy.session.records import Started
from lucy.session.tasks import Tasks
from lucy.store import dead_letters, inbox
from lucy.store.queue import Queue, Wake
from lucy.store.table import Table
from lucy.store.windows import WINDOWS

HELD_SECONDS = 3600
"""How long the thread refuses a write that the failed task had already made."""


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
    for fingerprint in writes_of(table, letter):
        held = {"call": "(replay)", "until": now + HELD_SECONDS, "expires": WINDOWS.expiry(table)}
        table.put(WINDOWS.key(letter.thread.key, fingerprint), held)
    again = replace(letter, ts=item["replay"], received=now, joins="")
    if isinstance(again, Words):
        again = replace(again, action_token="")
    inbox.put(table, again)
    queue.send(Wake.of(again))
    table.delete(key)
    return True


def writes_of(table: Table, letter: Request) -> set[str]:
    """The fingerprints of writes that ran or may have, in its task or an earlier replay."""
    entries = log.whole(table, letter.thread)
    found = set()
    for name in {entry.task for entry in entries}:
        # One at a time, since a compaction in a later task would hide this one.
        task = Tasks(entry for entry in entries if entry.task == name).get(name)
        if task and _is_the_same(task.request, letter):
            failed = {call for call, result in task.results.items() if result.outcome == "failed"}
            ran = {each.call for each in task.all(Started) if each.risk != "read"} - failed
            found |= {task.calls[call].fingerprint for call in ran}
    return found


def _is_the_same(request: Request, letter: Request) -> bool:
    # Every run has the same text, and has a right to its own writes.
    if isinstance(letter, ScheduledRun):
        return request.ts == letter.ts
    return (request.user, request.text) == (letter.user, letter.text)
