"""Sending a dead letter through again, as a new request in its thread."""

from dataclasses import replace

from lucy.conversation import Message
from lucy.store import inbox, keys, log
from lucy.store.queue import Queue, Wake
from lucy.store.records import Started
from lucy.store.table import DAY, Table
from lucy.store.tasks import Tasks

HELD_SECONDS = 3600
"""How long the thread refuses a write that the failed task had already made."""


def replay(table: Table, queue: Queue, letter: Message) -> bool:
    """Return False if it is gone already. Every step can be repeated, and the letter goes last."""
    key, now = keys.dead_letter(letter), table.clock.now()
    # Its own `ts` names a closed task. The new one is kept, so a second run makes the same message.
    change = "SET #replay = if_not_exists(#replay, :ts)"
    item = table.update(key, change, "attribute_exists(#pk)", ts=f"{now:.6f}")
    if item is None:
        return False
    for fingerprint in writes_of(table, letter):
        held = {"call": "(replay)", "until": now + HELD_SECONDS, "expires": table.after(DAY)}
        table.put(keys.window(letter.thread, fingerprint), held)
    again = replace(letter, ts=item["replay"], received=now, joins="", action_token="")
    inbox.put(table, again)
    queue.send(Wake.of(again))
    table.delete(key)
    return True


def writes_of(table: Table, letter: Message) -> set[str]:
    """The fingerprints of those that ran or may have, in its task or an earlier replay of it."""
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


def _is_the_same(request: Message, letter: Message) -> bool:
    if letter.schedule:  # Every run has the same text, and has a right to its own writes.
        return request.ts == letter.ts
    return (request.user, request.text) == (letter.user, letter.text)
