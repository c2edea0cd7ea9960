"""OpenDocument's tables, and what its frames hold: pictures, charts, formulas and controls."""

import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import islice

from lucy.documents.reading.package import NOTHING, Element, Package
from lucy.documents.reading.parts import not_shown
from lucy.documents.reading.prose.elements import (
    YES,
    all_text,
    child,
    children,
    first,
    get,
    name,
    within,
)
from lucy.documents.reading.prose.equations import linear
from lucy.documents.reading.prose.grid import Cell, check_size, pipe_rows
from lucy.documents.reading.prose.marks import box, remark, titled
from lucy.documents.reading.prose.numerals import whole
from lucy.documents.reading.tables.ods_styles import Styles

_MOST_BLANKS = 256
_MOST_SERIES = 100
_RANGE = re.compile(r"local-table\.([A-Z])(\d{1,7}):\.([A-Z])(\d{1,7})")
_ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")


def rows_of(table: Element, read: Callable[[Element], list[str]]) -> Iterator[list[Cell]]:
    for row in children(table, "table-row", *_ROW_GROUPS):
        if name(row) in _ROW_GROUPS:
            yield from rows_of(row, read)
            continue
        cells: list[Cell] = []
        for cell in children(row, "table-cell"):
            across, down = (whole(get(cell, f"number-{x}-spanned"), 1) for x in ("columns", "rows"))
            own = Cell(read(cell), across, down)
            cells += [own] * _repeats(get(cell, "number-columns-repeated"), [own])
            check_size(len(cells))
        yield from [cells] * _repeats(get(row, "number-rows-repeated"), cells)


def _repeats(count: str, cells: list[Cell]) -> int:
    """What is repeated is weighed by its text. Blanks that run on and on show nothing."""
    times, weight = whole(count, 1), sum(len(line) for cell in cells for line in cell.lines)
    if not weight:
        return min(times, _MOST_BLANKS)
    check_size((times - 1) * weight)
    return times


class Objects:
    def __init__(self, package: Package, body: Element) -> None:
        self._package = package
        forms = within(body, "forms")
        self._controls = {get(each, "id"): each for form in forms for each in form.iter()}

    def of(self, frame: Element) -> tuple[str, list[str]]:
        """What to say in a frame's place, and the lines that follow."""
        alt_text = ": ".join(filter(None, map(all_text, children(frame, "title", "desc"))))
        if name(frame) == "control":
            return _filled_in(self._controls.get(get(frame, "control"), NOTHING)), []
        for each in children(frame, "object", "object-ole", "plugin"):
            path = posixpath.normpath(posixpath.join(get(each, "href"), "content.xml"))
            root = each[0] if name(first(each, "math")) == "math" else self._package.xml(path)
            if name(root) == "math":
                return linear(root), []
            if lines := list(_chart(root)):
                return "", titled("chart", lines)
            return remark(not_shown("embedded object", alt_text)).text, []
        if child(frame, "image") is not NOTHING:
            return remark(not_shown("picture", alt_text)).text, []
        return "", []


def _filled_in(control: Element) -> str:
    label = get(control, "label")
    if name(control) in ("checkbox", "radio"):
        state = get(control, "current-state") or get(control, "current-selected")
        return f"{box(state in ('checked', 'true'))} {label}"
    if name(control) == "password":
        return "[a password, not shown]"
    chosen = (get(each, "label") for each in control if get(each, "current-selected") == "true")
    value = get(control, "current-value") or ", ".join(chosen) or get(control, "value") or label
    return remark(f"field: {value}" if value else "empty field").text


def _chart(root: Element) -> Iterator[str]:
    chart = child(root, "body", "chart", "chart")
    _display_figures(chart, child(root, "automatic-styles"))
    for title in within(chart, "title", "subtitle"):
        what = "Title" if title.getparent() is chart else "Axis"
        yield f"{what}: {' '.join(_paragraphs(title))}"
    if kind := get(chart, "class"):
        yield f"Kind: {kind.rpartition(':')[2]}"
    yield from pipe_rows(rows_of(child(chart, "table"), _paragraphs))


def _display_figures(chart: Element, listed: Element) -> None:
    """A chart's table holds bare numbers. Their % or $ is in the style of their series or axis."""
    styles = Styles()
    styles.add(listed)
    rows = [list(row) for row in within(chart, "table-row")]
    axes = {get(each, "name"): get(each, "style-name") for each in within(chart, "axis")}
    if any(get(each, "percentage") in YES for each in within(listed, "chart-properties")):
        axes = {}  # They show shares, and not the values.
    for series in islice(within(chart, "series"), _MOST_SERIES):
        names = (get(series, "style-name"), axes.get(get(series, "attached-axis", "primary-y")))
        forms = (styles.cell(each, "", "").format for each in names)
        form = next((each for each in forms if each.displayed("0.5") != "0.5"), None)
        for cell in _cells(rows, get(series, "values-cell-range-address")):
            if form and get(cell, "value") not in ("", "NaN"):
                for paragraph in children(cell, "p"):
                    paragraph.text = form.displayed(get(cell, "value"))


def _cells(rows: list[list[Element]], address: str) -> Iterator[Element]:
    """Those of a range in the chart's own table."""
    if found := _RANGE.fullmatch(address.replace("$", "")):
        left, right = (ord(letter) - ord("A") for letter in found.group(1, 3))
        for row in rows[int(found[2]) - 1 : int(found[4])]:
            yield from row[left : right + 1]


def _paragraphs(element: Element) -> list[str]:
    """A chart stores a gap in its figures as NaN."""
    return [text for each in within(element, "p") if (text := all_text(each)) not in ("", "NaN")]
