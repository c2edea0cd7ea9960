"""Tables that she has computed. Their spelling is a program's, so nothing in them is in doubt,
and no row or value is tidied away.
"""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path

from lucy.documents.reading.parts import Column, ColumnType, Part, Source, Table
from lucy.documents.reading.plain import Text
from lucy.documents.reading.tables.delimited import read_delimited

Value = str | bytes | int | float | None
Cell = tuple[str, ColumnType]

SHOWN_ROWS, SHOWN_CHARACTERS, SAMPLE_ROWS = 200, 12_000, 10
_INTEGER = re.compile(r"-?(?:0|[1-9]\d{0,14})", re.ASCII)
_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+|(?:\.\d+)?[eE][-+]?\d\d?)", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d[\d:.]*)?", re.ASCII)


class _Ragged(Exception):
    pass


def read_computed(source: Source) -> Iterator[Part]:
    text = Text.of(source.path)
    try:
        with text.open() as file:
            rows = filter(None, csv.reader(file, strict=True))
            if len(header := next(rows, [""])) == 1 and set(header[0]) & set(";\t|"):
                raise _Ragged
            table = write_table(
                header, (list(map(_written, row)) for row in rows), source.new_file()
            )
    except (_Ragged, csv.Error):  # A command can write anything.
        yield from read_delimited(source)
    else:
        yield from text.remarks
        yield shown(table)
        yield table


def cell_of(value: Value) -> Cell:
    """A value of SQLite's. A float keeps the fifteen digits that are not noise."""
    match value:
        case int():
            return _written(str(value))
        case float() if math.isfinite(value):
            plain = f"{Decimal(f'{value + 0:.15g}'):f}"
            return plain, "integer" if _INTEGER.fullmatch(plain) else "number"
        case bytes():
            return value.hex(), "text"
    text = "" if value is None else str(value)
    return text, "date" if _DATE.fullmatch(text) else "text"


def _written(text: str) -> Cell:
    if _INTEGER.fullmatch(text):
        return text, "integer"
    return text, "number" if _NUMBER.fullmatch(text) else cell_of(text)[1]


def write_table(header: Sequence[str], rows: Iterable[Sequence[Cell]], path: Path) -> Table:
    names, count = _unique(header), 0
    seen: list[set[ColumnType]] = [set() for _ in names]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(names)
        for row in rows:
            if len(row) != len(names):
                raise _Ragged
            for types, (text, its_type) in zip(seen, row, strict=True):
                if text:
                    types.add(its_type)
            writer.writerow(text for text, _ in row)
            count += 1
    return Table("", path, tuple(map(Column, names, map(_common, seen))), count)


def shown(table: Table) -> str:
    """The whole of a small table, or the start of a large one."""
    with table.path.open(encoding="utf-8", newline="") as file:
        if table.rows <= SHOWN_ROWS and table.path.stat().st_size <= SHOWN_CHARACTERS:
            return f"[Rows below the header: {table.rows:,}]\n{file.read().rstrip()}"
        start = "".join(islice(file, 1 + SAMPLE_ROWS)).rstrip()
    return f"[Rows below the header: {table.rows:,}. Only the first are shown]\n{start}"


def _common(types: set[ColumnType]) -> ColumnType:
    if types == {"integer", "number"}:
        return "number"
    return next(iter(types)) if len(types) == 1 else "text"


def _unique(header: Sequence[str]) -> list[str]:
    names: dict[str, str] = {}
    for number, given in enumerate(header, 1):
        name = given.strip() or f"column {number}"
        while name.lower() in names:
            name = f"{name} {number}"
        names[name.lower()] = name
    return list(names.values())
