"""The paragraphs of a shape or a cell on a slide."""

from collections.abc import Iterator, Sequence

from lucy.documents.reading.package import NOTHING, Element, Piece
from lucy.documents.reading.prose.elements import child, children, chosen, get, name
from lucy.documents.reading.prose.equations import linear
from lucy.documents.reading.prose.graphics import look
from lucy.documents.reading.prose.marks import BREAK, Run, item, written
from lucy.documents.reading.prose.numerals import numeral, whole
from lucy.documents.reading.prose.symbols import bullet, shown

# A numbering scheme's name is one of each, as in alphaLcParenR.
_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I", "circleNum": "①"}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}.", "Minus": "{}-"}


def paragraphs(body: Element, piece: Piece, inherited: Sequence[Element] = ()) -> Iterator[str]:
    """`inherited` holds the list styles of the layout and the master, the nearest first."""
    styles = [child(body, "lstStyle"), *inherited]
    counts: dict[int, tuple[tuple[str, int], int]] = {}
    for paragraph in children(body, "p"):
        own = child(paragraph, "pPr")
        level = whole(get(own, "lvl"))
        settings = [own, *(child(style, f"lvl{level + 1}pPr") for style in styles)]
        usual = [child(each, "defRPr") for each in settings[1:]]
        runs = list(_runs(paragraph, piece, usual))
        if any(run.text.strip() for run in runs):
            yield from written(runs, item(level, _label(settings, level, counts)))


def _runs(parent: Element, piece: Piece, usual: list[Element]) -> Iterator[Run]:
    for element in parent:
        match name(element):
            case "r" | "fld":
                own = child(element, "rPr")
                link = piece.address(get(child(own, "hlinkClick"), "id"))
                text = shown(child(element, "t").text or "", get(child(own, "latin"), "typeface"))
                text = shown(text, get(child(own, "sym"), "typeface"), only_private=True)
                yield Run(text, look([own, *usual])._replace(link=link))
            case "br":
                yield BREAK
            case "m":
                yield Run("".join(map(linear, element)))
            case "AlternateContent":
                yield from _runs(chosen(element), piece, usual)


def _label(
    settings: list[Element], level: int, counts: dict[int, tuple[tuple[str, int], int]]
) -> str:
    """A count goes on past deeper paragraphs, and ends at any other."""
    kinds = ("buNone", "buAutoNum", "buChar", "buBlip")
    mark = next((found for each in settings for found in children(each, *kinds)), NOTHING)
    before, count = counts.get(level, (None, 0))
    for ended in [each for each in counts if each >= level]:
        del counts[ended]
    if name(mark) != "buAutoNum":
        font = get(child(settings[0], "buFont"), "typeface")
        return bullet(get(mark, "char"), font) if name(mark) in kinds[2:] else ""
    scheme, start = get(mark, "type"), whole(get(mark, "startAt"), 1)
    count = count + 1 if before == (scheme, start) else start
    counts[level] = (scheme, start), count
    style = next((each for key, each in _NUMERALS.items() if scheme.startswith(key)), "1")
    form = next((each for key, each in _PUNCTUATION.items() if scheme.endswith(key)), "{}")
    return form.format(numeral(count, style, repeats=True))
