"""Finding the task behind a message in Slack."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lucy.conversation import Thread
from lucy.store import feedback, keys, log
from lucy.store.records import Entry, Joined, Opened, Posted
from lucy.store.table import Table


@dataclass(frozen=True)
class Trace:
    entries: list[Entry]
    is_public: bool
    """As noted with her last reply in the channel. With none, it counts as private."""


def find(table: Table, channel: str, ts: str, thread_ts: str) -> Trace | None:
    """`ts` is a request, a message that joined one, a reply or a card."""
    if reply := table.get(keys.reply(channel, ts)):
        turn = feedback.Turn(**json.loads(reply["turn"]))
        ts, thread_ts = turn.request_ts, turn.thread_ts
    for thread in _threads(table, channel, thread_ts):
        entries = log.whole(table, thread)
        if task := next((entry.task for entry in entries if _is_about(entry, ts)), None):
            own = [entry for entry in entries if entry.task == task]
            return Trace(own, _is_public(table, channel))
    return None


def _threads(table: Table, channel: str, likely: str) -> Iterator[Thread]:
    """A link names no workspace, and a line at the top of a DM may have joined another thread."""
    seen = set()
    for item in table.scan(log.PARTITIONS):
        if (thread := log.thread_of(item["pk"])).channel == channel:
            for each in (replace(thread, ts=likely), thread):
                if each not in seen:
                    seen.add(each)
                    yield each


def _is_about(entry: Entry, ts: str) -> bool:
    record = entry.record
    if isinstance(record, Opened | Joined):
        return record.message.ts == ts
    return isinstance(record, Posted) and record.ts == ts


def _is_public(table: Table, channel: str) -> bool:
    replies = table.query("#pk = :pk", pk=keys.reply(channel, "").pk, backwards=True, page=1)
    last = next(replies, None)
    return last is not None and bool(json.loads(last["turn"])["is_public"])
