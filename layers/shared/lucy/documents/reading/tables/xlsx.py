"""XLSX: each visible sheet is a table."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

from lucy.documents.reading.limits import MOST_CELLS, Unreadable, checked_archive, parsing
from lucy.documents.reading.numbers import Exact
from lucy.documents.reading.table import TOO_MANY_CELLS, Table, tidy


def read_xlsx(content: bytes) -> list[Table]:
    import openpyxl

    tables, cells = [], 0
    with parsing("an XLSX workbook"):
        values, formulas = (
            openpyxl.load_workbook(checked_archive(content), read_only=True, data_only=only)
            for only in (True, False)
        )
        hidden = [sheet.title for sheet in values.worksheets if sheet.sheet_state != "visible"]
        notes = [f"Hidden sheets, left out: {', '.join(hidden)}"] if hidden else []
        for sheet in (each for each in values.worksheets if each.title not in hidden):
            if table := tidy(_rows(sheet, formulas[sheet.title]), f"Sheet: {sheet.title}", *notes):
                tables.append(table)
                notes, cells = [], cells + len(table.rows) * len(table.rows[0])
            if cells > MOST_CELLS:
                raise Unreadable(TOO_MANY_CELLS)
    return tables


def _rows(values: Any, formulas: Any) -> Iterator[list[str]]:
    # Many programs write a wrong size, which would cut the sheet short.
    values.reset_dimensions()
    formulas.reset_dimensions()
    for row, sources in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        yield [_text(cell, source) for cell, source in zip(row, sources, strict=True)]


def _text(cell: Any, source: Any) -> str:
    match value := cell.value:
        case None if source.data_type == "f" and cell.data_type != "str":
            return f"[not calculated: {getattr(source.value, 'text', source.value)}]"
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() if re.fullmatch("00+", cell.number_format or ""):  # An id shown with zeros.
            return Exact(str(value).zfill(len(cell.number_format)))
        case int():
            return Exact(value)
        case float():
            return Exact(f"{value:.15g}")  # All the digits that Excel keeps.
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return str(value)
