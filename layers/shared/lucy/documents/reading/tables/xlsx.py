"""XLSX: its sheets, and what lies on them besides their cells."""

from collections.abc import Iterator

from lxml import etree

from lucy.documents.reading.limits import Unreadable
from lucy.documents.reading.package import Element, Package, Relation, opened
from lucy.documents.reading.parts import Part, Source, not_shown
from lucy.documents.reading.tables.grid import MOST_WORKBOOK_CELLS, Allowance, Grid
from lucy.documents.reading.tables.misnamed import as_it_is, true_ending
from lucy.documents.reading.tables.sheet import (
    MOST_SHEETS,
    TOO_MANY_SHEETS,
    Run,
    Sheet,
    Span,
    marked,
    printed,
)
from lucy.documents.reading.tables.shown import workbook_parts
from lucy.documents.reading.tables.xlsx_cells import Book, Cells
from lucy.documents.reading.tables.xlsx_shared import (
    LARGEST_PART,
    MOST_UNPACKED,
    Strings,
    font_of,
    is_on,
    read_styles,
    related,
    rich_text,
    targets,
)

Relations = dict[str, Relation]


def read_xlsx(source: Source) -> Iterator[Part]:
    if (ending := true_ending(source.path)) != "xlsx":
        yield from as_it_is(source, ending)
        return
    with opened(source.path, "an XLSX workbook", MOST_UNPACKED, LARGEST_PART) as parts:
        yield from workbook_parts(_sheets(source, parts))


def _sheets(source: Source, parts: Package) -> Iterator[Sheet]:
    name, *_ = targets(parts.relations(""), "officeDocument")
    root, relations = parts.xml(name), parts.relations(name)
    if len(listed := root.findall("{*}sheets/{*}sheet")) > MOST_SHEETS:
        raise Unreadable(TOO_MANY_SHEETS)
    if not listed:
        raise ValueError("it has no sheets")

    def part(kind: str) -> str:
        return next(iter(targets(relations, kind)), "")

    def has(element: str, setting: str) -> bool:
        return any(is_on(each.get(setting)) for each in root.iterfind(f"{{*}}{element}"))

    styles = parts.xml(part("styles"))
    book = Book(
        read_styles(styles, is_1904=has("workbookPr", "date1904")),
        Strings(parts, part("sharedStrings")),
        asks_for_calculation=has("calcPr", "fullCalcOnLoad"),
    )
    people = {each.get("id"): each.get("displayName", "") for each in parts.xml(part("person"))}
    striking, allowance = _striking(styles), Allowance(MOST_WORKBOOK_CELLS)
    for entry in listed:
        is_hidden = entry.get("state", "visible") != "visible"
        sheet = Sheet(entry.get("name", "?"), Grid(source.new_file(), allowance), is_hidden)
        if path := related(entry, relations).target:  # A sheet of macros may have no part.
            with parts.open(path) as file:
                rest, its_own = Cells(book, sheet).read(file), parts.relations(path)
            _note_layout(sheet, rest, its_own, striking)
            _note_comments(sheet, parts, its_own, people)
            sheet.remarks += _drawn(parts, rest, its_own)
        yield sheet


def _striking(styles: Element) -> set[str]:
    """The conditional styles that strike a cell."""
    fonts = (each.find("{*}font") for each in styles.iterfind("{*}dxfs/{*}dxf"))
    return {str(at) for at, font in enumerate(fonts) if font is not None and font_of(font)[0]}


