"""What a rule is, and how a table of them is run over a reply's prose."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from lucy.pipeline.output.document import ATOM, CAPITAL, EMPHASIS, Block, Prose
from lucy.pipeline.output.grammar import capitalize_marked, quotation_edges

Fix = Callable[[re.Match[str]], str | None]
"""Returns the new wording, or None if on a closer look the match is no fault."""

_UNSEEN = re.compile(f"[{CAPITAL}{EMPHASIS}]")


@dataclass(frozen=True)
class Rule:
    """One fault and its fix."""

    name: str
    cues: str  # Lower-case fragments between bars. Prose with none of them is not searched.
    pattern: str
    fix: str | Fix  # A string is a template, as for `re.sub`.
    weight: int = 0  # What each match adds to the de-AI score.
    redacts: bool = False  # It hides what is hers, so it reaches into quotations.
    may_be_the_answer: bool = False  # What it removes is kept if the reply says nothing else.

    @cached_property
    def regex(self) -> re.Pattern[str]:
        # Compiled on first use: most rules never meet their cue in a container's life.
        return re.compile(self.pattern, re.MULTILINE)

    @cached_property
    def fragments(self) -> list[str]:
        return self.cues.split("|")


@dataclass(frozen=True)
class Change:
    rule: str
    before: str
    after: str


@dataclass(frozen=True)
class Reworded:
    blocks: list[Block]
    changes: list[Change]
    score: int


@dataclass(frozen=True)
class _Finding:
    rule: Rule
    before: str
    after: str


def reword(blocks: Sequence[Block], rules: Iterable[Rule]) -> Reworded:
    """Run the rules, in order, over the prose of each block."""
    everything = "\n".join(block.prose.text for block in blocks).lower()
    cued = [(rule, cue) for rule in rules for cue in rule.fragments if cue in everything]
    results = [_reword_block(block, cued) for block in blocks]
    findings = [finding for _, found in results for finding in found]
    changes = [
        Change(f.rule.name, _readable(f.before), _readable(f.after))
        for f in findings
        if f.before != f.after
    ]
    return Reworded([block for block, _ in results], changes, sum(f.rule.weight for f in findings))


def _reword_block(block: Block, cued: list[tuple[Rule, str]]) -> tuple[Block, list[_Finding]]:
    text = block.prose.text
    lowered = text.lower()
    findings: list[_Finding] = []
    last = None
    for rule, cue in cued:
        if cue in lowered and rule is not last and (rule.redacts or not block.borrowed):
            text, last = _apply(rule, text, findings), rule
    if not findings:
        return block, []
    # A list item made of nothing but a stock phrase is an example of one.
    if block.marker and not _readable(text).strip():
        return block, []
    return block._replace(prose=Prose(capitalize_marked(text), block.prose.atoms)), findings


def _readable(text: str) -> str:
    return _UNSEEN.sub("", text).replace(ATOM, "…")


def _apply(rule: Rule, text: str, findings: list[_Finding]) -> str:
    if not rule.regex.search(text):
        return text
    edges = [] if rule.redacts else quotation_edges(text)

    def mend(match: re.Match[str]) -> str:
        if bisect(edges, match.start()) % 2:  # After an odd number of edges, a quotation is open.
            return match[0]
        fixed = match.expand(rule.fix) if isinstance(rule.fix, str) else rule.fix(match)
        if fixed is None:
            return match[0]
        findings.append(_Finding(rule, match[0], fixed))
        return fixed

    return rule.regex.sub(mend, text)
