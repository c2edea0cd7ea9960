"""URLs that the model made up and wrote somewhere. No result that gives one back supplies it."""

from collections.abc import Iterable

from lucy import parallel
from lucy.store.kinds import Kind, nobody, within_of
from lucy.store.table import DAY, Table

MADE_UP = Kind("url", "Hashes of URLs that the model made up", nobody, 400 * DAY, prefix="made-up")


def note(table: Table, hashes: Iterable[str]) -> None:
    item = {"expires": MADE_UP.expiry(table)}
    parallel.each(lambda each: table.put(MADE_UP.key(each), item), hashes)


def among(table: Table, hashes: Iterable[str]) -> set[str]:
    return set(map(within_of, table.get_many(map(MADE_UP.key, hashes)).values()))
