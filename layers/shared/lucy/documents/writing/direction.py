"""The order of mixed left-to-right and right-to-left text.

It follows the implicit rules of Unicode's bidirectional algorithm (UAX 9). Labels such as W1 name
those rules. Explicit embeddings and overrides have no effect.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

# One letter for each class: left, right, digit, separator, terminator, mark, or N for neutral.
_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "D", "AN": "D", "CS": "S", "ES": "S", "ET": "T"}
_KINDS["NSM"] = "M"


def _kinds(text: str) -> str:
    return "".join(_KINDS.get(unicodedata.bidirectional(each), "N") for each in text)


def runs_leftwards(text: str) -> bool:
    return _kinds(text).lstrip("DSTMN").startswith("R")


def levels(text: str) -> list[int]:
    """Return the embedding level of each character of a paragraph. Odd levels run leftwards."""
    kinds = _kinds(text)
    if "R" not in kinds:
        return [0] * len(text)
    base = "R" if runs_leftwards(text) else "L"
    kinds = re.sub(r"(.)M+", lambda m: m[1] * len(m[0]), base + kinds)  # W1
    kinds = re.sub(r"(?<=D)S(?=D)", "D", kinds)  # W4
    kinds = re.sub(r"[TD]+", lambda m: "D" * len(m[0]) if "D" in m[0] else m[0], kinds)  # W5
    kinds = re.sub("[ST]", "N", kinds)  # W6
    kinds = re.sub(r"L[^R]*", lambda m: m[0].replace("D", "L"), kinds)  # W7
    kinds = _with_brackets(f" {text}", kinds, base) + base

    def settle(neutrals: re.Match[str]) -> str:  # N1, N2
        sides = (kinds[neutrals.start() - 1] + kinds[neutrals.end()]).replace("D", "R")
        return (sides[0] if sides[0] == sides[1] else base) * len(neutrals[0])

    depth = {"L": 2 if base == "R" else 0, "R": 1, "D": 2}
    return [depth[kind] for kind in re.sub("N+", settle, kinds)[1:-1]]


def _with_brackets(text: str, kinds: str, base: str) -> str:
    """Return `kinds` with one direction for both brackets of each pair (N0)."""
    settled, strong = list(kinds), kinds.replace("D", "R")
    for pair in re.finditer(r"\([^()]*\)|\[[^\[\]]*\]", text):
        if inside := set(strong[pair.start() : pair.end()]) - {"N"}:
            before = strong[: pair.start()].rstrip("N")[-1]
            settled[pair.start()] = settled[pair.end() - 1] = base if base in inside else before
    return "".join(settled)


def left_to_right(depths: Sequence[int]) -> list[int]:
    """Return the indexes of a line's runs in the order in which they are drawn (L2)."""
    order = list(range(len(depths)))
    for level in range(max(depths, default=0), 0, -1):
        groups = groupby(order, lambda index: depths[index] >= level)  # noqa: B023
        order = []
        for is_deep, group in groups:
            order += reversed(list(group)) if is_deep else group
    return order
