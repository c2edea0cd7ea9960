"""OpenDocument's paragraphs, lists, tables and drawings."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from lucy.documents.reading.package import NOTHING, Element
from lucy.documents.reading.prose.elements import all_text, child, children, first, get, name
from lucy.documents.reading.prose.grid import pipe_rows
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
from lucy.documents.reading.prose.odt_objects import Objects, rows_of
from lucy.documents.reading.prose.odt_styles import Count, Styles
from lucy.documents.reading.prose.odt_text import Changes, Paragraph, is_drawing

_UNSHOWN = ("tracked-changes", "forms", "notes", "change-info")


@dataclass
class Story:
    styles: Styles
    margin: Margin
    changes: Changes
    objects: Objects
    outline: Element = NOTHING
    """How headings are numbered."""
    is_show: bool = False
    _headings: Count = field(default_factory=Count)
    _counts: dict[str, Count] = field(default_factory=dict)
    """Of each list by its id, and of the latest list of each style by "style NAME"."""

    def blocks(self, parent: Element, marks: Marks) -> list[str]:
        return [line for element in parent for line in self.block(element, marks)]

    def block(self, element: Element, marks: Marks) -> list[str]:
        match name(element):
            case "p" | "h":
                return self._paragraph(element, marks)
            case "list":
                return list(self._list(element, marks))
            case "table":
                return pipe_rows(rows_of(element, lambda cell: self.blocks(cell, marks)))
            case "section" if (
                get(element, "display") == "none" or get(element, "is-hidden") == "true"
            ):
                return self.blocks(element, marks._replace(hidden=True))
            case "change-start" | "change-end":
                self.changes.step(element)
            case "change":
                return self.changes.deleted(element, self, marks)
            case "annotation":
                self._comment(element)
            case _ if is_drawing(element):
                runs, lines = self.drawing(element, marks)
                return written(runs) + lines
            case kind if kind not in _UNSHOWN and not kind.endswith("-source"):
                return self.blocks(element, marks)
        return []

    def _paragraph(self, element: Element, marks: Marks, lead: str | None = None) -> list[str]:
        paragraph = Paragraph(self)
        key = get(element, "style-name")
        paragraph.read(element, *self.styles.look("paragraph", key, marks, ""))
        self.margin.saw(BREAK)
        if name(element) == "h":
            level = whole(get(element, "outline-level"), 1)
            label = self._heading_label(element, level, marks) if lead is None else lead.strip()
            lead = heading(level) + item(0, label)
        for comment in paragraph.comments:
            paragraph.runs += [Run(" "), remark(self._comment(comment))]
        return written(paragraph.runs, lead or "") + paragraph.beside

    def _heading_label(self, element: Element, level: int, marks: Marks) -> str:
        settings = self.styles.settings("paragraph", get(element, "style-name"))
        is_left_out = get(element, "is-list-header") == "true" or marks.deleted is not None
        if is_left_out or self.outline is NOTHING or settings.get("list-style-name") == "":
            return ""
        label = self._headings.label(self.outline, level, get(element, "start-value"))
        return "" if label == "-" else label

    def _comment(self, element: Element) -> str:
        self.margin.end_quote(key := get(element, "name"))
        author = all_text(child(element, "creator"))
        lines = self.blocks(element, PLAIN)
        return self.margin.comment(
            author, lines, key, is_resolved=get(element, "resolved") == "true"
        )

    def _list(
        self, element: Element, marks: Marks, outer: tuple[Count, str, int] | None = None
    ) -> Iterator[str]:
        count, key, level = outer or self._begin_list(element)
        key = get(element, "style-name") or key
        for entry in children(element, "list-item", "list-header"):
            is_counted = name(entry) == "list-item" and marks.deleted is None
            own = get(entry, "style-override") or key
            style = self.styles.lists.get(own, self.outline if own == "Outline" else NOTHING)
            for each in entry:
                if name(each) == "list":
                    yield from self._list(each, marks, (count, key, level + 1))
                elif name(each) in ("p", "h"):
                    is_counted &= not self.is_show or bool(all_text(each))
                    start = get(entry, "start-value")
                    label = count.label(style, level, start) if is_counted else ""
                    yield from self._paragraph(each, marks, item(level - 1, label))
                else:
                    yield from self.block(each, marks)
                is_counted &= name(each) not in ("p", "h", "list")

    def _begin_list(self, element: Element) -> tuple[Count, str, int]:
        usual = self.styles.settings("paragraph", get(first(element, "p", "h"), "style-name"))
        key = get(element, "style-name") or usual.get("list-style-name", "")
        latest = f"style {key}" if get(element, "continue-numbering") == "true" else ""
        count = self._counts.get(get(element, "continue-list") or latest) or Count()
        self._counts[get(element, "id", "no id")] = self._counts[f"style {key}"] = count
        return count, key, 1

    def drawing(self, element: Element, marks: Marks) -> tuple[list[Run], list[str]]:
        """What to say in the sentence, and the lines that follow its paragraph."""
        marks = marks._replace(height=0, hidden=marks.hidden or get(element, "display") == "none")
        if name(element) in ("g", "a"):
            found = [self.drawing(each, marks) for each in element if is_drawing(each)]
            return [x for runs, _ in found for x in runs], [x for _, lines in found for x in lines]
        if (table := child(element, "table")) is not NOTHING:
            return [], self.block(table, marks)
        said, lines = self.objects.of(element)
        holder = next(children(element, "text-box", "image"), element)
        family = "presentation" if get(element, "class") else "graphic"
        marks, _ = self.styles.look(family, get(element, "style-name"), marks, "")
        blocks = (each for each in holder if not is_drawing(each) or holder is not element)
        words = [line for each in blocks for line in self.block(each, marks)]
        return [Run(said, marks)], lines + (words if self.is_show else titled("text box", words))
