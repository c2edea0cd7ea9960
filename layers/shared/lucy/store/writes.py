"""The admins' log of writes: who asked, who approved, which tool and how it ended.

It holds no argument and no result, so it has no conversation's words.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

from lucy.conversation import Json, fields_of
from lucy.store import days
from lucy.store.kinds import Kind
from lucy.store.table import DAY, Table

_PEOPLE = ("user", "approver")
FORGOTTEN = "forgotten"


def _unname(table: Table, item: Json, user: str) -> None:
    """The entry stays, since the write was made."""
    table.restore(item | {each: FORGOTTEN for each in _PEOPLE if item[each] == user})


WRITES = Kind(
    "writes",
    "The [log of writes](admin.md#the-log-of-writes), with none of their words",
    lambda item, person: person.user in map(item.get, _PEOPLE),
    days.MOST_DAYS * DAY,
    "Admins",
    scrub=_unname,
)


@dataclass(frozen=True)
class Write:
    at: float
    user: str
    tool: str
    outcome: str
    channel: str = ""
    thread_ts: str = ""
    """Empty in a DM."""
    approver: str = ""
    is_scheduled: bool = False


def note(table: Table, write: Write, name: str) -> None:
    """`name` tells it from another of the same moment. Noted again, it takes the new outcome."""
    key = days.key(WRITES, write.at, f"{write.at:.3f}#{name}")
    table.put(key, asdict(write) | {"expires": int(write.at) + int(WRITES.lifetime)})


def newest_first(table: Table, count: int, page: int = 1_000) -> Iterator[Write]:
    """The writes of so many days, today included."""
    for item in days.newest_first(table, WRITES, count, page):
        item["at"] = float(item["at"])
        yield Write(**fields_of(Write, item))
