"""Thumbs on her replies, and the turn behind each reply.

They are apart so that neither has to come first, and so that triage writes a thumb with no read.
"""

import json
from collections import Counter
from dataclasses import asdict, dataclass

from lucy.conversation import Vote
from lucy.store.kinds import SESSION, Kind, named_as_user
from lucy.store.table import DAY, Table

REPLIES = Kind(
    "replies",
    what="Each reply's request, route and cost",
    seen_by="Operators",
    owner=named_as_user,
    lifetime=SESSION,
)
VOTES = Kind(
    "votes",
    what="Thumbs on her replies",
    seen_by="Operators",
    owner=named_as_user,
    lifetime=SESSION,
)


@dataclass(frozen=True)
class Turn:
    channel: str
    thread_ts: str
    request_ts: str
    user: str
    text: str
    is_public: bool
    depth: int
    at_work: bool
    intent: str
    tier: str
    needs: list[str]
    model: str
    dollars: float
    is_scheduled: bool


@dataclass(frozen=True)
class Rated:
    turn: Turn
    up: int
    down: int


def note_reply(table: Table, ts: str, turn: Turn, days: int) -> None:
    item = {"turn": json.dumps(asdict(turn)), "user": turn.user, "expires": table.after(days * DAY)}
    table.put(REPLIES.key(turn.channel, ts), item)


def turns_after(table: Table, channel: str, ts: str) -> list[Turn]:
    """Each once, oldest first, however many parts its reply had."""
    items = table.query("#pk = :pk AND #sk > :ts", pk=REPLIES.key(channel, ts).pk, ts=ts)
    turns = (Turn(**json.loads(text)) for text in dict.fromkeys(item["turn"] for item in items))
    return [turn for turn in turns if turn.request_ts > ts]


def vote(table: Table, cast: Vote, days: int) -> None:
    """A removal is kept too, so that the thumb does not come back with a late retry."""
    key = VOTES.key(name=f"{cast.channel}/{cast.ts}/{cast.user}/{cast.reaction}")
    item = asdict(cast) | {"expires": table.after(days * DAY)}
    table.put(key, item, "attribute_not_exists(#pk) OR #at <= :at", at=cast.at)


def rated(table: Table) -> list[Rated]:
    """Newest first. A person counts once for a turn, whichever parts of its reply they marked."""
    items = VOTES.items(table, page=1000)
    standing = [item for item in items if item["is_standing"]]
    keyed = {REPLIES.key(item["channel"], item["ts"]) for item in standing}
    turns = {key: found["turn"] for key in keyed if (found := table.get(key))}
    cast = {
        (turn, item["user"], item["is_up"])
        for item in standing
        if (turn := turns.get(REPLIES.key(item["channel"], item["ts"])))
    }
    counts = Counter((turn, is_up) for turn, _, is_up in cast)
    found_rated = [
        Rated(Turn(**json.loads(turn)), counts[turn, True], counts[turn, False])
        for turn in set(turns.values())
    ]
    return sorted(found_rated, key=lambda each: each.turn.request_ts, reverse=True)
