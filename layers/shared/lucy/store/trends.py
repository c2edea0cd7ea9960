"""Who has opted in to affect trends, and their entries. No report reads these."""

from dataclasses import asdict

from lucy.store.kinds import Kind, named_in_partition
from lucy.store.table import DAY, Table, key_of
from lucy.tone.trends import KEPT_DAYS, Affect

OPTED_IN = Kind(
    "trends",
    "Who opted in to affect trends",
    lambda item, person: item["sk"] == person.user,
    "Until they opt out",
    "Their person",
)
AFFECT = Kind(
    "affect",
    "[Affect entries](tone.md#affect-trends)",
    named_in_partition,
    KEPT_DAYS * DAY,
    "Their person, and the model in their DM",
)


def opt_in(table: Table, user: str) -> None:
    item = {"read_to": f"{table.clock.now():.6f}"}
    table.put(OPTED_IN.key(name=user), item, "attribute_not_exists(#pk)")


def opt_out(table: Table, user: str) -> None:
    table.delete(OPTED_IN.key(name=user))
    erase(table, user)


def is_on(table: Table, user: str) -> bool:
    return table.get(OPTED_IN.key(name=user)) is not None


def everyone(table: Table) -> dict[str, str]:
    """Each person who has opted in, and the `ts` up to which their DM has been tagged."""
    return {item["sk"]: item["read_to"] for item in OPTED_IN.items(table)}


def add(table: Table, user: str, affect: Affect, read: tuple[str, str]) -> None:
    """Add an entry for the stretch `read` of their DM, unless they erased meanwhile."""
    key, (was, now) = AFFECT.key(user, str(affect.at)), read
    item = asdict(affect) | {"states": list(affect.states), "expires": affect.at + KEPT_DAYS * DAY}
    table.put(key, item)
    if not table.update(
        OPTED_IN.key(name=user), "SET #read_to = :now", "#read_to = :was", was=was, now=now
    ):
        table.delete(key)


def of(table: Table, user: str) -> list[Affect]:
    return [
        Affect(int(item["at"]), item["valence"], item["energy"], tuple(item["states"]))
        for item in AFFECT.items(table, user)
    ]


def erase(table: Table, user: str) -> None:
    now = f"{table.clock.now():.6f}"
    table.update(OPTED_IN.key(name=user), "SET #read_to = :now", "attribute_exists(#pk)", now=now)
    for item in list(AFFECT.items(table, user, expired_too=True)):
        table.delete(key_of(item))
