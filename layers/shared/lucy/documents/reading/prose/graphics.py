"""The figures behind Office's charts, and the words in its SmartArt."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lucy.documents.reading.package import NOTHING, Element, Piece
from lucy.documents.reading.prose.elements import (
    YES,
    all_text,
    child,
    children,
    first,
    get,
    name,
    val,
    within,
)
from lucy.documents.reading.prose.grid import Cell, check_size, pipe_rows
from lucy.documents.reading.prose.marks import Marks, Run, item, titled, written
from lucy.documents.reading.prose.numerals import whole
from lucy.documents.reading.tables.number_formats import NumberFormat

Points = dict[int, str]


def description(about: Element) -> str:
    texts = (get(about, "title"), get(about, "descr"), get(about, "alt"))
    return ": ".join(dict.fromkeys(filter(None, texts)))


def graphic(reference: Element, owner: Piece, marks: Marks) -> list[str]:
    if name(reference) == "chart":
        kind, lines = "chart", list(_chart(owner.by_key(get(reference, "id")).root))
    else:
        kind, lines = "diagram", list(_diagram(owner.by_key(get(reference, "dm")).root))
    state = "hidden " * marks.hidden + "deleted " * (marks.deleted is not None)
    return titled(state + kind, lines) or [f"[{kind}, not shown: its content is not in the file]"]


def _words(element: Element) -> str:
    paragraphs = ("".join(_pieces(each)).strip() for each in within(element, "p"))
    return " ".join(filter(None, paragraphs)) or " ".join(map(all_text, within(element, "v")))


def _pieces(paragraph: Element) -> list[str]:
    runs = (
        Run(all_text(child(each, "t")) if name(each) != "br" else " ", look([child(each, "rPr")]))
        for each in children(paragraph, "r", "fld", "br")
    )
    return written(runs)


def look(settings: Sequence[Element]) -> Marks:
    """A run's marks in DrawingML, from its own settings and then those that it inherits."""

    def setting(which: str) -> str:
        return next(filter(None, (each.get(which) for each in settings)), "")

    shift = float(setting("baseline").removesuffix("%") or 0)
    is_struck = setting("strike") not in ("", "noStrike")
    return Marks(struck=is_struck, height=(shift > 0) - (shift < 0))


def _chart(root: Element) -> Iterator[str]:
    if title := _words(child(root, "chart", "title")):
        yield f"Title: {title}"
    area = child(root, "chart", "plotArea")
    kinds = [name(each).removesuffix("Chart") for each in area if name(each).endswith("Chart")]
    if kinds := kinds or [get(each, "layoutId") for each in within(area, "series")]:
        yield f"Kind: {', '.join(dict.fromkeys(kinds))}"
    for axis in area:
        if title := _words(child(axis, "title")):
            yield f"Axis: {title}"
    # Series that have the same categories make one table.
    tables: dict[tuple[tuple[int, str], ...], list[tuple[str, Points]]] = defaultdict(list)
    for title, categories, values in _series(root):
        tables[tuple(categories.items())].append((title, values))
    for shared, series in tables.items():
        yield from _figures(dict(shared), series)


def _series(root: Element) -> Iterator[tuple[str, Points, Points]]:
    is_1904 = val(root, "date1904") in YES
    for number, series in enumerate(within(root, "ser"), 1):
        title = _words(child(series, "tx")) or f"Series {number}"
        categories = _points(next(children(series, "cat", "xVal"), NOTHING), is_1904=is_1904)
        for values in children(series, "val", "yVal"):
            yield title, categories, _points(values, _displayed_format(root, series))
        for sizes in children(series, "bubbleSize"):
            yield f"{title} (size)", categories, _points(sizes)
    # Waterfalls, funnels and the other newer charts keep their figures apart from their series.
    data = {get(each, "id"): each for each in child(root, "chartData")}
    for series in within(root, "series"):
        own = data.pop(val(series, "dataId"), NOTHING)
        for values in children(own, "numDim"):
            yield _words(child(series, "tx")), _points(child(own, "strDim")), _points(values)


def _displayed_format(root: Element, series: Element) -> str:
    """That of its labels or its axis, unless those show shares in place of its values."""
    labels, plot = child(series, "dLbls"), next(series.iterancestors(), NOTHING)
    if val(labels, "showPercent") in YES or val(plot, "grouping") == "percentStacked":
        return ""
    own = {get(each, "val") for each in children(plot, "axId")}
    axes = [x for x in children(child(root, "chart", "plotArea"), "valAx") if val(x, "axId") in own]
    shown = [labels] * (val(labels, "showVal") in YES) + axes * (len(axes) == 1)
    return next(filter(None, (get(child(each, "numFmt"), "formatCode") for each in shown)), "")


def _points(source: Element, otherwise: str = "", *, is_1904: bool = False) -> Points:
    """Categories may have levels, the finest first, in which a label lasts until the next."""
    are_figures = name(source) == "numDim" or first(source, "numCache", "numLit") is not NOTHING
    levels = []
    for level in list(within(source, "lvl"))[:9] or [source]:
        code = get(level, "formatCode") or all_text(first(level, "formatCode"))
        form = NumberFormat(otherwise if code in ("", "General") else code, is_1904=is_1904)
        texts = {whole(get(each, "idx")): all_text(each).strip() for each in within(level, "pt")}
        levels.append({n: _figure(x, form) for n, x in texts.items()} if are_figures else texts)
    points, current = {}, [""] * len(levels)
    for index in sorted(levels[0]):
        current = [level.get(index, last) for level, last in zip(levels, current, strict=True)]
        points[index] = " / ".join(filter(None, reversed(current)))
    return points


def _figure(stored: str, form: NumberFormat) -> str:
    try:
        return form.displayed(stored)
    except ValueError:  # Such as #N/A.
        return stored


def _figures(categories: Points, series: list[tuple[str, Points]]) -> list[str]:
    indexes = sorted({*categories, *(index for _, values in series for index in values)})
    check_size(len(indexes) * len(series))
    rows = [["Category", *(title for title, _ in series)]]
    rows += [
        [categories.get(index, str(index + 1)), *(values.get(index, "") for _, values in series)]
        for index in indexes
    ]
    return pipe_rows([Cell(written([Run(text)])) for text in row] for row in rows)


def _diagram(root: Element) -> Iterator[str]:
    """An outline, since who stands under whom is what an organisation chart says."""
    points = {get(each, "modelId"): each for each in child(root, "ptLst")}
    links = [each for each in child(root, "cxnLst") if get(each, "type", "parOf") == "parOf"]
    below = defaultdict(list)
    for link in sorted(links, key=lambda each: whole(get(each, "srcOrd"))):
        below[get(link, "srcId")].append(get(link, "destId"))
    lower = {get(link, "destId") for link in links}
    waiting = [(key, 0) for key in reversed(points) if key not in lower]
    while waiting:
        key, level = waiting.pop()
        if words := _words(points.pop(key, NOTHING)):
            yield item(level, "-") + words
        waiting += [(each, level + bool(words)) for each in reversed(below.pop(key, []))]
