"""Who has opted in to affect trends, and their entries. No report reads these."""

from dataclasses import asdict

from lucy.store import keys
from lucy.store.table import DAY, Table
from lucy.tone.trends import KEPT_DAYS, Affect


def opt_in(table: Table, user: str) -> None:
    item = {"read_to": f"{table.clock.now():.6f}"}
    table.put(keys.opted_in(user), item, "attribute_not_exists(#pk)")


def opt_out(table: Table, user: str) -> None:
    table.delete(keys.opted_in(user))
    erase(table, user)


def is_on(table: Table, user: str) -> bool:
    return table.get(keys.opted_in(user)) is not None


def everyone(table: Table) -> dict[str, str]:
    """Each person who has opted in, and the `ts` up to which their DM has been tagged."""
    return {item["sk"]: item["read_to"] for item in table.query("#pk = :pk", pk=keys.OPTED_IN)}


def add(table: Table, user: str, affect: Affect, read: tuple[str, str]) -> None:
    """`read` is the stretch that was tagged. If they erased meanwhile, the entry is not kept."""
    key, (was, now) = keys.affect(user, affect.at), read
    item = asdict(affect) | {"states": list(affect.states), "expires": affect.at + KEPT_DAYS * DAY}
    table.put(key, item)
    if not table.update(
        keys.opted_in(user), "SET #read_to = :now", "#read_to = :was", was=was, now=now
    ):
        table.delete(key)


def of(table: Table, user: str) -> list[Affect]:
    return [
        Affect(int(item["at"]), item["valence"], item["energy"], tuple(item["states"]))
        for item in table.query("#pk = :pk", pk=keys.affect(user, 0).pk)
    ]


def erase(table: Table, user: str) -> None:
    now = f"{table.clock.now():.6f}"
    table.update(keys.opted_in(user), "SET #read_to = :now", "attribute_exists(#pk)", now=now)
    for item in list(table.query("#pk = :pk", pk=keys.affect(user, 0).pk, expired_too=True)):
        table.delete(keys.Key(item["pk"], item["sk"]))
