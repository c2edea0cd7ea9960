"""All the text of one page, with what was added to it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

import pypdfium2

from lucy.documents.reading.pdf.annotations import Annotations, Comment
from lucy.documents.reading.pdf.drawing import Drawing
from lucy.documents.reading.pdf.forms import filled_in
from lucy.documents.reading.pdf.geometry import Box, Rules, View
from lucy.documents.reading.pdf.glyphs import Glyph, by_direction
from lucy.documents.reading.pdf.layout import Layout
from lucy.documents.reading.pdf.phrases import Phrase, lines_of, read_phrases
from lucy.documents.reading.pdf.rendering import mark_hidden
from lucy.documents.reading.pdf.shifts import set_off_marks
from lucy.documents.reading.pdf.words import Word, read_words


def page_text(
    glyphs: list[Glyph],
    drawing: Drawing,
    annotations: Annotations,
    layout: Layout,
    looks: pypdfium2.PdfPage | None,
) -> Iterator[str]:
    """`looks` is the page to search for hidden words, or nothing if its text is meant to be."""
    (view, upright), *others = by_direction(glyphs) or [(View(0), [])]
    rules = Rules.of(map(view.box, drawing.lines))
    struck = annotations.struck
    words = read_words(upright, view, rules, [view.box(box) for box in struck])
    if looks and words:
        mark_hidden(words, view, looks)
        _mark_replaced(words, [view.box(box) for box in drawing.blocks])
    _link(words, [(view.box(box), target) for box, target in annotations.links])
    set_off_marks(words)
    phrases, aside = read_phrases(words, rules), []
    for other, turned in others:
        its_rules = Rules.of(map(other.box, drawing.lines))
        its_words = read_words(turned, other, its_rules, [other.box(box) for box in struck])
        set_off_marks(its_words)
        rest = []
        for abreast in _abreast(read_phrases(its_words, its_rules)):
            phrases += (headers := _as_headers(abreast, other, view, phrases))
            rest += [] if headers else abreast
        aside += [Layout().text(rest, its_rules)] if rest else []
    yield layout.text(filled_in(phrases, annotations, view), rules)
    yield from (f"[Written at an angle:]\n{text}" for text in aside)
    yield from (_remark(comment, words, view) for comment in annotations.comments)


def _mark_replaced(words: list[Word], blocks: list[Box]) -> None:
    """An editor changes a word by painting over it and writing another in its place."""
    for line in lines_of(words) if blocks else ():
        for pair in pairwise(line):
            old, new = sorted(pair, key=lambda word: word.order)
            shared = min(old.right, new.right) - max(old.left, new.left)
            if shared > (old.right - old.left) / 2 and old.text != new.text and len(old.text) > 1:
                patches = (box for box in blocks if box.height < 3 * old.size)
                old.is_hidden |= any(box.holds(*old.middle) for box in patches)


def _abreast(turned: list[Phrase]) -> list[list[Phrase]]:
    """Phrases that lie beside each other. Each table on a page has headers of its own."""
    groups: list[list[Phrase]] = []
    end = -math.inf
    for phrase in sorted(turned, key=lambda phrase: phrase.left):
        if phrase.left > end:
            groups.append([])
        groups[-1].append(phrase)
        end = max(end, phrase.right)
    return groups


def _as_headers(turned: list[Phrase], own: View, view: View, upright: list[Phrase]) -> list[Phrase]:
    """Narrow columns have their headers turned, side by side. Each is put where it stands."""
    boxes = [
        view.box(own.box(Box(x.left, x.baseline - x.size, x.right, x.baseline))) for x in turned
    ]
    if len(boxes) < 2 or max(box.top for box in boxes) > min(box.bottom for box in boxes):
        return []
    top, bottom = min(box.top for box in boxes), max(box.bottom for box in boxes)
    beside = [phrase.baseline for phrase in upright if top < phrase.middle < bottom]
    if len(set(map(round, beside))) > 3:
        return []
    baseline = max(beside, default=bottom)
    return [
        replace(x, left=box.left, right=min(box.right, box.left + 2 * x.size), baseline=baseline)
        for x, box in zip(turned, boxes, strict=True)
    ]


def _link(words: list[Word], links: list[tuple[Box, str]]) -> None:
    """Give a link's target after its last word, unless its words spell it out."""
    middles = [word.middle for word in words] if links else []
    for target, same in groupby(links, lambda link: link[1]):
        under = [
            word
            for box, _ in same
            for word, (_, y) in zip(words, middles, strict=True)
            if box.top < y < box.bottom and word.left < box.right - 1 and word.right > box.left + 1
        ]
        address = target.partition(":")[2].strip("/")
        if under and not (address and address in "".join(word.text for word in under)):
            under[-1].link = target


def _remark(comment: Comment, words: list[Word], view: View) -> str:
    boxes = [view.box(box) for box in comment.over]
    under = [word for box in boxes for word in words if box.holds(*word.middle)]
    quoted = " ".join(Phrase.of(line).text for line in lines_of(under))
    by = f" by {comment.author}" if comment.author else ""
    on = f' on "{quoted}"' if quoted else ""
    return f"[{comment.kind}{by}{on}{': ' if comment.text else ''}{comment.text}]"
