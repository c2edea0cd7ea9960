"""Files that she makes. Each writer is imported when its tool runs, to spare every cold start."""

import re
import unicodedata
from typing import Annotated, Literal

from pydantic import Field

from lucy.conversation import NewFile
from lucy.pipeline.secrets import mask
from lucy.tools.tool import Arguments, Family, Result, ToolContext, ToolFailed, failing_on, tool

MOST_CELLS, MOST_CHARACTERS, LONGEST_CELL = 50_000, 1_000_000, 32_767
MOST_BARS = 200
# XML cannot hold control characters, and an override can make a text read as another.
_UNFIT = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
Name = Annotated[str, Field(min_length=1, max_length=200)]
Label = Annotated[str, Field(max_length=200)]


class Spreadsheet(Arguments):
    name: Name = Field(description="Ends in .xlsx or .csv")
    columns: list[Label] = Field(min_length=1, max_length=100)
    rows: list[list[str | bool | int | float | None]] = Field(max_length=10_000)


@tool("read", "make a spreadsheet")
def make_spreadsheet(arguments: Spreadsheet, context: ToolContext) -> Result:
    """Put a spreadsheet in the thread. Give numbers as numbers. Formulas stay text."""
    from lucy.documents.writing.spreadsheets import as_csv, as_xlsx

    _check_table(arguments)
    is_csv = arguments.name.strip().lower().endswith(".csv")
    columns = [_clean(column, context) for column in arguments.columns]
    rows = [
        [_clean(v, context) if isinstance(v, str) else v for v in row] for row in arguments.rows
    ]
    content = (as_csv if is_csv else as_xlsx)(columns, rows)
    file = NewFile(_file_name(arguments.name, "csv" if is_csv else "xlsx", context), content)
    return Result(f"Rows: {len(rows):,}. Columns: {len(columns)}.", note=file.name, files=(file,))


def _check_table(table: Spreadsheet) -> None:
    width = len(table.columns)
    size = sum(len(value) for row in table.rows for value in row if isinstance(value, str))
    if width * len(table.rows) > MOST_CELLS or size > MOST_CHARACTERS:
        raise ToolFailed(f"The most is {MOST_CELLS:,} cells and {MOST_CHARACTERS:,} characters.")
    for number, row in enumerate(table.rows, 1):
        if len(row) != width:
            raise ToolFailed(f"Row {number} has {len(row)} values for {width} columns.")
        if any(isinstance(value, str) and len(value) > LONGEST_CELL for value in row):
            raise ToolFailed(f"Row {number} has a cell of over {LONGEST_CELL:,} characters.")
        if any(isinstance(value, int | float) and not abs(value) < 1e300 for value in row):
            raise ToolFailed(f"Row {number} has a number that is too large or not finite.")


class Pdf(Arguments):
    name: Name
    title: Name
    markdown: str = Field(min_length=1, max_length=100_000)


@tool("read", "make a PDF")
def make_pdf(arguments: Pdf, context: ToolContext) -> Result:
    """Put a PDF in the thread: headings, lists, tables, links and code. No images or HTML."""
    from lucy.documents.writing.reports import DoesNotFit, as_pdf

    title = _label(arguments.title, context)
    with failing_on(DoesNotFit):
        content, shown = as_pdf(title, _clean(arguments.markdown, context))
    file = NewFile(_file_name(arguments.name, "pdf", context), content)
    images = " Images were left out." if re.search(r"!\[[^\[\]]*\]\(", arguments.markdown) else ""
    return Result(f"Made.{images}{_gaps(shown)}", note=file.name, files=(file,))


class Series(Arguments):
    name: Label = ""
    values: list[Annotated[float, Field(gt=-1e15, lt=1e15)] | None] = Field(
        description="One for each label, null for a gap"
    )


class Plot(Arguments):
    name: Name
    title: Name
    kind: Literal["bar", "horizontal_bar", "line", "pie"]
    labels: list[Label] = Field(min_length=1, max_length=400)
    series: list[Series] = Field(min_length=1, max_length=8)
    prefix: str = Field("", max_length=8, description="Before each figure, as in $")
    suffix: str = Field("", max_length=8, description="After each figure, as in %")


@tool("read", "make a chart")
def make_chart(arguments: Plot, context: ToolContext) -> Result:
    """Put a chart in the thread, as a PNG."""
    from lucy.documents.writing.charts import Chart, draw

    _check_plot(arguments)
    title = _label(arguments.title, context)
    labels = [_label(each, context) for each in arguments.labels]
    series = [(_label(each.name, context), each.values) for each in arguments.series]
    units = _clean(arguments.prefix, context), _clean(arguments.suffix, context)
    content = draw(Chart(title, arguments.kind, labels, series, *units))
    file = NewFile(_file_name(arguments.name, "png", context), content)
    shown = "".join([title, *labels, *units, *(name for name, _ in series)])
    return Result(f"Made.{_gaps(shown)}", note=file.name, files=(file,))


def _check_plot(plot: Plot) -> None:
    count = len(plot.labels)
    if any(len(each.values) != count for each in plot.series):
        raise ToolFailed(f"Each series needs {count} values, one for each label.")
    values = [value for each in plot.series for value in each.values if value is not None]
    if not values:
        raise ToolFailed("There is no value to draw.")
    if plot.kind == "pie" and (len(plot.series) > 1 or min(values) < 0 or not any(values)):
        raise ToolFailed("A pie takes one series, with no negatives and not all zero. Use bars.")
    if plot.kind.endswith("bar") and count * len(plot.series) > MOST_BARS:
        raise ToolFailed(f"The most is {MOST_BARS} bars. Group the smallest, or draw a line.")


def _clean(text: str, context: ToolContext) -> str:
    # Removed first, since one in the middle of a secret would hide it from the mask.
    return mask(_UNFIT.sub("", re.sub(r"\r\n?|[\v\f]", "\n", text)), context.settings.secrets)


def _label(text: str, context: ToolContext) -> str:
    return " ".join(_clean(text, context).split())


def _file_name(wanted: str, ending: str, context: ToolContext) -> str:
    last = re.split(r"[/\\]", _label(wanted, context))[-1]
    stem = re.sub(r"\.(?:csv|xlsx?|pdf|png|jpe?g|svg)$", "", last, flags=re.IGNORECASE)
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c in " ._-" else "_" for c in stem)
    short = kept.encode()[:120].decode(errors="ignore")
    return f"{short.strip(' ._-') or 'file'}.{ending}"


def _gaps(shown: str) -> str:
    from lucy.documents.writing.fonts import BOX, unprintable

    if not (missing := unprintable(shown)):
        return ""
    listed = ", ".join(f"{each} (U+{ord(each):04X})" for each in missing[:20])
    more = f" and {len(missing) - 20} more" if len(missing) > 20 else ""
    return f" No font has these, so they print as {BOX}: {listed}{more}. Say so, or replace them."


FAMILY = Family([make_spreadsheet, make_pdf, make_chart], topic="spreadsheets, PDFs, charts")
