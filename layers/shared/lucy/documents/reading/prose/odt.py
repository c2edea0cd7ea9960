"""An OpenDocument text or presentation, in reading order."""

from collections.abc import Iterator
from dataclasses import replace

from lucy.documents.reading.limits import MOST_CHARACTERS, Unreadable
from lucy.documents.reading.package import NOTHING, Element, opened
from lucy.documents.reading.parts import Part, Source
from lucy.documents.reading.prose.elements import all_text, child, children, get, name, within
from lucy.documents.reading.prose.grid import one_line
from lucy.documents.reading.prose.margin import Margin
from lucy.documents.reading.prose.marks import PLAIN, heading, slide, titled
from lucy.documents.reading.prose.odt_blocks import Story
from lucy.documents.reading.prose.odt_objects import Objects
from lucy.documents.reading.prose.odt_styles import Styles
from lucy.documents.reading.prose.odt_text import Changes

_OWN_STYLES = ("automatic-styles", "font-face-decls")
_EDGES = ("page-number", "header", "footer", "date-time")


def read_odt(source: Source) -> Iterator[Part]:
    with opened(source.path, "an OpenDocument file") as package:
        if b"encryption-data" in package.content("META-INF/manifest.xml"):
            raise Unreadable("It is password-protected.")
        content, shared = package.xml("content.xml"), package.xml("styles.xml")
        if (body := next(children(child(content, "body"), "text", "presentation"), None)) is None:
            raise ValueError("There is no text.")
        common = child(shared, "styles")
        story = Story(
            Styles(common, *children(content, *_OWN_STYLES)),
            Margin(),
            Changes({get(each, "id"): each for each in child(body, "tracked-changes")}),
            Objects(package, body),
            child(common, "outline-style"),
            is_show=name(body) == "presentation",
        )
        # Page styles have automatic styles of their own, under the same names as the content's.
        around = replace(story, styles=Styles(common, *children(shared, *_OWN_STYLES)))
        pages = child(shared, "master-styles")
        if story.is_show:
            lines = list(_slides(story, body, around, pages))
        else:
            used = _used(pages, story, body)
            lines = [*_page_edges(around, used, "header"), *_text(story, body)]
            lines += _page_edges(around, used, "footer")
    yield from story.margin.remarks + lines


def _text(story: Story, body: Element) -> Iterator[str]:
    size = 0
    for element in body:
        yield from (lines := story.block(element, PLAIN) + story.margin.take())
        if (size := size + sum(map(len, lines))) > MOST_CHARACTERS:
            return


def _used(pages: Element, story: Story, body: Element) -> list[Element]:
    """The page styles that the text calls for, and those that follow on from them."""
    by_name = {get(each, "name"): each for each in children(pages, "master-page")}
    called = (
        story.styles.settings(family, get(each, "style-name")).get("master-page-name", "")
        for family, tags in (("paragraph", ("p", "h")), ("table", ("table",)))
        for each in within(body, *tags)
    )
    usual = "Standard" if "Standard" in by_name else next(iter(by_name), "")
    waiting, used = [usual, *dict.fromkeys(called)], []
    for key in waiting:
        if (page := by_name.pop(key, NOTHING)) is not NOTHING:
            used.append(page)
            waiting.append(get(page, "next-style-name"))
    return used


def _page_edges(story: Story, pages: list[Element], edge: str) -> Iterator[str]:
    titles = {
        edge: f"page {edge}",
        f"{edge}-first": f"first page's {edge}",
        f"{edge}-left": f"even pages' {edge}",
    }
    seen = set()
    for element in (each for page in pages for each in children(page, *titles)):
        if (lines := tuple(story.blocks(element, PLAIN))) not in seen:
            seen.add(lines)
            is_off = get(element, "display") == "false"
            yield from titled(f"hidden page {edge}" if is_off else titles[name(element)], lines)


def _slides(story: Story, body: Element, around: Story, masters: Element) -> Iterator[str]:
    unseen = {get(each, "name"): each for each in masters}
    footers = {get(each, "name"): all_text(each) for each in children(body, "footer-decl")}
    for number, page in enumerate(children(body, "page"), 1):
        settings = story.styles.settings("drawing-page", get(page, "style-name"))
        yield slide(number, is_hidden=settings.get("visibility") == "hidden")
        for shape in sorted(page, key=lambda each: get(each, "class") != "title"):
            if get(shape, "class") != "page-number" and (lines := story.block(shape, PLAIN)):
                is_title = get(shape, "class") == "title"
                yield from [heading(1) + one_line(lines)] if is_title else lines
        if settings.get("display-footer") != "false":
            yield from filter(None, [footers.get(get(page, "use-footer-name"))])
        master = unseen.pop(get(page, "master-page-name"), NOTHING)
        fixed = (each for each in master if not get(each, "class") and all_text(each).strip())
        lines = [line for each in fixed for line in around.block(each, PLAIN)]
        yield from titled("on every slide of this layout", lines)
        notes = (each for each in child(page, "notes") if get(each, "class") not in _EDGES)
        yield from titled("speaker notes", [x for each in notes for x in story.block(each, PLAIN)])
        yield from story.margin.take()
