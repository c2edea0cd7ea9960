"""The requests that have gone on in their askers' DMs, so that later words still reach them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from lucy.conversation import Envelope, Message, Thread
from lucy.store.kinds import Kind, named_in_partition
from lucy.store.table import DAY, Table

M = TypeVar("M", bound=Envelope)

MOVES = Kind(
    "moved", "Which DM thread one person's request has gone on in", named_in_partition, 3 * DAY
)


def note(table: Table, request: Message, to: Thread) -> None:
    name = f"{request.channel}/{request.thread_ts}/{request.ts}"
    item = {"dm": to.channel, "root": to.ts, "expires": MOVES.expiry(table)}
    table.put(MOVES.key(request.user, name), item)


def of(table: Table, message: Message, *, in_whole_channel: bool = False) -> list[Thread]:
    """Where the sender's requests in the message's thread have gone, the latest first."""
    start = f"{message.channel}/" + ("" if in_whole_channel else f"{message.thread_ts}/")
    where, owner = "#pk = :pk AND begins_with(#sk, :start)", MOVES.key(message.user).pk
    items = table.query(where, backwards=True, pk=owner, start=start)
    return [Thread(message.team, item["dm"], item["root"]) for item in items]


def copies(message: M, threads: Iterable[Thread]) -> list[M]:
    """One for each thread. A message is stored once in a channel, so each has another `ts`."""
    return [
        replace(moved(message, to), ts=f"{message.ts}{number or ''}")
        for number, to in enumerate(threads)
    ]


def moved(message: M, to: Thread) -> M:
    """The message as if it were written in that thread of the DM. It keeps its `ts`."""
    return replace(
        message,
        channel=to.channel,
        thread_ts=to.ts,
        moved_from=message.thread.key,
        is_dm=True,
        is_shared=False,
        joins="",
    )
