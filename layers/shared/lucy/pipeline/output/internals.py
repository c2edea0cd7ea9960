"""Sanitizing: her own paths and tools, put in words that a colleague would use."""

import re
from collections.abc import Collection

from lucy.pipeline.output import hers
from lucy.pipeline.output.document import CLOSERS, OPENERS
from lucy.pipeline.output.grammar import (
    AFTER_WORD,
    BEFORE_WORD,
    in_place_of,
    sentence_before,
    style_marks,
)
from lucy.pipeline.output.rules import Rule

_USES = re.compile(
    r"(?i)\b(?:used?|using|call(?:ed|ing)?|ran|run(?:ning)?|tried|invoked|via|with|through) $"
)
_FIRST_PERSON = re.compile(r"\bI\b|\b[Ll]et me\b")
_EDITS_CODE = re.compile(r"(?i)\b(?:you|replac|swap|renam|mock|fix)(?!r\b)")
_AS_CODE = re.compile(r" (?:function|method|helper|(?:in|from|inside) your)\b")
_FAILS = re.compile(r" (?:failed|returned|timed out)\b")


def _path(match: re.Match[str]) -> str:
    return match["file"] or in_place_of(match, hers.path_in_words(match))


def _tool(match: re.Match[str]) -> str | None:
    """Reword a tool's name where she says that she used it. The reader's code may share it."""
    before, after = sentence_before(match), match.string[match.end() : match.end() + 20]
    is_used = _USES.search(before)
    if _AS_CODE.match(after) or _EDITS_CODE.search(before):
        return None
    if "__" in match["name"]:
        is_hers = bool(is_used or _FAILS.match(after))
    else:  # "recall" and "calculate" are words too.
        is_hers = bool("_" in match["name"] and is_used and _FIRST_PERSON.search(before + after))
    if not (is_hers or (match["the"] and match["tool"])):
        return None
    words = hers.SEVERAL_TOOLS if match["more"] else hers.tool_in_words(match["name"])
    return style_marks(match[0]) + in_place_of(match, words)


_PATH = Rule("own-path", "/opt/python/lucy|/tmp/lucy-", hers.PATH, _path, redacts=True)


def rules(tools: Collection[str]) -> tuple[Rule, ...]:
    """The rules for a reply that may name these tools."""
    if not tools:
        return (_PATH,)
    names = "|".join(map(re.escape, sorted(tools)))
    pattern = (
        rf"{BEFORE_WORD}(?P<the>[Tt]he |[Mm]y )?[{OPENERS}]?(?P<name>{names}){AFTER_WORD}"
        rf"(?P<more>(?:(?:,|,? and) (?=\S*_)(?:{names}){AFTER_WORD}){{0,3}})"
        rf"[{CLOSERS}]?(?P<tool> tool\b(?![ -]call))?"
    )
    return _PATH, Rule("tool-name", "|".join(tools).lower(), pattern, _tool, redacts=True)
