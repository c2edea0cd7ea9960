"""Words as phrases: a cell's text on one line, or one line of a column of prose."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TypeVar

from lucy.documents.reading.pdf.bidi import in_reading_order, is_right_to_left
from lucy.documents.reading.pdf.geometry import Rules
from lucy.documents.reading.pdf.words import SPACE, Word

_AMOUNT = re.compile(r"\W*\d[\d\W]*")
_THOUSANDS = re.compile(r"\W*\d{1,3} \d{3}(?:\D.*)?")
_TRAILING_SIGN = re.compile(r"(?:\d[^$£]|,\d\d.)$")
"""Dollars and pounds follow a figure only where it has a decimal comma."""
_DRAWN_LATER = 20
"""With this many characters drawn between two neighbours, they are in different columns."""
_NO_EXPONENT = re.compile(r"st|nd|rd|th|[^\w+-]+")


@dataclass(frozen=True, slots=True, eq=False)
class Phrase:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    order: int
    """When it is drawn. Programs draw a column, or a cell, to its end before the next."""
    words: tuple[Word, ...] = ()

    @classmethod
    def of(cls, words: list[Word]) -> "Phrase":
        main = max(words, key=lambda word: word.right - word.left)
        left, right = words[0].left, max(word.right for word in words)
        order = min(word.order for word in words)
        return cls(_text(words), left, right, main.baseline, main.size, order, tuple(words))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return self.baseline - 0.3 * self.size

    @property
    def is_amount(self) -> bool:
        return bool(_AMOUNT.fullmatch(self.text))


Line = list[Phrase]
_Placed = TypeVar("_Placed", Word, Phrase)


def lines_of(placed: Iterable[_Placed]) -> list[list[_Placed]]:
    lines: list[list[_Placed]] = []
    for each in sorted(placed, key=lambda each: each.baseline):
        if lines and _is_on(lines[-1], each):
            lines[-1].append(each)
        else:
            lines.append([each])
    return [sorted(line, key=lambda each: each.left) for line in lines]


def _is_on(line: list[_Placed], each: _Placed) -> bool:
    is_near = each.baseline - line[0].baseline < 0.4 * min(each.size, line[0].size)
    return is_near or each.baseline - line[-1].baseline < 0.02 * each.size


def read_phrases(words: list[Word], rules: Rules) -> list[Phrase]:
    bare_gaps = sum(
        not b.follows_space and SPACE < _gap(a, b) < 0.6 and a.text.isalpha() and b.text.isalpha()
        for a, b in pairwise(words)
    )
    draws_spaces = bare_gaps <= sum(word.follows_space for word in words) / 2
    return [
        Phrase.of(run)
        for line in lines_of(words)
        for layer in _layers(line)
        for run in _runs(layer, rules, draws_spaces)
    ]


def _gap(before: Word, after: Word) -> float:
    return (after.left - before.right) / max(before.size, after.size)


def _layers(line: list[Word]) -> list[list[Word]]:
    """Text that runs into other text is kept apart from it, and text drawn twice is read once."""
    words = line[:1]
    for word in line[1:]:
        if not any(x.text == word.text and word.left - x.left < 0.1 * x.size for x in words[-2:]):
            words.append(word)
    if all(_gap(a, b) > -0.4 or a.shift or b.shift for a, b in pairwise(words)):
        return [words]
    if any(is_right_to_left(word.text) for word in words):
        return [words]
    layers: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.order):
        if layers and _gap(layers[-1][-1], word) > -0.4:
            layers[-1].append(word)
        else:
            layers.append([word])
    return layers


def _runs(line: list[Word], rules: Rules, draws_spaces: bool) -> Iterator[list[Word]]:
    gaps = [0, *(_gap(a, b) for a, b in pairwise(line)), 0]
    run, signs_lead = line[:1], _signs_lead(line)
    is_prose = any(word.text[0].islower() for word in line)  # Headers are evenly spaced too.
    for at, (before, word) in enumerate(pairwise(line), 1):
        is_even = min(abs(gaps[at] - gaps[at - 1]), abs(gaps[at] - gaps[at + 1])) < 0.03
        is_walled = rules.walls(word.middle[1], before.right - 0.5, word.left + 0.5)
        # An accountant's currency sign stands at the far side of its cell.
        is_apart = _are_apart(before, word, draws_spaces, is_even and is_prose)
        if len(run) == 1 and before.is_currency and _is_figure(word):
            is_apart = False
        elif signs_lead and word.is_currency and _is_figure(before) and gaps[at] >= SPACE:
            is_apart = True
        if is_walled or is_apart:
            yield run
            run = []
        run.append(word)
    yield run


def _signs_lead(line: list[Word]) -> bool:
    """Whether each currency sign belongs to the figure after it, however near the one before."""
    signs = [at for at, word in enumerate(line) if word.is_currency]
    if not all(at + 1 < len(line) and _is_figure(line[at + 1]) for at in signs):
        return False
    return not all(at and _TRAILING_SIGN.search(line[at - 1].text + line[at].text) for at in signs)


def _is_figure(word: Word) -> bool:
    """Or the dash that stands for one."""
    return not any(map(str.isalpha, word.text))


def _are_apart(before: Word, word: Word, draws_spaces: bool, is_even: bool) -> bool:
    gap = _gap(before, word)
    if gap < SPACE or (gap < 0.8 and (before.shift or word.shift)):
        return False
    if gap > 0.45 and abs(word.order - before.order) > len(before.text) + _DRAWN_LATER:
        return not is_right_to_left(before.text + word.text) or gap > 0.8
    if gap < 0.35 and _THOUSANDS.fullmatch(f"{before.text} {word.text}"):
        return False
    if draws_spaces and not word.follows_space and not is_right_to_left(before.text + word.text):
        has_amount = _AMOUNT.fullmatch(before.text) or _AMOUNT.fullmatch(word.text)
        return gap > 0.5 or bool(
            has_amount and all(re.search(r"\w", x.text) for x in (before, word))
        )
    is_justified = is_even and gap < 6 and (before.text[-1].islower() or word.text[0].islower())
    return gap > (1.1 if before.text[-1] in ".,:;?!" else 0.8) and not is_justified


def _text(words: list[Word]) -> str:
    if any(is_right_to_left(word.text) for word in words):
        return _marked(words, in_reading_order(_spelled(words)))
    text, last = "", None
    for _, same in groupby(words, lambda word: (word.is_struck, word.is_hidden, word.link)):
        run = list(same)
        text += (_space(last, run[0]) if last else "") + _marked(run, _spelled(run, last))
        last = run[-1]
    return unicodedata.normalize("NFC", text)


def _marked(words: list[Word], text: str) -> str:
    if any(word.is_struck for word in words):
        text = f"~~{text}~~"
    if all(word.is_hidden for word in words):
        text = f"[hidden: {text}]"
    link = next((word.link for word in words if word.link), "")
    return f"{text} ({link})" if link else text


def _spelled(words: list[Word], last: Word | None = None) -> str:
    text = ""
    for shift, same in groupby(words, lambda word: word.shift):
        run = list(same)
        part = _letters(run[0]) + "".join(_space(a, b) + _letters(b) for a, b in pairwise(run))
        if shift == "raised" and not _NO_EXPONENT.fullmatch(part):
            part = f"^{part}" if re.fullmatch(r"[-+–]?[\w.,*]+|\(.*\)", part) else f"^({part})"
        elif shift == "lowered" and last and last.text[-1].isdigit():
            part = f"_{part}"
        text += (_space(last, run[0]) if text and last else "") + part
        last = run[-1]
    return text


def _letters(word: Word) -> str:
    """From left to right, even within a ligature."""
    return word.text[::-1] if is_right_to_left(word.text) else word.text


def _space(before: Word, word: Word) -> str:
    ends_mark = before.shift == "raised" and not word.shift and word.text[0].isalnum()
    is_drawn = word.follows_space and word.order > before.order and word.text.isascii()
    return " " if ends_mark or _gap(before, word) >= SPACE or (is_drawn and not word.shift) else ""
