"""A PowerPoint presentation, slide by slide in the order of the show."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial

from lucy.documents.reading.package import NOTHING, Element, Piece, opened
from lucy.documents.reading.parts import Part, Source, not_shown
from lucy.documents.reading.prose.elements import (
    YES,
    all_text,
    child,
    children,
    chosen,
    first,
    get,
    name,
    within,
)
from lucy.documents.reading.prose.graphics import description, graphic
from lucy.documents.reading.prose.grid import Cell, one_line, pipe_rows
from lucy.documents.reading.prose.margin import comment
from lucy.documents.reading.prose.marks import PLAIN, heading, remark, slide, titled
from lucy.documents.reading.prose.numerals import whole
from lucy.documents.reading.prose.pptx_order import Place, in_reading_order, place_of
from lucy.documents.reading.prose.pptx_text import paragraphs

_TITLES = ("title", "ctrTitle")
_EDGES = ("sldNum", "dt", "ftr", "hdr")


def read_pptx(source: Source) -> Iterator[Part]:
    with opened(source.path, "a PPTX presentation") as package:
        show = Piece(package).by_kind("officeDocument")
        if name(show.root) != "presentation":
            raise ValueError("There is no presentation.")
        people = (*show.by_kind("commentAuthors").root, *show.by_kind("authors").root)
        authors = {get(each, "id"): get(each, "name") for each in people}
        shared, seen = cache(partial(Piece, package)), set()
        start = whole(get(show.root, "firstSlideNum"), 1)
        for number, entry in enumerate(child(show.root, "sldIdLst"), start):
            piece = show.by_key(get(entry, "id"))
            layout = shared(piece.by_kind("slideLayout").path)
            master = shared(layout.by_kind("slideMaster").path)
            yield slide(number, is_hidden=get(piece.root, "show") in ("0", "false"))
            yield from _Slide(piece, layout.root, master.root).lines()
            for background in _backgrounds(piece, layout, master):
                if background.path not in seen:
                    seen.add(background.path)
                    yield from titled("on every slide of this layout", _fixed_text(background))
            yield from titled("speaker notes", _notes(piece.by_kind("notesSlide")))
            yield from _comments(piece.by_kind("comments"), authors)


@dataclass(frozen=True)
class _Slide:
    piece: Piece
    layout: Element
    master: Element

    def lines(self) -> Iterator[str]:
        shapes = child(self.piece.root, "cSld", "spTree")
        titles = [each for each in shapes if _role(each) in _TITLES]
        for shape in titles + self._in_order(x for x in shapes if _role(x) not in _TITLES):
            yield from self._shape(shape)

    def _in_order(self, group: Iterable[Element]) -> list[Element]:
        return in_reading_order([(self._place(each), each) for each in group])

    def _place(self, shape: Element) -> Place | None:
        """A placeholder that was never moved stands where its layout or its master has it."""
        shown = next(iter(chosen(shape)), NOTHING) if name(shape) == "AlternateContent" else shape
        return next(filter(None, map(place_of, (shown, *self._likes(shown)))), None)

    def _shape(self, shape: Element) -> list[str]:
        about = _about(shape, "cNvPr")
        match name(shape):
            case "grpSp":
                lines = [line for each in self._in_order(shape) for line in self._shape(each)]
            case "AlternateContent":
                lines = [line for each in chosen(shape) for line in self._shape(each)]
            case "sp" if _role(shape) != "sldNum":
                lines = self._text(shape, description(about))
            case "pic":
                is_media = first(shape, "videoFile", "audioFile") is not NOTHING
                lines = [_named(description(about), "film or sound" if is_media else "picture")]
            case "graphicFrame":
                lines = self._framed(child(shape, "graphic", "graphicData"), description(about))
            case "contentPart":
                lines = [_named("", "handwriting")]
            case _:
                return []
        if link := self.piece.address(get(child(about, "hlinkClick"), "id")):
            lines.append(f"[links to {link}]")
        return titled("hidden", lines) if get(about, "hidden") in YES else lines

    def _text(self, shape: Element, alt_text: str) -> list[str]:
        lines = list(paragraphs(child(shape, "txBody"), self.piece, self._inherited(shape)))
        if lines and _role(shape) in _TITLES:
            return [heading(1) + one_line(lines)]
        if child(shape, "spPr", "blipFill") is not NOTHING:
            return [*lines, _named(alt_text, "picture")]
        return lines or ([_named(alt_text, "drawing")] if alt_text else [])

    def _inherited(self, shape: Element) -> list[Element]:
        if not (role := _role(shape)) or role in _EDGES:
            return []
        styles = [child(each, "txBody", "lstStyle") for each in self._likes(shape)]
        usual = "titleStyle" if role in _TITLES else "bodyStyle"
        return [*styles, child(self.master, "txStyles", usual)]

    def _likes(self, shape: Element) -> list[Element]:
        """A placeholder takes after its like on the layout, and that after the master's."""
        if not (role := _role(shape)):
            return []
        index = get(_placeholder(shape), "idx")
        kind = "title" if role in _TITLES else role if role in _EDGES else "body"
        on_layout = (
            each
            for each in within(self.layout, "sp")
            if _role(each) and get(_placeholder(each), "idx") == index
        )
        on_master = (each for each in within(self.master, "sp") if _role(each) == kind)
        return [next(on_layout, NOTHING), next(on_master, NOTHING)]

    def _framed(self, frame: Element, alt_text: str) -> list[str]:
        if (table := child(frame, "tbl")) is not NOTHING:
            return pipe_rows(self._cells(row) for row in children(table, "tr"))
        for reference in children(frame, "chart", "relIds"):
            return graphic(reference, self.piece, PLAIN)
        return [_named(alt_text or get(first(frame, "oleObj"), "progId"), "embedded object")]

    def _cells(self, row: Element) -> list[Cell]:
        return [
            Cell(
                list(paragraphs(child(cell, "txBody"), self.piece)),
                across=whole(get(cell, "gridSpan"), 1),
                down=whole(get(cell, "rowSpan"), 1),
            )
            for cell in children(row, "tc")
            if get(cell, "hMerge") not in YES and get(cell, "vMerge") not in YES
        ]


