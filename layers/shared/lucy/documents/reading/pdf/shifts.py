"""Words that stand above or below their line."""

from bisect import bisect_left
from itertools import pairwise

from lucy.documents.reading.pdf.words import SPACE, Word, by_baseline


def set_off_marks(words: list[Word]) -> None:
    """Bring each exponent, footnote mark and subscript to the baseline of the word beside it."""
    rows = by_baseline(words)
    heights = sorted(rows)
    for word in sorted(words, key=lambda word: word.left):
        low, high = word.baseline - 0.8 * word.size, word.baseline + 1.2 * word.size
        for height in heights[bisect_left(heights, low) : bisect_left(heights, high)]:
            if abs(height - word.baseline) < 0.08 * word.size:
                continue
            at = bisect_left(rows[height], word.left, key=lambda host: host.left)
            for host in rows[height][max(at - 1, 0) : at + 1]:
                _attach(word, host)
    for row in rows.values():  # A mark may have several words, as in "1, 2".
        for last, word in pairwise(row):
            is_near = word.left - last.right < 0.7 * word.size and word.size == last.size
            if last.shift and not word.shift and is_near:
                word.shift, word.baseline = last.shift, last.baseline


def _attach(word: Word, host: Word) -> None:
    gap = max(word.left - host.right, host.left - word.right) / host.size
    rise = (host.baseline - word.baseline) / host.size
    scale = word.size / host.size
    if word.shift or host.shift or not (-0.3 < gap < 0.45 and 0.45 < scale < 1.01):
        return
    if scale > 0.92 and not (word.left > host.left and gap < SPACE and rise > 0.25):
        return
    if word.left < host.left and word.text.isalpha() and len(word.text) > 3:
        return  # Small print beside large. A mark before its word is short.
    if 0.18 < rise < 0.7:
        word.shift, word.baseline = "raised", host.baseline
    elif -0.55 < rise < -0.08 and word.left > host.left and gap < SPACE:
        word.shift, word.baseline = "lowered", host.baseline
