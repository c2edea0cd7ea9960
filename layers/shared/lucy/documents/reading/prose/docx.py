"""A Word document, in reading order."""

from collections.abc import Iterator

from lucy.documents.reading.limits import MOST_CHARACTERS
from lucy.documents.reading.package import NOTHING, Element, Piece, opened
from lucy.documents.reading.parts import Member, Part, Source
from lucy.documents.reading.prose.docx_blocks import Story, unwrapped
from lucy.documents.reading.prose.docx_styles import Lists, Styles
from lucy.documents.reading.prose.elements import child, children, get, is_on, within
from lucy.documents.reading.prose.margin import Margin
from lucy.documents.reading.prose.marks import PLAIN, titled

# What a document within the document is read as, where its own ending would not do.
_ENDINGS = {"mht": "eml", "mhtml": "eml", "dat": "html"}


def read_docx(source: Source) -> Iterator[Part]:
    with opened(source.path, "a DOCX document") as package:
        document = Piece(package).by_kind("officeDocument")
        if (body := child(document.root, "body")) is NOTHING:
            raise ValueError("There is no body.")
        styles = Styles(document.by_kind("styles").root)
        lists = Lists(document.by_kind("numbering").root, styles)
        story = Story(
            document, styles, lists, Margin(), dict(_notes(document)), _resolved(document)
        )
        lines, size = list(_page_edges(story, body, "header")), 0
        for block, marks in unwrapped(body, PLAIN):
            lines += (more := story.block(block, marks) + story.margin.take())
            if (size := size + sum(map(len, more))) > MOST_CHARACTERS:
                break
        lines += _page_edges(story, body, "footer")
        for kind, key in [each for each in story.notes if each[0] == "comment"]:
            story.note(kind, key)  # Those that nothing in the text points to.
        members = [_member(source, document, each) for each in within(body, "altChunk")]
    yield from story.margin.remarks + lines + story.margin.take()
    yield from members


def _member(source: Source, document: Piece, chunk: Element) -> Member:
    """Web apps export a page of HTML in a DOCX, and leave it to Word to convert."""
    path = document.by_key(get(chunk, "id")).path
    (file := source.new_file()).write_bytes(document.package.content(path))
    ending = path.rpartition(".")[2].lower()
    return Member(f"embedded.{_ENDINGS.get(ending, ending)}", file)


def _resolved(document: Piece) -> set[str]:
    states = document.by_kind("commentsExtended").root
    return {get(each, "paraId") for each in states if get(each, "done") == "1"}


def _notes(document: Piece) -> Iterator[tuple[tuple[str, str], tuple[Piece, Element]]]:
    for kind in ("footnote", "endnote", "comment"):
        piece = document.by_kind(f"{kind}s")
        yield from (((kind, get(note, "id")), (piece, note)) for note in piece.root)


def _page_edges(story: Story, body: Element, edge: str) -> Iterator[str]:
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
