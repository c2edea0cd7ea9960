"""What a header of one or more rows calls each column."""

from collections.abc import Sequence

from lucy.documents.reading.tables.grid import STORED, Row
from lucy.documents.reading.tables.header import holds_units
from lucy.documents.reading.tables.sheet import Span


def names_of(rows: Sequence[Row], columns: Sequence[int], merged: Sequence[Span]) -> dict[int, str]:
    """Each column's name, with those of the groups that it is in: `First half / Plan`."""
    found: dict[int, list[str]] = {at: [] for at in columns}
    for row in rows:
        is_units = row is not rows[0] and holds_units(row)
        is_groups = row is not rows[-1] and not holds_units(rows[rows.index(row) + 1])
        for at, cell in _spread(row, columns, merged, is_groups).items():
            name = " ".join(cell.lstrip(STORED).split())
            if is_units and found[at]:
                found[at][-1] += "" if name == "-" else f" ({name.strip('()[]')})"
            else:
                found[at].append(name)
    return {at: " / ".join(parts) for at, parts in found.items()}


def _spread(
    row: Row, columns: Sequence[int], merged: Sequence[Span], is_groups: bool
) -> dict[int, str]:
    """A row's cells over all the columns that they stand for."""
    spans = {span.columns.start: span.columns for span in merged if span.rows.start == row.number}
    cells, start = {}, None
    for at in columns:
        start = at if at in row.cells else start
        # Saved as CSV, a merged cell leaves empty ones to its right.
        reach = range(columns[-1] + 1 if is_groups and not spans else 0)
        if start is not None and (at == start or at in spans.get(start, reach)):
            cells[at] = row.cells[start]
    return cells
