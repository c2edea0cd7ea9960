"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from lucy.documents.reading.limits import Unreadable, decoded
from lucy.documents.reading.table import Table, tidy


def read_delimited(content: bytes) -> list[Table]:
    text = decoded(content)
    if text.startswith("```"):  # Copied from a chat, with its fence.
        text = "\n" + text.partition("\n")[2].rstrip().removesuffix("```")
    if hint := re.match(r'"?sep=(.)"?[\r\n]', text):  # Excel's own first line.
        text = text[hint.end() - 1 :]
    # csv.Sniffer is misled by titles and by decimal commas. A tie goes to the rarer mark.
    delimiter = hint[1] if hint else max("\t;,|", key=lambda mark: _fit(text[:100_000], mark))
    rows = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        table = tidy(rows)
    except csv.Error as error:
        why = f"It is not valid CSV at line {rows.line_num} ({error}). Check its quotes."
        raise Unreadable(why) from None
    return [table] if table else []


def _fit(sample: str, delimiter: str) -> int:
    """How well a delimiter fits: the most rows that it splits into the same number of cells."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows += islice(csv.reader(_lines(sample), delimiter=delimiter, skipinitialspace=True), 200)
    rows = [row for row in rows if any(row)]
    # One column of numbers such as 12,50, under a header that has no comma.
    is_one_column = delimiter == "," and len(rows) > 1 and len(rows[0]) == 1
    if is_one_column and all(re.fullmatch(r"-?[\d.]+(,[\d.]+)*", ",".join(r)) for r in rows[1:]):
        return 0
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _lines(text: str) -> io.StringIO:
    return io.StringIO(text, newline=None)
