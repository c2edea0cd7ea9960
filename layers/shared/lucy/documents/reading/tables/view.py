"""A table as the model sees it: whole if it is small, and else its columns and first rows."""

from collections.abc import Iterator, Sequence
from itertools import islice

from lucy.documents.reading.tables import header
from lucy.documents.reading.tables.grid import STORED, Row
from lucy.documents.reading.tables.layout import Layout, filled_down
from lucy.documents.reading.tables.names import names_of
from lucy.documents.reading.tables.sheet import (
    MOST_ROWS_SHOWN,
    NOT_CALCULATED,
    Place,
    Sheet,
    address,
    letters,
)
from lucy.documents.reading.tables.typed import Tally, Typed

SAMPLE_ROWS = 10
_LONGEST_SAMPLE_CELL = 300
MOST_LISTED = 50


class View:
    def __init__(
        self, sheet: Sheet, layout: Layout, typed: Typed, *, is_large: bool = False
    ) -> None:
        self.sheet, self.layout, self.typed = sheet, layout, typed
        self.is_large = is_large or typed.table.rows > MOST_ROWS_SHOWN or sheet.is_wordy
        rows = (row for batch in filled_down(sheet, layout.body) for row in batch.rows())
        self.rows = list(islice(rows, SAMPLE_ROWS if self.is_large else None))
        if typed.totals and self.rows[-1].number < layout.body[-1]:
            self.rows += sheet.grid.rows(layout.body[-1:])
        self.columns = sorted({*typed.columns}.union(*(row.cells for row in self.rows)))
        displayed = [self._displayed(row) for row in self.layout.header]
        self.names = names_of(displayed, self.columns, sheet.merged)
        self.has_formulas = any(
            cell.startswith(NOT_CALCULATED) for row in self.rows for cell in row.cells.values()
        )
        self._spans = {span.corner: span for span in sheet.merged}
        self.annotated: set[Place] = set()

    def lines(self) -> list[str]:
        titles = [f"Above the header: {self._outside(row)}" for row in self.layout.titles]
        notes = [f"Below the table: {self._outside(row)}" for row in self.layout.notes]
        table = [*self._header(), *self._body()]
        before = [*titles, *self._size(), *self._hidden(), *self._bearings()]
        return [*bracketed(before), *table, *bracketed([*notes, *self.typed.remarks])]

    def _size(self) -> Iterator[str]:
        count = f"{self.typed.table.rows:,}"
        if len(self.typed.totals) > 1:
            count += f", and {len(self.typed.totals):,} totals, which the typed table leaves out"
        elif self.typed.totals:
            count += ", and then a total, which the typed table leaves out"
        yield (
            f"Rows below the header: {count}" if self.layout.header else f"No header. Rows: {count}"
        )
        if self.is_large:
            yield (
                f"A large table: only its columns and its first {SAMPLE_ROWS} rows are shown. "
                "Compute on the typed table, which has every row"
            )
            yield from map(_described, self.typed.tallies)

    def _hidden(self) -> Iterator[str]:
        sheet = self.sheet
        hidden = [at for at in self.columns if any(at in each for each in sheet.hidden_columns)]
        if hidden:
            named = (f"{letters(at)} ({self.names[at] or 'no name'})" for at in hidden)
            yield f"Hidden columns, included here and in the typed table: {', '.join(named)}"
        used = self.layout.numbers
        cut = (range(max(r.start, used.start), min(r.stop, used.stop)) for r in sheet.hidden_rows)
        if spans := list(filter(None, cut)):
            listed = [
                f"{r[0]} to {r[-1]}" if len(r) > 1 else str(r[0]) for r in spans[:MOST_LISTED]
            ]
            if len(spans) > MOST_LISTED:
                listed.append(f"and more, {sum(map(len, spans)):,} in all")
            how = " (a filter is on)" if sheet.is_filtered else ""
            yield f"Hidden rows{how}, included here and in the typed table: {', '.join(listed)}"

    def _bearings(self) -> Iterator[str]:
        if self.has_formulas:
            listed = ", ".join(map(letters, self.columns))
            yield f"Some formulas have no saved value. To follow them: the columns are {listed}"
        named = max((at for at in self.columns if self.names[at]), default=None)
        if named is not None and named < self.columns[-1] and not self.sheet.name:
            wide = (row.number for row in self.rows if max(row.cells) > named)
            which = f"Row {number}" if (number := next(wide, None)) else "Some row"
            yield f"{which} has more cells than the header, so columns may be out of line"
        elif self.sheet.overlong_row in self.layout.body:
            which = f"Row {self.sheet.overlong_row}"
            yield f"{which} has more separators than most, so columns may be out of line"
        if (
            self.layout.header
            and self.rows
            and header.may_be_data(self.layout.header[-1], self.rows[0])
        ):
            yield "Its header holds figures. If that row is data, the typed table lacks it"

    def _header(self) -> Iterator[str]:
        if rows := self.layout.header:
            cells = (
                self.names[at] + "".join(self._notes((row.number, at)) for row in rows)
                for at in self.columns
            )
            yield " | ".join(map(_on_one_line, cells)).rstrip() + self._tag(rows[-1])

    def _body(self) -> Iterator[str]:
        above = None
        for row in self.rows:
            is_apart = above and row.number > above.number + 1 and not self.is_large
            if above and is_apart and header.is_heading(row) and not header.is_heading(above):
                yield ""  # Another table may start here.
            yield self._line(above := row, self.columns)

    def _outside(self, row: Row) -> str:
        """A title or a note. It keeps to the table's columns if it has several cells."""
        if len(row.cells) > 1:
            columns = sorted({*self.columns, *row.cells})
            return self._line(row, [at for at in columns if at <= max(row.cells)])
        (at,) = row.cells
        place, is_far = (row.number, at), at > max(self.columns, default=at)
        where = f" (in {address(place)})" if is_far else ""
        return self._cell(place, self._displayed(row).cells[at]) + where + self._tag(row)

    def _line(self, row: Row, columns: Sequence[int]) -> str:
        cells, line = self._displayed(row).cells, []
        for at in columns:
            span = self._spans.get(place := (row.number, at))
            is_label = (
                span and len(span.columns) == 1 and not header.is_figure(row.cells.get(at, ""))
            )
            merged = f" [merged over {span}]" if span and at in cells and not is_label else ""
            line.append(self._cell(place, cells.get(at, "")) + merged)
        return " | ".join(line).rstrip() + self._tag(row)

    def _displayed(self, row: Row) -> Row:
        displayed = self.sheet.displayed
        cells = {at: displayed.get((row.number, at), cell) for at, cell in row.cells.items()}
        return Row(row.number, {at: cell.lstrip(STORED) for at, cell in cells.items()})

    def _cell(self, place: Place, text: str) -> str:
        if self.is_large and len(text) > _LONGEST_SAMPLE_CELL:
            text = f"{text[:_LONGEST_SAMPLE_CELL]} [cut, of {len(text):,} characters]"
        return _on_one_line(text + self._notes(place, text)).strip()

    def _notes(self, place: Place, text: str = "") -> str:
        self.annotated.add(place)
        link, comment = self.sheet.links.get(place, text), self.sheet.comments.get(place)
        is_new = link.removeprefix("mailto:").rstrip("/") != text.rstrip("/")
        return (f" [link: {link}]" if is_new else "") + (f" [{comment}]" if comment else "")

    def _tag(self, row: Row) -> str:
        total = " [a total]" * (len(self.typed.totals) > 1 and row.number in self.typed.totals)
        if any(row.number in each for each in self.sheet.hidden_rows[: 2 * MOST_ROWS_SHOWN]):
            return f" [hidden row {row.number}]{total}"
        return f" [row {row.number}]{total}" if self.has_formulas else total


def _described(tally: Tally) -> str:
    ends = f", from {tally.ends[0]} to {tally.ends[1]}" if tally.ends else ""
    return f"Column {tally.column.name!r}: {tally.column.type}, {tally.filled:,} filled{ends}"


def _on_one_line(text: str) -> str:
    return " ⏎ ".join(filter(None, map(str.strip, text.replace("|", r"\|").splitlines())))


def bracketed(remarks: Sequence[str]) -> list[str]:
    return [f"[{' ⏎ '.join(filter(None, remark.splitlines()))}]" for remark in remarks]
