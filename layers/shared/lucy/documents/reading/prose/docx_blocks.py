"""Word's paragraphs, tables, notes and drawings."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from lucy.documents.reading.package import NOTHING, Element, Piece
from lucy.documents.reading.parts import not_shown
from lucy.documents.reading.prose.docx_styles import Lists, Styles
from lucy.documents.reading.prose.docx_text import Field, Paragraph, bound_quote, tracked
from lucy.documents.reading.prose.elements import YES, child, chosen, first, get, is_on, name, val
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
    remark,
    titled,
    written,
)
from lucy.documents.reading.prose.numerals import whole

_WRAPPERS = ("sdt", "sdtContent", "customXml", "ins", "del", "moveTo", "moveFrom")


def unwrapped(parent: Element, marks: Marks) -> Iterator[tuple[Element, Marks]]:
    """Paragraphs, rows and cells may each stand within content controls and tracked changes."""
    for element in parent:
        if name(element) == "AlternateContent":
            yield from unwrapped(chosen(element), marks)
        elif name(element) in _WRAPPERS and not _is_prompt(element):
            yield from unwrapped(element, tracked(element, marks))
        else:
            yield element, marks


def _is_prompt(control: Element) -> bool:
    is_text = child(control, "sdtContent", "p") is not NOTHING
    return is_text and is_on(child(control, "sdtPr", "showingPlcHdr"))


def _changed(settings: Element, marks: Marks) -> Marks:
    for setting in settings:
        marks = tracked(setting, marks)
    return marks


def _regions(table: Element, kind: str, number: int, count: int) -> list[str]:
    """Which parts of a table's style hold for a row or a column, by the style's names for them."""
    ends = (end for end, at in (("first", 0), ("last", count - 1)) if at == number)
    return [end + kind[:3] for end in ends if get(child(table, "tblLook"), end + kind) in YES]


@dataclass
class Story:
    """One flow of text: the body, or a header, a note or a text box."""

    piece: Piece
    styles: Styles
    lists: Lists
    margin: Margin
    notes: dict[tuple[str, str], tuple[Piece, Element]]
    resolved: set[str]
    """The paragraphs of comments that are marked as done."""
    open_fields: list[Field] = field(default_factory=list)

    def apart(self, piece: Piece) -> "Story":
        return replace(self, piece=piece, open_fields=[])

    def blocks(self, parent: Element, marks: Marks) -> list[str]:
        return [line for each in unwrapped(parent, marks) for line in self.block(*each)]

    def block(self, element: Element, marks: Marks) -> list[str]:
        match name(element):
            case "p":
                return self._paragraph(element, marks)
            case "tbl":
                return pipe_rows(list(self._rows(element, marks)))
            case "sdt":
                return titled("not filled in", self.blocks(child(element, "sdtContent"), marks))
            case "altChunk":
                return ["[an embedded document, which is read at the end]"]
            case "commentRangeStart" | "commentRangeEnd":
                bound_quote(element, self.margin)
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

    def _rows(self, table: Element, marks: Marks) -> Iterator[list[Cell]]:
        settings = child(table, "tblPr")
        rows = [each for each in unwrapped(table, marks) if name(each[0]) == "tr"]
        for number, row in enumerate(rows):
            regions = _regions(settings, "Row", number, len(rows))
            yield list(self._cells(*row, settings, regions))

    def _cells(
        self, row: Element, marks: Marks, table: Element, regions: list[str]
    ) -> Iterator[Cell]:
        settings = child(row, "trPr")
        marks = _changed(settings, marks)
        if is_on(child(settings, "hidden")):
            marks = marks._replace(hidden=True)
        if skipped := whole(val(settings, "gridBefore")):
            yield Cell(across=skipped)
        cells = [each for each in unwrapped(row, marks) if name(each[0]) == "tc"]
        style = val(table, "tblStyle")
        is_marking = self.styles.has_marks(style)
        for number, (cell, inherited) in enumerate(cells):
            own = child(cell, "tcPr")
            merge, its_marks = child(own, "vMerge"), _changed(own, inherited)
            if is_marking:
                both = regions + _regions(table, "Column", number, len(cells))
                its_marks = self.styles.in_table(style, both, its_marks)
            yield Cell(
                self.blocks(cell, its_marks),
                across=whole(val(own, "gridSpan"), 1),
                joins_above=merge is not NOTHING and get(merge, "val") != "restart",
            )

    def note(self, kind: str, key: str) -> str:
        if not (found := self.notes.pop((kind, key), None)):
            return ""
        piece, note = found
        lines = self.apart(piece).blocks(note, PLAIN)
        if kind == "comment":
            is_resolved = any(get(each, "paraId") in self.resolved for each in note)
            return self.margin.comment(get(note, "author"), lines, key, is_resolved=is_resolved)
        return self.margin.note(kind, lines)

    def drawing(self, element: Element, marks: Marks) -> tuple[list[Run], list[str]]:
        """What to say in the sentence, and the lines that follow its paragraph."""
        about = first(element, "docPr", "shape")
        hidden = marks.hidden or get(about, "hidden") in YES
        marks = marks._replace(hidden=hidden)
        names, lines = [], []
        for each in _drawn(element):
            match name(each):
                case "txbxContent":
                    lines += titled("text box", self.apart(self.piece).blocks(each, marks))
                case "textpath" if words := get(each, "string"):
                    names.append(f"watermark or WordArt: {words}")
                case "pic" | "imagedata" if name(element) != "object":
                    alt_text = description(first(each, "cNvPr")) or description(about)
                    names.append(not_shown("picture", alt_text))
                case "OLEObject":
                    names.append(not_shown("embedded object", get(each, "ProgID")))
                case "chart" | "relIds":
                    lines += graphic(each, self.piece, marks)
        if not (names or lines) and (description(about) or name(element) == "object"):
            names.append(not_shown("drawing", description(about)))
        return [remark(each, marks) for each in names], lines


def _is_all_hidden(runs: list[Run]) -> bool:
    return all(run.marks.hidden for run in runs)


def _drawn(parent: Element) -> Iterator[Element]:
    """All that is in a drawing, down to its text boxes, and once each."""
    for element in chosen(parent) if name(parent) == "AlternateContent" else parent:
        yield element
        if name(element) != "txbxContent":
            yield from _drawn(element)
