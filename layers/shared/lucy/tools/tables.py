"""The thread's tables by name, and SQL over them, which needs no sandbox."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import Field

from lucy.clients.apart import run_apart
from lucy.conversation import Words
from lucy.documents.reading.formats import may_hold_tables
from lucy.documents.reading.limits import Unreadable
from lucy.documents.reading.parts import CLEAN, ColumnType, Reading, Table
from lucy.provenance import Provenance
from lucy.slack.files import NoFile
from lucy.store.workspace import UNPOSTED
from lucy.text.data import as_data
from lucy.tools.files import page
from lucy.tools.thread_files import no_such, own_file, provenance_of, thread_files
from lucy.tools.tool import Arguments, Family, Result, ToolContext, ToolFailed, failing_on, tool
from lucy.workspace import LONGEST_SECONDS, AnyFile

QUERY_SECONDS = 120
MOST_FILES = 4


class Query(Arguments):
    sql: str = Field(min_length=1, max_length=20_000, pattern=r"^[^\x00]*$")


@tool(
    "read",
    "query a table",
    seconds=lambda _: LONGEST_SECONDS + QUERY_SECONDS,
    is_one_at_a_time=True,
    is_wanted_by=lambda request: (
        isinstance(request, Words) and any(may_hold_tables(file.name) for file in request.files)
    ),
)
def query_tables(arguments: Query, context: ToolContext) -> Result:
    """Run one SQLite SELECT over all rows of this thread's tables, to total, group, filter or join.
    Quote a table's name, as in FROM "sales.csv". The result is kept as a file, which make_chart and
    make_spreadsheet take.
    """
    files, sql = thread_files(context), arguments.sql.replace('""', '"').lower()
    named = [each for name, each in files.items() if may_hold_tables(name) and name.lower() in sql]
    if len(named) > MOST_FILES:
        raise ToolFailed(f"A query may use {MOST_FILES} files at most.")
    found = {each.name.lower(): each for each in _tables(context, named)}
    tables = [each for name, each in found.items() if name in sql]
    number = 1 + sum(name.startswith(f"{UNPOSTED}query-") for name in files)
    kept = own_file(context, f"{UNPOSTED}query-{number}.csv", *named)
    try:
        with TemporaryDirectory() as folder:
            reading = _run(context, arguments.sql, tables, kept.name, Path(folder))
            context.workspace.add(kept, reading.tables[0].path, reading)
    except Unreadable as error:
        others = (f'"{name}"' for name in files if may_hold_tables(name))
        known = "\n".join(map(str, found.values())) or f"The files are {', '.join(others)}."
        why = as_data("what went wrong", f"{error}\n{known}")
        return Result(why, is_error=True, provenance=provenance_of(*named))
    rows = as_data("the rows", page(context.workspace.masked(reading.text), 0))
    return Result(f"[Kept as {kept.name}]\n{rows}", provenance=provenance_of(*named))


def _run(context: ToolContext, sql: str, tables: list[Table], name: str, folder: Path) -> Reading:
    workspace = context.workspace
    fetched = [workspace.fetch(each, folder / str(at)) for at, each in enumerate(tables)]
    function, arguments = "lucy.documents.sql:query", (sql, fetched, name, folder)
    return run_apart(function, *arguments, seconds=QUERY_SECONDS, heed=workspace.heed)


@dataclass(frozen=True)
class Values:
    """A table in memory, to make a file of."""

    columns: list[str]
    rows: list[list[str | int | float | None]]
    labels: list[str]
    """The first column, as it is written."""
    provenance: Provenance


def values_in(context: ToolContext, name: str, wanted: Sequence[str], most_cells: int) -> Values:
    file, table = _table_named(context, name)
    places = {column.name: at for at, column in enumerate(table.columns)}
    if not places.keys() >= set(wanted):
        raise no_such("column", list(places))
    chosen = [places[each] for each in wanted or places]
    if table.rows * len(chosen) > most_cells:
        raise ToolFailed(f"It has over {most_cells:,} cells. Group or filter it with query_tables.")
    with TemporaryDirectory() as folder, failing_on(csv.Error):
        path = context.workspace.fetch(table, Path(folder, "table")).path
        with path.open(encoding="utf-8", newline="") as lines:
            header, *rows = ([row[at] for at in chosen] for row in csv.reader(lines))
    types = [table.columns[at].type for at in chosen]
    typed = [list(map(_value, row, types)) for row in rows]
    return Values(header, typed, [row[0] for row in rows], provenance_of(file))


def _value(cell: str, its_type: ColumnType) -> str | int | float | None:
    if not cell:
        return None
    if its_type in ("date", "text"):
        return cell
    if (number := Decimal(cell)) == number.to_integral_value():
        return int(number)
    # One with more digits than a float holds stays as it is written.
    return float(number) if Decimal(repr(float(number))) == number else cell


def _table_named(context: ToolContext, name: str) -> tuple[AnyFile, Table]:
    """A table by the name that its reading gives it, or that it has in the sandbox."""
    files = thread_files(context)
    name = name if name in files else name.removesuffix(CLEAN)
    holders = (each for its, each in files.items() if f"{name}.".startswith(f"{its}."))
    if (file := max(holders, key=lambda each: len(each.name), default=None)) is None:
        raise no_such("file", list(files))
    tables = {each.name: each for each in _tables(context, [file])}
    if name not in tables:
        raise no_such("table", list(tables))
    return file, tables[name]


def _tables(context: ToolContext, files: Iterable[AnyFile]) -> list[Table]:
    with failing_on(NoFile, Unreadable):
        return [table for file in files for table in context.workspace.read(file).tables]


FAMILY = Family([query_tables])
