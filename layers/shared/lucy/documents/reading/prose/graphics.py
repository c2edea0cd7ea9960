"""The figures behind Office's charts, and the words in its SmartArt."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lucy.documents.reading.prose.grid import Cell, check_size, pipe_rows
from lucy.documents.reading.prose.marks import Marks, Run, item, titled, written
from lucy.documents.reading.prose.numerals import whole
from lucy.documents.reading.prose.package import (
    NOTHING,
    Element,
    Piece,
    all_text,
    child,
    children,
    first,
    get,
    name,
    val,
    within,
)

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
    paragraphs = ("".join(_pieces(each)) for each in within(element, "p"))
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
    from_1904 = val(root, "date1904") in ("1", "true")
    for number, series in enumerate(within(root, "ser"), 1):
        title = _words(child(series, "tx")) or f"Series {number}"
        categories = _points(next(children(series, "cat", "xVal"), NOTHING), from_1904)
        for values in children(series, "val", "yVal", "bubbleSize"):
            yield title + " (size)" * (name(values) == "bubbleSize"), categories, _points(values)
    # Waterfalls, funnels and the other newer charts keep their figures apart from their series.
    data = {get(each, "id"): each for each in child(root, "chartData")}
    for series in within(root, "series"):
        own = data.get(val(series, "dataId"), NOTHING)
        for values in children(own, "numDim"):
            yield _words(child(series, "tx")), _points(child(own, "strDim")), _points(values)


def _points(source: Element, from_1904: bool = False) -> Points:
    """Categories may have levels, the finest first, in which a label lasts until the next."""
    levels = []
    for level in list(within(source, "lvl"))[:9] or [source]:
        form = get(level, "formatCode") or all_text(first(level, "formatCode"))
        levels.append(
            {
                whole(get(each, "idx")): _value(all_text(each).strip(), form, from_1904)
                for each in within(level, "pt")
            }
        )
    points, current = {}, [""] * len(levels)
    for index in sorted(levels[0]):
        current = [level.get(index, last) for level, last in zip(levels, current, strict=True)]
        points[index] = " / ".join(filter(None, reversed(current)))
    return points


def _value(text: str, form: str, from_1904: bool) -> str:
    return text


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
