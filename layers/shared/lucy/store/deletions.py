"""The messages and notes that have been deleted, for as long as a session could still show one."""

from collections import defaultdict
from collections.abc import Collection

from lucy import parallel
from lucy.provenance import DOCUMENTS
from lucy.store.changes import Change, putting
from lucy.store.kinds import SESSION, Kind, nobody
from lucy.store.table import DAY, Table

DELETIONS = Kind(
    "deleted", "The ids of deleted messages, forgotten notes and removed pages", nobody, SESSION
)


def note(table: Table, source: str, days: int) -> None:
    table.write(noting(table, source, days))


def noting(table: Table, source: str, days: int) -> Change:
    # A day longer, since a task that had just read it may yet write it to its log.
    return putting(DELETIONS.key(*source.split("/")), {"expires": table.after((days + 1) * DAY)})


def take_back(table: Table, source: str) -> None:
    table.delete(DELETIONS.key(*source.split("/")))


def among(table: Table, sources: Collection[str]) -> set[str]:
    """Those of the sources that have been deleted, with one request for each place."""
    names = defaultdict(set)
    for source in sources:
        place, name = source.split("/")
        names[place].add(name)

    def deleted_in(place: str) -> set[str]:
        if place == DOCUMENTS:  # These pile up for years, so a span of them could be long.
            found = table.get_many(DELETIONS.key(place, name) for name in names[place])
            return {f"{place}/{key.sk}" for key in found}
        where, span = "#pk = :pk AND #sk BETWEEN :first AND :last", sorted(names[place])
        items = table.query(where, pk=DELETIONS.key(place).pk, first=span[0], last=span[-1])
        return {f"{place}/{item['sk']}" for item in items if item["sk"] in names[place]}

    return set().union(*parallel.each(deleted_in, names))
