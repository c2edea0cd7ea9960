"""A Word document, in reading order."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from lucy.documents.reading.limits import MOST_CHARACTERS
from lucy.documents.reading.parts import Part, Source
from lucy.documents.reading.prose.docx_styles import Lists, Styles
from lucy.documents.reading.prose.docx_text import Field, Paragraph, tracked
from lucy.documents.reading.prose.graphics import description, graphic
from lucy.documents.reading.prose.grid import Cell, pipe_rows
from lucy.documents.reading.prose.margin import Margin
from lucy.documents.reading.prose.marks import (
    BREAK,
    PLAIN,
    Marks,
    Run,
    heading,
    item,
    picture,
    remark,
    titled,
    written,
)
from lucy.documents.reading.prose.numerals import whole
from lucy.documents.reading.prose.package import (
    NOTHING,
    Element,
    Piece,
    child,
    children,
    chosen,
    first,
    get,
    is_on,
    name,
    opened,
    val,
    within,
)

_WRAPPERS = ("sdt", "sdtContent", "customXml", "ins", "del", "moveTo", "moveFrom")


def read_docx(source: Source) -> Iterator[Part]:
    with opened(source.path, "a DOCX document") as package:
        document = Piece(package).by_kind("officeDocument")
        if (body := child(document.root, "body")) is NOTHING:
            raise ValueError("There is no body.")
        styles = Styles(document.by_kind("styles").root)
        lists = Lists(document.by_kind("numbering").root, styles)
        story = _Story(document, styles, lists, Margin(), dict(_notes(document)))
        lines, size = list(_page_edges(story, body, "header")), 0
        for block, marks in _unwrapped(body, PLAIN):
            lines += (more := story.block(block, marks) + story.margin.take())
            if (size := size + sum(map(len, more))) > MOST_CHARACTERS:
                break
        lines += _page_edges(story, body, "footer")
        for kind, key in [each for each in story.notes if each[0] == "comment"]:
            story.note(kind, key)  # Those that nothing in the text points to.
    yield from story.margin.remarks + lines + story.margin.take()


def _notes(document: Piece) -> Iterator[tuple[tuple[str, str], tuple[Piece, Element]]]:
    for kind in ("footnote", "endnote", "comment"):
        piece = document.by_kind(f"{kind}s")
        yield from (((kind, get(note, "id")), (piece, note)) for note in piece.root)


def _page_edges(story: "_Story", body: Element, edge: str) -> Iterator[str]:
    """Each different header or footer once. Word keeps those that are switched off, too."""
    sections = list(within(body, "sectPr"))
    has_first = any(is_on(child(section, "titlePg")) for section in sections)
    has_even = is_on(child(story.piece.by_kind("settings").root, "evenAndOddHeaders"))
    titles = {
        "first": f"first page's {edge}" if has_first else f"hidden page {edge}",
        "even": f"even pages' {edge}" if has_even else f"hidden page {edge}",
    }
    references = [each for section in sections for each in children(section, f"{edge}Reference")]
    seen = set()
    for reference in sorted(references, key=lambda each: get(each, "type") in titles):
        piece = story.piece.by_key(get(reference, "id"))
        lines = tuple(story.apart(piece).blocks(piece.root, PLAIN))
        if lines not in seen:
            seen.add(lines)
            yield from titled(titles.get(get(reference, "type"), f"page {edge}"), lines)


def _unwrapped(parent: Element, marks: Marks) -> Iterator[tuple[Element, Marks]]:
    """Paragraphs, rows and cells may each stand within content controls and tracked changes."""
    for element in parent:
        if name(element) == "AlternateContent":
            yield from _unwrapped(chosen(element), marks)
        elif name(element) in _WRAPPERS and not _is_prompt(element):
            yield from _unwrapped(element, tracked(element, marks))
        else:
            yield element, marks


def _is_prompt(control: Element) -> bool:
    is_text = child(control, "sdtContent", "p") is not NOTHING
    return is_text and is_on(child(control, "sdtPr", "showingPlcHdr"))


def _changed(settings: Element, marks: Marks) -> Marks:
    for setting in settings:
        marks = tracked(setting, marks)
    return marks


@dataclass
class _Story:
    """One flow of text: the body, or a header, a note or a text box."""

    piece: Piece
    styles: Styles
    lists: Lists
    margin: Margin
    notes: dict[tuple[str, str], tuple[Piece, Element]]
    open_fields: list[Field] = field(default_factory=list)

    def apart(self, piece: Piece) -> "_Story":
        return replace(self, piece=piece, open_fields=[])

    def blocks(self, parent: Element, marks: Marks) -> list[str]:
        return [line for each in _unwrapped(parent, marks) for line in self.block(*each)]

    def block(self, element: Element, marks: Marks) -> list[str]:
        match name(element):
            case "p":
                return self._paragraph(element, marks)
            case "tbl":
                rows = (each for each in _unwrapped(element, marks) if name(each[0]) == "tr")
                return pipe_rows([list(self._cells(*row)) for row in rows])
            case "sdt":
                return titled("not filled in", self.blocks(child(element, "sdtContent"), marks))
            case "altChunk":
                return ["[an embedded document, not read]"]
            case "commentRangeStart":
                self.margin.start_quote(get(element, "id"))
        return []

    def _paragraph(self, element: Element, marks: Marks) -> list[str]:
        settings = child(element, "pPr")
        paragraph = Paragraph(self, val(settings, "pStyle"))
        paragraph.read(element, marks)
        self.margin.saw(BREAK)
        ending = child(settings, "rPr")
        end, _ = self.styles.look(ending, paragraph.style, _changed(ending, marks))
        # A paragraph whose end is deleted or hidden takes no number from those that stand.
        is_gone = end.deleted is not None or (end.hidden and _is_all_hidden(paragraph.runs))
        depth, label = (0, "") if is_gone else self.lists.count(settings)
        level = self.styles.heading_level(settings)
        lead = heading(level) + item(0 if level else depth, label)
        runs = paragraph.runs + [each for mark in paragraph.comments for each in (Run(" "), mark)]
        lines = written(runs, lead) or ([label] if label not in ("", "-") else [])
        return lines + paragraph.beside

    def _cells(self, row: Element, marks: Marks) -> Iterator[Cell]:
        settings = child(row, "trPr")
        marks = _changed(settings, marks)
        if is_on(child(settings, "hidden")):
            marks = marks._replace(hidden=True)
        if skipped := whole(val(settings, "gridBefore")):
            yield Cell(across=skipped)
        for cell, inherited in _unwrapped(row, marks):
            if name(cell) == "tc":
                own = child(cell, "tcPr")
                merge = child(own, "vMerge")
                yield Cell(
                    self.blocks(cell, _changed(own, inherited)),
                    across=whole(val(own, "gridSpan"), 1),
                    joins_above=merge is not NOTHING and get(merge, "val") != "restart",
                )

    def note(self, kind: str, key: str) -> str:
        if not (found := self.notes.pop((kind, key), None)):
            return ""
        piece, note = found
        lines = self.apart(piece).blocks(note, PLAIN)
        if kind == "comment":
            return self.margin.comment(get(note, "author"), lines, key)
        return self.margin.note(kind, lines)

    def drawing(self, element: Element, marks: Marks) -> tuple[list[Run], list[str]]:
        """What to say in the sentence, and the lines that follow its paragraph."""
        about = first(element, "docPr", "shape")
        hidden = marks.hidden or get(about, "hidden") in ("1", "true")
        marks = marks._replace(hidden=hidden)
        names, lines = [], []
        for each in _drawn(element):
            match name(each):
                case "txbxContent":
                    lines += titled("text box", self.apart(self.piece).blocks(each, marks))
                case "textpath" if words := get(each, "string"):
                    names.append(f"watermark or WordArt: {words}")
                case "pic" | "imagedata" if name(element) != "object":
                    names.append(picture(description(first(each, "cNvPr")) or description(about)))
                case "OLEObject":
                    names.append(picture(get(each, "ProgID"), "embedded object"))
                case "chart" | "relIds":
                    lines += graphic(each, self.piece, marks)
        if not (names or lines) and (description(about) or name(element) == "object"):
            names.append(picture(description(about), "drawing"))
        return [remark(each, marks) for each in names], lines


def _is_all_hidden(runs: list[Run]) -> bool:
    return all(run.marks.hidden for run in runs)


def _drawn(parent: Element) -> Iterator[Element]:
    """All that is in a drawing, down to its text boxes, and once each."""
    for element in chosen(parent) if name(parent) == "AlternateContent" else parent:
        yield element
        if name(element) != "txbxContent":
            yield from _drawn(element)
