"""A read-only SQL query over typed tables, on SQLite. It needs no sandbox, since SQLite is told to
do nothing but read them.
"""

import csv
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from lucy.documents.reading.computed import Value, cell_of, shown, write_table
from lucy.documents.reading.limits import LARGEST_FILE, MB, Unreadable
from lucy.documents.reading.parts import Reading, Table
from lucy.documents.sql_words import TRUE_DIVISION, keywords_in, with_true_division

MOST_ROWS = 100_000
LONGEST_VALUE = 10 * MB
_TYPES = {"integer": "INTEGER", "number": "REAL", "date": "TEXT", "text": "TEXT"}
_MAY_EMPTY_A_FRAME = {"rows", "range", "groups", "filter"}
_READING = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)


def query(sql: str, tables: Sequence[Table], name: str, folder: Path) -> Reading:
    """The result as a table of that name. Raises `Unreadable` with what is wrong with the SQL."""
    csv.field_size_limit(LONGEST_VALUE)
    sql = with_true_division(sql)
    try:
        # An empty name gives a database that spills to disk, and is gone once it is closed.
        with closing(sqlite3.connect("")) as database:
            _prepare(database, sql, tables)
            database.set_authorizer(_only_reading)
            database.execute(f"EXPLAIN {sql}").close()  # So that a mistake costs no loading.
            database.set_authorizer(None)
            for table in tables:
                _load(database, table)
            database.set_authorizer(_only_reading)
            cursor = database.execute(sql)
            columns = [each[0].replace(TRUE_DIVISION, "/") for each in cursor.description or ()]
            rows = (list(map(cell_of, row)) for row in _limited(cursor))
            result = replace(write_table(columns, rows, folder / "result"), name=name)
    except (sqlite3.Error, ValueError) as error:
        raise Unreadable(_Sum.fault or f"SQLite says: {error}.") from None
    return Reading(shown(result), (result,))


def _prepare(database: sqlite3.Connection, sql: str, tables: Sequence[Table]) -> None:
    for table in tables:
        columns = (f"{_quoted(each.name)} {_TYPES[each.type]}" for each in table.columns)
        database.execute(f"CREATE TABLE {_quoted(table.name)} ({', '.join(columns)})")
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_VALUE)
    database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    if sys.version_info >= (3, 12):  # Or a misspelt "column" is taken for a string.
        database.setconfig(sqlite3.SQLITE_DBCONFIG_DQS_DML, False)
    # A window whose first frame is empty crashes a function that is written in Python.
    if not ("over" in (words := keywords_in(sql)) and words & _MAY_EMPTY_A_FRAME):
        aggregates: dict[str, Any] = {"sum": _Sum, "total": _Sum, "avg": _Average}
        for name, aggregate in aggregates.items():
            database.create_window_function(name, 1, aggregate)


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

    def step(self, value: Value, sign: int = 1) -> None:
        if isinstance(value, str | bytes):
            _Sum.fault = "Only numbers can be added up, and one of these values is text."
            raise TypeError
        if value is not None:
            self.total += sign * Decimal(value if isinstance(value, int) else f"{value:.15g}")
            self.count += sign

    def inverse(self, value: Value) -> None:
        self.step(value, -1)

    def value(self) -> float | None:
        return float(self.total) if self.count else None

    def finalize(self) -> float | None:
        return self.value()


class _Average(_Sum):
    def value(self) -> float | None:
        return float(self.total / self.count) if self.count else None
