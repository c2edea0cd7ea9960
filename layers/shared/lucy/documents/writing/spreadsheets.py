"""A table as CSV or XLSX, in which no text can become a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from unicodedata import east_asian_width

from lucy.documents.writing.figures import digits_of, exact, places_of
from lucy.documents.writing.made import Made, remark

Value = str | bool | int | float | None
Rows = Sequence[Sequence[Value]]

_STARTS_A_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_NEGATIVE = re.compile(r"-\d+(?:\.\d+)?", re.ASCII)
# Where the list separator is a semicolon, Excel starts a cell after one, whatever the quotes.
_FORMULA_WITHIN = re.compile(r'(?<=[;\t\r\n])(?=[ "]*(?:[=@]|[+-][^\s\d]|[+-][^;\r\n]*[(|!]))')
_NAMES_A_THING = re.compile(r"(?:\b|_)(?:id|year|no|zip|code|number)\W*$|#", re.IGNORECASE)
# Excel reads `_x0041_` as "A", unless it is stored in two runs.
_WITHIN_AN_ESCAPE = re.compile(r"(?<=_)(?=x[0-9A-Fa-f]{4}_)")
_WIDEST = 60
_DIGITS, _PLACES = 15, 30
"""The most significant digits, and decimal places, that Excel shows."""


def as_csv(columns: Sequence[str], rows: Rows) -> Made:
    out, table = io.StringIO(), [columns, *rows]
    csv.writer(out).writerows(map(_csv_field, row) for row in table)
    changed = (v for row in table for v in row if isinstance(v, str) and _csv_field(v) != v)
    return Made(
        out.getvalue().encode("utf-8-sig"),  # Without the mark, Excel guesses a local encoding.
        remark("Given an apostrophe against formulas, which .xlsx does not need", changed),
    )


def _csv_field(value: Value) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, str):
        return f"{exact(value):f}"
    is_formula = _STARTS_A_FORMULA.match(value) and not _NEGATIVE.fullmatch(value)
    return ("'" if is_formula else "") + _FORMULA_WITHIN.sub("'", value)


def as_xlsx(columns: Sequence[str], rows: Rows) -> Made:
    # Imported here, since a CSV needs none of it.
    from openpyxl import Workbook
    from openpyxl.cell.rich_text import CellRichText
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter

    book = Workbook()
    book.properties.creator = "Lucy"
    sheet = book.worksheets[0]
    top, wrapped = Alignment(vertical="top"), Alignment(vertical="top", wrap_text=True)
    for x, heading in enumerate(columns, 1):
        values = [_storable(row[x - 1]) for row in rows]
        numbers = _numbers(values)
        pattern = _number_format(heading, numbers)
        widest = _width(heading) + 2  # The filter's button covers some of the heading.
        for y, value in enumerate([heading, *values], 1):
            cell, width = sheet.cell(y, x, value), _width(value, pattern)
            widest = max(widest, width)
            cell.alignment = wrapped if width > _WIDEST or "\n" in str(value) else top
            if isinstance(value, str):
                if len(runs := _WITHIN_AN_ESCAPE.split(value)) > 1:
                    cell.value = CellRichText(runs)
                # The type keeps it text when the file opens, the prefix when it is edited.
                cell.data_type, cell.quotePrefix = "s", bool(_STARTS_A_FORMULA.match(value))
            elif value is not None and not isinstance(value, bool):
                # Written out here, since openpyxl would round it to sixteen digits.
                cell.value = repr(value)
                cell.data_type, cell.number_format = "n", pattern
        head = sheet.cell(1, x)
        head.font = Font(name="Calibri", size=11, bold=True, color="FFFFFF")
        head.fill = PatternFill("solid", fgColor="1F3A5F")
        if numbers:
            head.alignment = Alignment(horizontal="right", vertical="top", indent=2)
        sheet.column_dimensions[get_column_letter(x)].width = min(max(widest, 6), _WIDEST) + 3
    sheet.freeze_panes, sheet.print_title_rows = "A2", "1:1"
    sheet.auto_filter.ref = sheet.dimensions
    out = io.BytesIO()
    book.save(out)
    stored = _numbers(_storable(value) for row in rows for value in row)
    long = (repr(number) for number in stored if digits_of(number) > _DIGITS)
    return Made(out.getvalue(), remark(f"Stored whole, but Excel shows {_DIGITS} digits of", long))


def _numbers(values: Iterable[Value]) -> list[float]:
    return [v for v in values if isinstance(v, int | float) and not isinstance(v, bool)]


def _storable(value: Value) -> Value:
    """Turn a whole number of over 15 digits into text, since Excel would zero the later ones."""
    if isinstance(value, int | float) and abs(value) >= 10**_DIGITS and digits_of(value) > _DIGITS:
        return f"{exact(value):f}"
    return value


def _number_format(heading: str, numbers: Sequence[float]) -> str:
    """A format that shows every digit of each number."""
    places = max(map(places_of, numbers), default=0)
    if places > _PLACES or any(abs(number) >= 10**_DIGITS for number in numbers):
        return "0.0" + "#" * (_DIGITS - 2) + "E+00"
    if not places:
        are_years = all(1900 <= number <= 2100 for number in numbers)
        return "0" if are_years or _NAMES_A_THING.search(heading) else "#,##0"
    return "#,##0.00" + ("0" if places <= 6 else "#") * (places - 2)


def _width(value: Value, pattern: str = "") -> int:
    if isinstance(value, int | float):  # Excel shows #### for a number that is too wide.
        return (
            len(pattern) + 1 if "E" in pattern else len(f"{value:,.0f}{pattern.partition('.')[2]}.")
        )
    lines = (value or "").split("\n")
    return max(sum(2 if east_asian_width(c) in ("W", "F") else 1 for c in line) for line in lines)
