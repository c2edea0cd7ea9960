"""Which mark parts the cells of a text. csv.Sniffer is misled by titles and by decimal commas."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from lucy.documents.reading.tables.numbers import amount

_USUAL = "\t;,|"
_RARE = "\x1f^~"
NONE = "\x1f"
_STRAY = re.compile(r'[\t;|]|,(?! )|^"|"$')


def separator(lines: Sequence[str]) -> str:
    """For a file's first lines. A tie goes to the mark that is rarer in ordinary writing."""
    fits = {mark: _fit(_split(lines, mark), mark) for mark in _USUAL}
    if any(fits.values()):
        return max(fits, key=fits.__getitem__)
    return next((mark for mark in _RARE if is_even(_split(lines, mark))), NONE)


def is_even(rows: Sequence[Sequence[str]]) -> bool:
    return len(rows) > 1 and len({len(row) for row in rows}) == 1 and len(rows[0]) > 1


def _split(lines: Sequence[str], mark: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows += csv.reader(lines, delimiter=mark, skipinitialspace=True)
    return [row for row in rows if "".join(row).strip()]


def _fit(rows: list[list[str]], mark: str) -> float:
    """How many rows it splits alike, less for each cell that another mark is left in."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths or _is_one_column(rows, mark):
        return 0
    width = max(widths, key=lambda width: (widths[width], width))
    cells = [cell for row in rows if len(row) == width for cell in row[:50]]
    clean = sum(not _STRAY.search(cell) or bool(amount(cell.strip())) for cell in cells)
    first = next(at for at, row in enumerate(rows) if len(row) > 1)
    misses_the_header = first > 0 and _STRAY.search(rows[first - 1][0])
    return widths.total() * (0.1 + clean / len(cells)) * (0.5 if misses_the_header else 1) + (
        widths[width] / len(rows)
    )


def _is_one_column(rows: list[list[str]], mark: str) -> bool:
    """Numbers such as 12,50 under a header that has no comma, or a mark in a stray row or two."""
    is_uneven = any(len(row) == 1 for row in rows)
    if (
        mark == ","
        and is_uneven
        and all(amount(",".join(row)) for row in rows[len(rows[0]) == 1 :])
    ):
        return True
    if len(rows[0]) > 1 or len(rows) < 2:
        return False
    split = [len(row) > 1 for row in rows]
    after = split[split.index(True) :]
    return sum(after) * 2 <= len(after) and not all(after[:2])
