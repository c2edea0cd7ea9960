"""The runs of one of Word's paragraphs, and what is anchored in them."""

from dataclasses import dataclass, field
from typing import Protocol

from lucy.documents.reading.package import NOTHING, Element, Piece
from lucy.documents.reading.prose import fields
from lucy.documents.reading.prose.docx_styles import Styles
from lucy.documents.reading.prose.elements import child, children, chosen, get, is_on, name, val
from lucy.documents.reading.prose.equations import linear
from lucy.documents.reading.prose.margin import Margin
from lucy.documents.reading.prose.marks import Marks, Run, box, remark
from lucy.documents.reading.prose.numerals import whole
from lucy.documents.reading.prose.symbols import shown

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_DEEPEST_FIELD = 50


@dataclass
class Field:
    form: Element
    instruction: list[str] = field(default_factory=list)
    has_result: bool = False
    link: str = ""


class Story(Protocol):
    """The text that a paragraph is part of."""

    piece: Piece
    styles: Styles
    margin: Margin
    open_fields: list[Field]

    def note(self, kind: str, key: str) -> str: ...

    def drawing(self, element: Element, marks: Marks) -> tuple[list[Run], list[str]]: ...


def tracked(change: Element, marks: Marks) -> Marks:
    match name(change):
        case "ins" | "moveTo" | "cellIns":
            return marks._replace(inserted=get(change, "author"))
        case "del" | "moveFrom" | "cellDel":
            return marks._replace(deleted=get(change, "author"))
    return marks


def bound_quote(bound: Element, margin: Margin) -> None:
    step = margin.start_quote if name(bound) == "commentRangeStart" else margin.end_quote
    step(get(bound, "id"))


@dataclass
class Paragraph:
    story: Story
    style: str
    runs: list[Run] = field(default_factory=list)
    comments: list[Run] = field(default_factory=list)
    beside: list[str] = field(default_factory=list)
    """The lines of its text boxes and charts."""

    def read(self, parent: Element, marks: Marks) -> None:
        for element in parent:
            match name(element):
                case "r":
                    settings = child(element, "rPr")
                    self._run(element, *self.story.styles.look(settings, self.style, marks))
                case "hyperlink":
                    link = self.story.piece.address(get(element, "id"))
                    place = f"#{get(element, 'anchor')}" if link and get(element, "anchor") else ""
                    self.read(element, marks._replace(link=link + place))
                case "fldSimple":
                    self._simple_field(element, marks)
                case "oMath" | "oMathPara":
                    self._add(linear(element), marks)
                case "sdt" if is_on(child(element, "sdtPr", "showingPlcHdr")):
                    self._add("[not filled in: ", marks)
                    self.read(child(element, "sdtContent"), marks)
                    self._add("]", marks)
                case "AlternateContent":
                    self.read(chosen(element), marks)
                case "commentRangeStart" | "commentRangeEnd":
                    bound_quote(element, self.story.margin)
                case kind if not kind.endswith("Pr"):
                    self.read(element, tracked(element, marks))

    def _run(self, run: Element, marks: Marks, font: str) -> None:
        for element in run:
            match kind := name(element):
                case "t" | "delText":
                    self._add(shown(element.text or "", font), marks)
                case "sym" | "symEx":
                    code = int(get(element, "char", "20"), 16)
                    self._add(shown(chr(code), get(element, "font")), marks)
                case "fldChar" | "instrText" | "delInstrText":
                    self._field(element, marks)
                case "AlternateContent":
                    self._run(chosen(element), marks, font)
                case "ruby":
                    self.read(child(element, "rubyBase"), marks)
                    self._add("(", marks)
                    self.read(child(element, "rt"), marks)
                    self._add(")", marks)
                case _ if kind in _CHARACTERS:
                    self._add(_CHARACTERS[kind], marks)
                case _:
                    self._anchored(element, kind, marks._replace(height=0))

    def _anchored(self, element: Element, kind: str, marks: Marks) -> None:
        if kind in ("drawing", "pict", "object"):
            runs, lines = self.story.drawing(element, marks)
            self.runs += runs
            self.beside += lines
        elif called := self.story.note(kind.removesuffix("Reference"), get(element, "id")):
            place = self.comments if kind == "commentReference" else self.runs
            place.append(remark(called, marks._replace(hidden=False)))

    def _simple_field(self, element: Element, marks: Marks) -> None:
        instruction = get(element, "instr")
        self.read(element, marks._replace(link=fields.link_of(instruction) or marks.link))
        if not len(element):
            self._add(fields.without_result(instruction), marks)

    def _field(self, element: Element, marks: Marks) -> None:
        """A field may go on over many paragraphs, and may hold others."""
        opened, step = self.story.open_fields, get(element, "fldCharType")
        if step == "begin":
            del opened[:-_DEEPEST_FIELD]
            opened.append(Field(child(element, "ffData")))
        elif opened and step == "separate":
            opened[-1].has_result = True
            opened[-1].link = fields.link_of("".join(opened[-1].instruction))
        elif opened and step == "end":
            ended = opened.pop()
            if answer := _answer(ended.form):
                self._add(answer, marks)
            elif not ended.has_result:
                self._add(fields.without_result("".join(ended.instruction)), marks)
        elif opened:
            opened[-1].instruction.append(element.text or "")

    def _add(self, text: str, marks: Marks) -> None:
        """A field's result within another's instruction is part of that, and is not shown."""
        for each in self.story.open_fields:
            if not each.has_result and self.story.open_fields[-1].has_result:
                each.instruction.append(text)
                return
            marks = marks._replace(link=each.link or marks.link)
        self.runs.append(Run(text, marks))
        self.story.margin.saw(self.runs[-1])


def _answer(form: Element) -> str:
    """What an old-style check box or drop-down list is set to."""
    if (tick := child(form, "checkBox")) is not NOTHING:
        state = child(tick, "checked")
        return box(is_on(child(tick, "default") if state is NOTHING else state))
    choices = child(form, "ddList")
    entries = dict(enumerate(get(each, "val") for each in children(choices, "listEntry")))
    return entries.get(whole(val(choices, "result") or val(choices, "default")), "")
