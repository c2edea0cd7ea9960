"""A read-only SQL query over typed tables, on SQLite. It needs no sandbox, since SQLite is told to
do nothing but read them.
"""

import csv
import sqlite3
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from lucy.documents.reading.computed import Value, cell_of, shown, write_table
from lucy.documents.reading.limits import LARGEST_FILE, MB, Unreadable
from lucy.documents.reading.parts import Reading, Table

MOST_ROWS = 100_000
LONGEST_VALUE = 10 * MB
_TYPES = {"integer": "INTEGER", "number": "REAL", "date": "TEXT", "text": "TEXT"}
_READING = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)


def query(sql: str, tables: Sequence[Table], name: str, folder: Path) -> Reading:
    """The result as a table of that name. Raises `Unreadable` with what is wrong with the SQL."""
    csv.field_size_limit(LONGEST_VALUE)
    try:
        with closing(_database_for(sql, tables)) as database:
            database.set_authorizer(None)
            for table in tables:
                _load(database, table)
            database.set_authorizer(_only_reading)
            cursor = database.execute(sql)
            columns = [each[0] for each in cursor.description or ()]
            rows = (list(map(cell_of, row)) for row in _limited(cursor))
            result = replace(write_table(columns, rows, folder / "result"), name=name)
    except (sqlite3.Error, ValueError) as error:
        raise Unreadable(_Sum.fault or f"SQLite says: {error}.") from None
    return Reading(shown(result), (result,))


def _database_for(sql: str, tables: Sequence[Table]) -> sqlite3.Connection:
    """A sum over a window is left to SQLite, since an empty frame crashes one written in Python."""
    try:
        return _empty_database(sql, tables, {"sum": _Sum, "total": _Sum, "avg": _Average})
    except sqlite3.OperationalError:
        return _empty_database(sql, tables, {})


def _empty_database(
    sql: str, tables: Sequence[Table], aggregates: Mapping[str, Any]
) -> sqlite3.Connection:
    """The statement is tried on it, so that a mistake costs no loading."""
    with ExitStack() as unless_fit:
        # An empty name gives a database that spills to disk, and is gone once it is closed.
        database = unless_fit.enter_context(closing(sqlite3.connect("")))
        for table in tables:
            columns = (f"{_quoted(each.name)} {_TYPES[each.type]}" for each in table.columns)
            database.execute(f"CREATE TABLE {_quoted(table.name)} ({', '.join(columns)})")
        for name, aggregate in aggregates.items():
            database.create_aggregate(name, 1, aggregate)
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_VALUE)
        database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        if sys.version_info >= (3, 12):  # Or a misspelt "column" is taken for a string.
            database.setconfig(sqlite3.SQLITE_DBCONFIG_DQS_DML, False)
        database.set_authorizer(_only_reading)
        database.execute(f"EXPLAIN {sql}")
        unless_fit.pop_all()
    return database


def _only_reading(action: int, *_: object) -> int:
    return sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY


def _load(database: sqlite3.Connection, table: Table) -> None:
    marks = ", ".join("NULLIF(?, '')" for _ in table.columns)
    with table.path.open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file)
        next(rows)
        database.executemany(f"INSERT INTO {_quoted(table.name)} VALUES ({marks})", rows)


def _limited(rows: Iterator[tuple[Value, ...]]) -> Iterator[tuple[Value, ...]]:
    size = 0
    for number, row in enumerate(rows, 1):
        size += sum(len(value) for value in row if isinstance(value, str | bytes))
        if number > MOST_ROWS or size > LARGEST_FILE // 4:
            raise Unreadable(
                f"The result has over {MOST_ROWS:,} rows or {LARGEST_FILE // 4 // MB} MB. "
                "Group or filter it."
            )
        yield row


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class _Sum:
    """SQLite's own sum takes any text for a number, and drifts in the cents over many rows."""

    fault = ""
    """Kept here, since SQLite passes on only that a function failed."""

    def __init__(self) -> None:
        self.total, self.count = Decimal(), 0

    def step(self, value: Value) -> None:
        if isinstance(value, str | bytes):
            _Sum.fault = f"Only numbers can be added up, and {value[:40]!r} is text."
            raise TypeError
        if value is not None:
            self.total += Decimal(value if isinstance(value, int) else f"{value:.15g}")
            self.count += 1

    def finalize(self) -> float | None:
        """Never an integer, which a division would round down."""
        return float(self.total) if self.count else None


class _Average(_Sum):
    def finalize(self) -> float | None:
        return float(self.total / self.count) if self.count else None