def _note_layout(sheet: Sheet, root: Element, relations: Relations, striking: set[str]) -> None:
    for each in root.iterfind("{*}cols/{*}col"):
        if is_on(each.get("hidden")) or each.get("width") == "0":
            sheet.hidden_columns.append(range(int(each.get("min", 1)) - 1, int(each.get("max", 0))))
    sheet.merged += (Span.of(each.get("ref", "")) for each in root.iter("{*}mergeCell"))
    modes = [each.get("filterMode") for each in root.iterfind("{*}sheetPr")]
    sheet.is_filtered = any(map(is_on, modes)) or root.find("*/{*}filterColumn") is not None
    for each in root.iter("{*}hyperlink"):
        link = "#".join(filter(None, (related(each, relations).target, each.get("location"))))
        if link:
            sheet.links[Span.of(each.get("ref", "")).corner] = link
    for each in root.iterfind("{*}conditionalFormatting"):
        for rule in (rule for rule in each if rule.get("dxfId") in striking):
            test = rule.findtext("{*}formula") or rule.get("type")
            where = each.get("sqref")
            sheet.remarks.append(f"A rule, not applied here, strikes out cells of {where}: {test}")
    sheet.remarks += printed(each.text or "" for each in root.iterfind("{*}headerFooter/*"))


def _note_comments(
    sheet: Sheet, parts: Package, relations: Relations, people: dict[str | None, str]
) -> None:
    for name in targets(relations, "threadedComment"):
        for each in parts.xml(name).iterfind("{*}threadedComment"):
            text = each.findtext("{*}text", "") + " (resolved)" * is_on(each.get("done"))
            author = people.get(each.get("personId"), "")
            sheet.comment(Span.of(each.get("ref", "")).corner, author, text)
    threaded = set(sheet.comments)  # Each is written again as a note, for older programs.
    for root in map(parts.xml, targets(relations, "comments")):
        authors = {str(at): each.text or "" for at, each in enumerate(root.iter("{*}author"))}
        for each in root.iter("{*}comment"):
            if (place := Span.of(each.get("ref", "")).corner) not in threaded:
                text = " ".join(map(rich_text, each.iterfind("{*}text")))
                sheet.comment(place, authors.get(each.get("authorId", ""), ""), text)


def _drawn(parts: Package, sheet: Element, relations: Relations) -> Iterator[str]:
    for name in targets(relations, "drawing"):
        root, its_own = parts.xml(name), parts.relations(name)
        for fallback in root.findall(".//{*}Fallback"):
            fallback.clear()
        for each in root.iter("{*}sp", "{*}pic", "{*}graphicFrame"):
            about = next((p.get("descr") or p.get("name", "") for p in each.iter("{*}cNvPr")), "")
            kind = etree.QName(each).localname
            if (chart := each.find(".//{*}chart")) is not None:
                yield _chart(parts.xml(related(chart, its_own).target))
            elif kind != "sp":
                yield not_shown("Picture" if kind == "pic" else "Drawing", about)
            elif text := _paragraphs(each):
                yield f"Text box: {text}"
    for kind in {each.get("progId", "") for each in sheet.iter("{*}oleObject")}:
        yield not_shown("Embedded object", kind)
    if targets(relations, "ctrlProp") or targets(relations, "control"):
        yield not_shown("Check boxes or other controls")


def _chart(root: Element) -> str:
    title = " ".join(map(_paragraphs, root.iterfind("{*}chart/{*}title")))
    cells = dict.fromkeys(each.text for each in root.iterfind(".//{*}val//{*}f") if each.text)
    source = f"of {', '.join(list(cells)[:10])}" if cells else ""
    return not_shown("Chart", ", ".join(filter(None, (title, source))))


def _paragraphs(shape: Element) -> str:
    def run(each: Element) -> Run:
        font = next((dict(found.items()) for found in each.iterfind("{*}rPr")), {})
        height = round(float(font.get("baseline", "0").removesuffix("%")))
        text = "\n" if etree.QName(each).localname == "br" else each.findtext("{*}t", "")
        return Run(text, font.get("strike", "noStrike") != "noStrike", height)

    lines = (p.iterchildren("{*}r", "{*}fld", "{*}br") for p in shape.iter("{*}p"))
    return "\n".join(marked(map(run, line)) for line in lines).strip()
