"""The runs of one OpenDocument paragraph, and what is anchored in them."""

import re
from dataclasses import dataclass, field
from typing import Protocol

from lucy.documents.reading.package import Element
from lucy.documents.reading.prose.elements import all_text, child, first, get, name
from lucy.documents.reading.prose.grid import one_line
from lucy.documents.reading.prose.margin import Margin
from lucy.documents.reading.prose.marks import Marks, Run, box, remark
from lucy.documents.reading.prose.numerals import whole
from lucy.documents.reading.prose.odt_styles import Styles
from lucy.documents.reading.prose.symbols import shown

_DRAWING = ":drawing:1.0}"
_WHITE_SPACE = re.compile(r"[ \t\r\n]+")
_MOST_SPACES = 8
_UNSHOWN = ("number", "script", "event-listeners", "ruby-text")


class Story(Protocol):
    """The text that a paragraph is part of."""

    styles: Styles
    margin: Margin
    changes: "Changes"

    def blocks(self, parent: Element, marks: Marks) -> list[str]: ...

    def drawing(self, element: Element, marks: Marks) -> tuple[list[Run], list[str]]: ...


@dataclass
class Changes:
    """A tracked change is described at the top, and starts and ends anywhere in the text."""

    described: dict[str, Element]
    begun: dict[str, Element] = field(default_factory=dict)

    def step(self, element: Element) -> None:
        key = get(element, "change-id")
        if name(element) == "change-end":
            self.begun.pop(key, None)
        elif key in self.described:
            self.begun[key] = self.described[key]

    def applied(self, marks: Marks) -> Marks:
        for _, region in zip(range(2), reversed(self.begun.values()), strict=False):
            marks = _changed(region, marks)
        return marks

    def deleted(self, element: Element, story: Story, marks: Marks) -> list[str]:
        """What was taken out at this place, which is kept with the change's description."""
        if (region := self.described.pop(get(element, "change-id"), None)) is None:
            return []
        return story.blocks(child(region, "deletion"), _changed(region, marks))


def _changed(region: Element, marks: Marks) -> Marks:
    for change in region:
        author = all_text(first(change, "creator"))
        if name(change) == "insertion":
            marks = marks._replace(inserted=author)
        elif name(change) == "deletion":
            marks = marks._replace(deleted=author)
    return marks


def is_drawing(element: Element) -> bool:
    return _DRAWING in str(element.tag)


@dataclass
class Paragraph:
    story: Story
    runs: list[Run] = field(default_factory=list)
    comments: list[Element] = field(default_factory=list)
    beside: list[str] = field(default_factory=list)
    """The lines of its text boxes and charts."""

    def read(self, parent: Element, marks: Marks, font: str) -> None:
        self._text(parent.text, marks, font)
        for element in parent:
            if is_drawing(element):
                runs, lines = self.story.drawing(element, self.story.changes.applied(marks))
                self.runs += runs
                self.beside += lines
            elif not self._anchored(element, marks):
                self._inline(element, marks, font)
            self._text(element.tail, marks, font)

    def _inline(self, element: Element, marks: Marks, font: str) -> None:
        match name(element):
            case "span":
                key = get(element, "style-name")
                self.read(element, *self.story.styles.look("text", key, marks, font))
            case "a":
                self.read(element, marks._replace(link=get(element, "href")), font)
            case "s":
                self._add(" " * min(whole(get(element, "c"), 1), _MOST_SPACES), marks)
            case "tab":
                self._add("\t", marks)
            case "line-break":
                self._add("\n", marks)
            case "hidden-text" if get(element, "is-hidden") == "true":
                self._add(get(element, "string-value"), marks._replace(hidden=True))
            case "fieldmark" if get(element, "type").endswith("CHECKBOX"):
                self._add(box(any(get(each, "value") == "true" for each in element)), marks)
            case "content-control" if get(element, "showing-place-holder") == "true":
                self._add(f"[not filled in: {all_text(element)}]", marks)
            case kind if kind not in _UNSHOWN:
                self.read(element, marks, font)

    def _anchored(self, element: Element, marks: Marks) -> bool:
        story = self.story
        match name(element):
            case "note":
                lines = story.blocks(child(element, "note-body"), marks._replace(height=0))
                called = story.margin.note(get(element, "note-class", "footnote"), lines)
                self.runs.append(remark(called, story.changes.applied(marks)))
            case "annotation":
                if key := get(element, "name"):
                    story.margin.start_quote(key)
                self.comments.append(element)
            case "annotation-end":
                story.margin.end_quote(get(element, "name"))
            case "change-start" | "change-end":
                story.changes.step(element)
            case "change":
                self.runs.append(Run(one_line(story.changes.deleted(element, story, marks))))
            case _:
                return False
        return True

    def _text(self, text: str | None, marks: Marks, font: str) -> None:
        if text:
            text = _WHITE_SPACE.sub(" ", text)
            self._add(shown(text if self.runs else text.lstrip(" "), font), marks)

    def _add(self, text: str, marks: Marks) -> None:
        if text:
            self.runs.append(Run(text, self.story.changes.applied(marks)))
            self.story.margin.saw(self.runs[-1])
