"""The check on polishing: what the model wrote must still be there, in order.

It knows nothing of the rules, and takes no rule's word for what it did. What may go comes from the
closed lists in `phrases` and from what is hers.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import accumulate

from lucy.pipeline.output import hers, phrases
from lucy.pipeline.output.document import BOLD, EMPHASIS, ITALIC, STRIKE, Block

_LONGEST_PHRASE = 40  # Words.
_MOST_TRIES_A_WORD = 4  # Keeps the search linear, whatever is repeated. Past it, the check fails.

_STYLE = re.compile(f"[{EMPHASIS}]")
_STRESS = re.compile(f"[{BOLD.opener}{BOLD.closer}{ITALIC.opener}{ITALIC.closer}]")
_STRUCK = STRIKE.opener + STRIKE.closer
_APART = f'—"“”{_STRUCK}'  # Each counts as a word of its own.
_STANDS_APART = re.compile(f"([{_APART}])")
# What ends or brackets a word. The dots of `cd ..` and the bracket of a loss, `(500)`, are facts.
_PAUSE = re.compile(rf"[.,;:!?)](?:(?<=[^\s.,;:!?)].)|(?<=[{_APART}] .))[.,;:!?)]*+(?!\S)")
_BRACKET = re.compile(r"\((?<!\S.)(?![$€£]?\d)")
_DIGIT = re.compile(r"\d")
_PART_OF_A_NAME = re.compile(r"[\d/\\_=@]|\w\.\w")

Place = tuple[int, int]
"""How many words have been read of the old text, and of the new."""
Edit = tuple[re.Pattern[str], re.Pattern[str] | None]
"""The phrases of one entry, and what may stand for them, or None if they may be dropped."""


def keeps_the_facts(
    written: Sequence[Block], polished: Sequence[Block], tools: Collection[str]
) -> bool:
    """Whether polishing did no more than repunctuate, and make edits that the lists allow."""
    edits = (*_listed(), *_naming(tools))
    return len(written) == len(polished) and all(
        before == after or _block_keeps(before, after, edits)
        for before, after in zip(written, polished, strict=True)
    )


def words_of(text: str) -> list[str]:
    """A text's words, numbers, signs, paths and ids, each spelt in full."""
    plain = _STRESS.sub("", text)
    if "/" in plain:
        plain = re.sub(hers.PATH, hers.path_in_words, plain)
    return _BRACKET.sub("", _PAUSE.sub("", " ".join(_STANDS_APART.split(plain)))).split()


@cache
def _listed() -> list[Edit]:
    drops = [_edit(phrase) for phrase in phrases.DROPS]
    return drops + [_edit(phrase, plain) for phrase, plain in phrases.SWAPS.items()]


def _naming(tools: Collection[str]) -> Iterator[Edit]:
    for tool in tools:
        yield _edit(f"(the |my )?{tool}( tool)?", hers.tool_in_words(tool))
    if tools:
        name = f"({'|'.join(sorted(tools))})"
        yield _edit(f"(the |my )?{name}{f'(( and)? {name})?' * 3}( tool)?", hers.SEVERAL_TOOLS)


def _edit(phrase: str, plain: str = "") -> Edit:
    return _whole_words(phrase), _whole_words(plain) if plain else None


def _whole_words(entry: str) -> re.Pattern[str]:
    return re.compile(rf"{phrases.one_of(entry)}(?!\S)")


def _block_keeps(before: Block, after: Block, edits: Sequence[Edit]) -> bool:
    old, new = before.prose.text, after.prose.text
    # Code, links and the block's place in the reply are not a rule's to change.
    if before._replace(prose=before.prose._replace(text=new)) != after:
        return False
    return _STYLE.findall(old) == _STYLE.findall(new) and _follows(
        words_of(old), words_of(new), edits
    )


def _follows(old: list[str], new: list[str], edits: Sequence[Edit]) -> bool:
    """Search, depth first, for a way to read `new` as `old` with allowed edits."""
    goal, tried = (len(old), len(new)), set[Place]()
    forks: list[Place | Iterator[Place]] = [iter([(0, 0)])]
    while forks and goal not in tried and len(tried) <= _MOST_TRIES_A_WORD * len(old):
        if isinstance(fork := forks[-1], tuple):  # Most never need their edits looked for.
            fork = forks[-1] = _edits_at(old, new, *fork, edits)
        if (place := next(fork, None)) is None:
            forks.pop()
        while place and place not in tried:
            tried.add(place)
            forks.append(place)
            at, to = place
            is_kept = at < goal[0] and to < goal[1] and _is_the_same(old[at], new[to])
            place = (at + 1, to + 1) if is_kept else None
    return goal in tried


def _edits_at(
    old: list[str], new: list[str], at: int, to: int, edits: Sequence[Edit]
) -> Iterator[Place]:
    """Where in both texts an edit leads from `old[at]` and `new[to]`, the likeliest first."""
    if at == len(old):
        return
    if old[at] in ("—", "–") and not _may_be_a_sign(old, at):
        yield at + 1, to
    ahead = " ".join(old[at : at + _LONGEST_PHRASE])
    instead = " ".join(new[to : to + _LONGEST_PHRASE])
    for phrase, plain in edits:
        if phrase.match(ahead):
            for gone in _lengths(phrase, ahead):
                for come in _lengths(plain, instead) if plain else (0,):
                    yield at + gone, to + come


def _is_the_same(old: str, new: str) -> bool:
    """A plain word may gain a capital, as it may open a sentence now."""
    return old == new or (new == old[0].upper() + old[1:] and not _PART_OF_A_NAME.search(old))


def _may_be_a_sign(words: list[str], at: int) -> bool:
    """Whether a dash could be a minus, or join the two ends of a range."""
    before, first, second = (
        0 <= near < len(words) and bool(_DIGIT.search(words[near]))
        for near in (at - 1, at + 1, at + 2)
    )
    return first or (before and (second or words[at] == "–"))


def _lengths(entry: re.Pattern[str], text: str) -> Iterator[int]:
    """The lengths in words of the entry's phrases that open the text, the likeliest first."""
    if first := entry.match(text):
        yield first[0].count(" ") + 1
        ends = enumerate(accumulate(len(word) + 1 for word in text.split()), 1)
        yield from (length for length, end in ends if entry.fullmatch(text, 0, end - 1))
