"""Glyphs as words, which know if they are struck, raised or lowered."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

from lucy.documents.reading.pdf.bidi import is_right_to_left
from lucy.documents.reading.pdf.geometry import Box, Rules, View
from lucy.documents.reading.pdf.glyphs import Glyph

SPACE = 0.12
"""The narrowest gap that parts two words. Like every distance in text, it is in font sizes."""
_TYPED_RULE = re.compile(r"[-=]{4,}")
_ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        strict=True,
    )
)


@dataclass(slots=True)
class Word:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    order: int
    follows_space: bool = False
    is_struck: bool = False
    is_hidden: bool = False
    shift: Literal["", "raised", "lowered"] = ""
    link: str = ""

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, self.baseline - 0.3 * self.size

    @property
    def is_currency(self) -> bool:
        return len(self.text) == 1 and unicodedata.category(self.text) == "Sc"

    @property
    def box(self) -> Box:
        top, bottom = self.baseline - 0.7 * self.size, self.baseline + 0.15 * self.size
        return Box(self.left, top, self.right, bottom)


def read_words(glyphs: list[Glyph], view: View, rules: Rules, struck: list[Box]) -> list[Word]:
    letters = [_letter(glyph, view) for glyph in glyphs]
    _strike(letters, rules, struck)
    words: list[Word] = []
    for letter in letters:
        if words and _goes_on(words[-1], letter, rules):
            _extend(words[-1], letter)
        else:
            words.append(letter)
    whole = _closed_up(_with_fractions(words), rules)
    return [word for word in whole if not _TYPED_RULE.fullmatch(word.text)]


def by_baseline(words: list[Word]) -> dict[float, list[Word]]:
    rows = defaultdict(list)
    for word in sorted(words, key=lambda word: word.left):
        rows[round(word.baseline * 2) / 2].append(word)
    return rows


def _letter(glyph: Glyph, view: View) -> Word:
    left, baseline = view.point(*glyph.origin)
    box, size = glyph.box, glyph.style.size
    x, _ = view.point((box.left + box.right) / 2, (box.top + box.bottom) / 2)
    right = max(2 * x - left, left)  # At a slant, only the middle of PDFium's box is of use.
    return Word(glyph.text, left, right, baseline, size, glyph.order, glyph.follows_space)


def _strike(letters: list[Word], rules: Rules, struck: list[Box]) -> None:
    for baseline, row in by_baseline(letters).items():
        size = max(letter.size for letter in row)
        for rule in rules.across(baseline - 0.55 * size, baseline):
            first = bisect_left(row, rule.start, key=lambda letter: letter.middle[0])
            last = bisect_left(row, rule.end, key=lambda letter: letter.middle[0])
            hit = [x for x in row[first:last] if 0.14 < (x.baseline - rule.at) / x.size < 0.55]
            # A chart's grid line passes through a label from far away on both sides.
            if hit and min(hit[0].left - rule.start, rule.end - hit[-1].right) < 2 * size:
                for letter in hit:
                    letter.is_struck = True
        for box in (box for box in struck if box.top <= baseline - 0.3 * size <= box.bottom):
            for letter in row:
                letter.is_struck |= box.holds(*letter.middle)


def _goes_on(word: Word, letter: Word, rules: Rules) -> bool:
    gap = (letter.left - word.right) / word.size
    return (
        not letter.follows_space
        and (-0.7 if word.text[-1] in _ACCENTS or letter.text in _ACCENTS else -0.3) < gap < SPACE
        and abs(letter.baseline - word.baseline) < 0.08 * word.size
        and abs(letter.size - word.size) < 0.05 * word.size
        and letter.is_struck == word.is_struck
        and not (is_right_to_left(letter.text) or is_right_to_left(word.text[-1]))
        and not (gap > 0.03 and rules.walls(word.middle[1], word.right, letter.left))
    )


def _extend(word: Word, letter: Word) -> None:
    text = letter.text
    if word.right - letter.left > 0.2 * word.size:  # TeX draws an accent and its letter apart.
        if word.text[-1] in _ACCENTS:
            word.text, text = word.text[:-1], text.replace("ı", "i") + _ACCENTS[word.text[-1]]
        text = _ACCENTS.get(text, text)
    word.text += text
    word.right = max(word.right, letter.right)


def _with_fractions(words: list[Word]) -> list[Word]:
    """A fraction's digits are equally small, and its upper ones are no exponent."""
    whole: list[Word] = []
    for word in words:
        whole.append(word)
        if word.text[-1].isdigit() and word.text[0] in "/⁄":
            parts = whole[-2:]
        elif word.text.isdigit() and len(whole) > 2 and whole[-2].text in ("/", "⁄"):
            parts = whole[-3:]
        else:
            continue
        if _is_fraction(parts):
            upper, slash = parts[:2]
            upper.text = "".join(part.text for part in parts).replace("⁄", "/")
            upper.right, upper.baseline, upper.size = word.right, slash.baseline, slash.size
            upper.follows_space = True
            whole[-len(parts) :] = [upper]
    return whole


def _is_fraction(parts: list[Word]) -> bool:
    upper, lower = parts[0], parts[-1]
    return (
        upper.text.isdigit()
        and abs(upper.size - lower.size) < 0.05 * upper.size
        and 0.2 < (lower.baseline - upper.baseline) / upper.size < 1.2
        and all(abs(b.left - a.right) < 0.4 * upper.size for a, b in pairwise(parts))
    )


def _closed_up(words: list[Word], rules: Rules) -> Iterator[Word]:
    """Letters that are set wide apart, as in a heading, are one word again."""
    for run in _spaced_letters(words, rules):
        text = "".join(word.text for word in run)
        widest = max((b.left - a.right for a, b in pairwise(run)), default=0)
        if len(run) > 2 and (sum(map(str.isalpha, text)) > 2 or widest < 0.25 * run[0].size):
            run[0].text, run[0].right = text, run[-1].right
            yield run[0]
        else:
            yield from run


def _spaced_letters(words: list[Word], rules: Rules) -> Iterator[list[Word]]:
    for are_letters, group in groupby(words, lambda x: len(x.text) == 1 and x.text < "\u0590"):
        run: list[Word] = []
        for word in group:
            if run and not (
                are_letters
                and not word.follows_space
                and word.baseline == run[-1].baseline
                and word.is_struck == run[-1].is_struck
                and 0 < word.left - run[-1].right < 0.45 * word.size
                and not rules.walls(word.middle[1], run[-1].right, word.left)
            ):
                yield run
                run = []
            run.append(word)
        yield run
