"""The words of a text, in a form that makes "deployed" meet "deploys"."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from Stemmer import Stemmer

from lucy.text.english import word_set

# Chinese, Japanese, Korean, Thai, Lao, Khmer and Burmese: no spaces, or endings joined on.
_UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# The Indic range is named because `\w` leaves out its vowel signs.
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0900-\u0dff])+)")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_COMMON = word_set(
    """a about am an and any are as at be been but by can could d did do does for from had has have
    he her him his how i if in into is it its just ll lucy m me my no not of on or our please re s
    she should so t that the their them then there these they this to us ve was we were what when
    where which who why will with would you your"""
)


def terms(text: str) -> list[str]:
    """A text's stems in order, less the commonest words. A script with no spaces gives pairs."""
    plain = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    found: list[str] = []
    for unspaced, word in _WORD.findall(plain.casefold()):
        if unspaced:
            found += ["".join(pair) for pair in pairwise(unspaced)] or [unspaced]
        elif word not in _COMMON:
            found.append(_stem(word[:40]))
    return found


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    if not word.isalpha():
        return word
    # A stemmer holds its word while it works, so threads cannot share one. For other alphabets,
    # the start of a word is a fair stem.
    return str(Stemmer("english").stemWord(word)) if word.isascii() else word[:5]