def _named(alt_text: str, kind: str) -> str:
    return remark(not_shown(kind, alt_text)).text


def _about(shape: Element, *path: str) -> Element:
    """Each kind of shape has its own name for its first child, which describes it."""
    return child(next(iter(shape), NOTHING), *path)


def _placeholder(shape: Element) -> Element:
    return _about(shape, "nvPr", "ph")


def _role(shape: Element) -> str:
    return "" if (found := _placeholder(shape)) is NOTHING else get(found, "type", "body")


def _backgrounds(piece: Piece, layout: Piece, master: Piece) -> Iterator[Piece]:
    for front, back in ((piece, layout), (layout, master)):
        if get(front.root, "showMasterSp") in ("0", "false"):
            return
        yield back


def _fixed_text(background: Piece) -> list[str]:
    shapes = (each for each in within(background.root, "sp") if not _role(each))
    return [line for each in shapes for line in paragraphs(child(each, "txBody"), background)]


def _notes(page: Piece) -> list[str]:
    shapes = (each for each in within(page.root, "sp") if _role(each) not in _EDGES)
    return [line for each in shapes for line in paragraphs(child(each, "txBody"), page)]


def _comments(piece: Piece, authors: dict[str, str]) -> Iterator[str]:
    for thread in children(piece.root, "cm"):
        for each in (thread, *within(thread, "reply")):
            lines = list(paragraphs(child(each, "txBody"), piece))
            lines += all_text(child(each, "text")).splitlines()
            kind = "comment" if each is thread else "reply"
            yield from comment(authors.get(get(each, "authorId"), ""), lines, kind)
