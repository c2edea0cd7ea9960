"""A table as CSV or XLSX, in which no text can become a formula."""

import csv
import io
import re
from collections.abc import Sequence
from decimal import Decimal
from unicodedata import east_asian_width

Value = str | bool | int | float | None
Rows = Sequence[Sequence[Value]]

_STARTS_A_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_NEGATIVE = re.compile(r"-\d+(?:\.\d+)?", re.ASCII)
# Where the list separator is a semicolon, Excel starts a cell after one, whatever the quotes.
_FORMULA_WITHIN = re.compile(r'(?<=[;\t\r\n])(?=[ "]*(?:[=@]|[+-][^\s\d]|[+-][^;\r\n]*[(|!]))')
_NAMES_A_THING = re.compile(r"(?:\b|_)(?:id|year|no|zip|code|number)\W*$|#", re.IGNORECASE)
_WIDEST = 60


def as_csv(columns: Sequence[str], rows: Rows) -> bytes:
    out = io.StringIO()
    csv.writer(out).writerows([_csv_field(value) for value in row] for row in [columns, *rows])
    return out.getvalue().encode("utf-8-sig")  # Without the mark, Excel guesses a local encoding.


def _csv_field(value: Value) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, str):
        return str(value) if isinstance(value, int) else f"{_decimal(value):f}"
    is_formula = _STARTS_A_FORMULA.match(value) and not _NEGATIVE.fullmatch(value)
    return ("'" if is_formula else "") + _FORMULA_WITHIN.sub("'", value)


def _decimal(number: float) -> Decimal:
    """Round to Excel's fifteen digits, which also drops the noise from a sum such as 0.1 + 0.2."""
    return Decimal(f"{number:.15g}")


def as_xlsx(columns: Sequence[str], rows: Rows) -> bytes:
    # Imported here, since a CSV needs none of it.
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter

    book = Workbook()
    book.properties.creator = "Lucy"
    sheet = book.worksheets[0]
    top, wrapped = Alignment(vertical="top"), Alignment(vertical="top", wrap_text=True)
    for x, heading in enumerate(columns, 1):
        values = [_storable(row[x - 1]) for row in rows]
        numbers = [v for v in values if isinstance(v, int | float) and not isinstance(v, bool)]
        places = max((-int(_decimal(n).as_tuple().exponent) for n in numbers), default=0)
        pattern = _number_format(heading, numbers, places)
        widest = _width(heading, 0) + 2  # The filter's button covers some of the heading.
        for y, value in enumerate([heading, *values], 1):
            cell, width = sheet.cell(y, x, value), _width(value, places)
            widest = max(widest, width)
            cell.alignment = wrapped if width > _WIDEST or "\n" in str(value) else top
            if isinstance(value, str):
                # The type keeps it text when the file opens, the prefix when it is edited.
                cell.data_type, cell.quotePrefix = "s", bool(_STARTS_A_FORMULA.match(value))
            elif not isinstance(value, bool):
                cell.number_format = pattern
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
    return out.getvalue()


def _storable(value: Value) -> Value:
    """Turn a whole number of over 15 digits into text, since Excel would zero the later ones."""
    return str(value) if isinstance(value, int) and abs(value) >= 10**15 else value


def _number_format(heading: str, numbers: Sequence[float], places: int) -> str:
    if places <= 0:
        are_years = all(1900 <= number <= 2100 for number in numbers)
        return "0" if are_years or _NAMES_A_THING.search(heading) else "#,##0"
    if any(0 < abs(number) < 1e-4 for number in numbers):
        return "General"
    return "#,##0." + "0" * min(max(places, 2), 6)


def _width(value: Value, places: int) -> int:
    if isinstance(value, int | float):
        return len(f"{value:,.{min(max(places, 2), 6)}f}")
    lines = (value or "").split("\n")
    return max(sum(2 if east_asian_width(c) in ("W", "F") else 1 for c in line) for line in lines)
