"""The thread's tables by name, and SQL over them, which needs no sandbox."""

import csv
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import Field

from lucy.clients.apart import run_apart
from lucy.conversation import Request, Words
from lucy.documents.reading.formats import may_hold_tables
from lucy.documents.reading.limits import MB, Unreadable
from lucy.documents.reading.parts import CLEAN, ColumnType, Reading, Table
from lucy.documents.sql_words import quoted_in
from lucy.provenance import OTHERS, Provenance
from lucy.slack.files import NoFile
from lucy.store import workspace
from lucy.store.workspace import UNPOSTED
from lucy.text.data import as_data
from lucy.tools.files import page
from lucy.tools.thread_files import no_such, own_file, provenance_of, remarks_on, thread_files
from lucy.tools.tool import (
    ON_FILES,
    Arguments,
    Family,
    Result,
    ToolContext,
    ToolFailed,
    failing_on,
    tool,
)
from lucy.workspace import LONGEST_SECONDS, AnyFile

QUERY_SECONDS = 120
MOST_BYTES = 400 * MB
LARGEST_IN_MEMORY = 25 * MB
_RESULT = re.compile(rf"{UNPOSTED}query-(\d+)\.csv")


class Query(Arguments):
    sql: str = Field(min_length=1, max_length=20_000, pattern=r"^[^\x00]*$")


def _comes_with_a_table(request: Request) -> bool:
    return isinstance(request, Words) and any(may_hold_tables(each.name) for each in request.files)


@tool(
    "read",
    "query a table",
    seconds=lambda _: LONGEST_SECONDS + QUERY_SECONDS,
    is_wanted_by=_comes_with_a_table,
    **ON_FILES,
)
def query_tables(arguments: Query, context: ToolContext) -> Result:
    """Run one SQLite SELECT over all rows of this thread's tables, to total, group, filter or join.
    Quote a table's name, as in FROM "sales.csv". / never rounds down, so CAST for that. The result
    is kept as a file, which make_chart and make_spreadsheet take.
    """
    files, names = thread_files(context), quoted_in(arguments.sql)
    used = list(dict.fromkeys(filter(None, (_holder(name, files) for name in names))))
    if sum(file.size for file in used) > MOST_BYTES:
        raise ToolFailed(f"A query's files may have {MOST_BYTES // MB} MB in all.")
    readings = {file: _read(context, file) for file in used}
    found = [table for reading in readings.values() for table in reading.tables]
    tables = [each for each in found if each.name.lower() in map(str.lower, names)]
    provenance = provenance_of(*used)
    kept = own_file(context, _next_name(context), provenance.sources)
    try:
        with TemporaryDirectory() as folder:
            result = _run(context, arguments.sql, tables, kept.name, Path(folder))
            context.workspace.add(kept, result.tables[0].path, result)
    except Unreadable as error:
        others = (f'"{name}"' for name in files if may_hold_tables(name))
        known = "\n".join(map(str, found)) or f"The files are {', '.join(others)}."
        why = as_data("what went wrong", f"{error}\n{known}")
        return Result(why, is_error=True, provenance=provenance)
    rows = as_data("the rows", page(context.workspace.masked(result.text), 0))
    told = [f"[Kept as {kept.name}]", rows, _remarks(readings, files)]
    return Result("\n".join(filter(None, told)), provenance=provenance)


def _next_name(context: ToolContext) -> str:
    """One that no result has, not even one that this task may not see."""
    found = (_RESULT.fullmatch(each.name) for each in workspace.of(context.table, context.thread))
    return f"{UNPOSTED}query-{1 + max((int(each[1]) for each in found if each), default=0)}.csv"


def _run(context: ToolContext, sql: str, tables: list[Table], name: str, folder: Path) -> Reading:
    space = context.workspace
    fetched = [space.fetch(each, folder / str(at)) for at, each in enumerate(tables)]
    function, arguments = "lucy.documents.sql:query", (sql, fetched, name, folder)
    return run_apart(function, *arguments, seconds=QUERY_SECONDS, heed=space.heed)


@dataclass(frozen=True)
class Values:
    """A table in memory, to make a file of."""

    columns: list[str]
    rows: list[list[str | int | float | None]]
    labels: list[str]
    """The first column, as it is written."""
    remarks: str
    provenance: Provenance

    def noted_in(self, result: Result) -> Result:
        return replace(
            result, text=f"{result.text}\n{self.remarks}".strip(), provenance=self.provenance
        )


def values_in(context: ToolContext, name: str, wanted: Sequence[str], most_cells: int) -> Values:
    files = thread_files(context)
    name = name if name in files else name.removesuffix(CLEAN)  # As it is called in the sandbox.
    if (file := _holder(name, files)) is None:
        raise no_such("file", list(files))
    reading = _read(context, file)
    if (table := next((each for each in reading.tables if each.name == name), None)) is None:
        raise no_such("table", [each.name for each in reading.tables])
    places = {column.name: at for at, column in enumerate(table.columns)}
    if not places.keys() >= set(wanted):
        raise no_such("column", list(places))
    chosen = [places[each] for each in wanted or places]
    if table.rows * len(chosen) > most_cells or file.size > LARGEST_IN_MEMORY:
        limits = f"{most_cells:,} cells or {LARGEST_IN_MEMORY // MB} MB"
        raise ToolFailed(f"It has over {limits}. Group or filter it with query_tables.")
    with TemporaryDirectory() as folder, failing_on(csv.Error):
        path = context.workspace.fetch(table, Path(folder, "table")).path
        with path.open(encoding="utf-8", newline="") as lines:
            header, *rows = ([row[at] for at in chosen] for row in csv.reader(lines))
    types = [table.columns[at].type for at in chosen]
    typed = [list(map(_value, row, types)) for row in rows]
    return Values(
        header,
        typed,
        [row[0] for row in rows],
        _remarks({file: reading}, files),
        provenance_of(file),
    )


def _value(cell: str, its_type: ColumnType) -> str | int | float | None:
    if not cell:
        return None
    if its_type in ("date", "text"):
        return cell
    if (number := Decimal(cell)) == number.to_integral_value():
        return int(number)
    # One with more digits than a float holds stays as it is written.
    return float(number) if Decimal(repr(float(number))) == number else cell


def _holder(name: str, files: Mapping[str, AnyFile]) -> AnyFile | None:
    """The file that a table of this name would be in. SQL tells no names apart by case."""
    fitting = (its for its in files if f"{name}.".lower().startswith(f"{its}.".lower()))
    found = name if name in files else max(fitting, key=len, default="")
    return files.get(found)


def _read(context: ToolContext, file: AnyFile) -> Reading:
    try:
        return context.workspace.read(file)
    except (NoFile, Unreadable) as error:
        raise ToolFailed(f"{file.name} cannot be read. {error}", OTHERS) from None


def _remarks(readings: Mapping[AnyFile, Reading], files: Collection[str]) -> str:
    lines = [line for file, its in readings.items() for line in remarks_on(file, its, files)]
    return as_data("remarks on the files", "\n".join(lines)) if lines else ""


FAMILY = Family([query_tables])
