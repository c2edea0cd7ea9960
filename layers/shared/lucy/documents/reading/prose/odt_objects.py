"""OpenDocument's tables, and what its frames hold: pictures, charts, formulas and controls."""

import posixpath
from collections.abc import Callable, Iterator

from lucy.documents.reading.prose.equations import linear
from lucy.documents.reading.prose.grid import Cell, check_size, pipe_rows
from lucy.documents.reading.prose.marks import box, picture, remark, titled
from lucy.documents.reading.prose.numerals import whole
from lucy.documents.reading.prose.package import (
    NOTHING,
    Element,
    Package,
    all_text,
    child,
    children,
    first,
    get,
    name,
    within,
)

_MOST_BLANKS = 256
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
            if lines := list(_chart(child(root, "body", "chart", "chart"))):
                return "", titled("chart", lines)
            return remark(picture(alt_text, "embedded object")).text, []
        if child(frame, "image") is not NOTHING:
            return remark(picture(alt_text)).text, []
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


def _chart(chart: Element) -> Iterator[str]:
    for title in within(chart, "title", "subtitle"):
        what = "Title" if title.getparent() is chart else "Axis"
        yield f"{what}: {' '.join(_paragraphs(title))}"
    if kind := get(chart, "class"):
        yield f"Kind: {kind.rpartition(':')[2]}"
    yield from pipe_rows(rows_of(child(chart, "table"), _paragraphs))


def _paragraphs(element: Element) -> list[str]:
    """A chart stores a gap in its figures as NaN."""
    return [text for each in within(element, "p") if (text := all_text(each)) not in ("", "NaN")]
