"""Tone: robotic and deflecting phrases go. A failure stays a failure, with all its details."""

import re

from lucy.pipeline.output import phrases
from lucy.pipeline.output.grammar import DASH, END, OPENING, START, drop, sentence_before
from lucy.pipeline.output.phrases import one_of
from lucy.pipeline.output.rules import Rule

_SORRY, _FOR_NOTHING_MUCH = one_of(phrases.SORRY), one_of(phrases.FOR_NOTHING_MUCH)
_COULD_YOU_REPHRASE = rf"\b((?:Could|Can) you) {one_of(phrases.REPHRASE)}"
_FAILED = (
    r"(?: (?:to|for) \w+(?: [A-Z]\w+)?)? (?:\w+ )?"
    r"(?:failed|timed out|errored|returned|came back|didn['’]t|did not|kept)\b"
)


def _steps(match: re.Match[str]) -> str | None:
    """Reword her own "tool call" as "step" or "request". One in the reader's software stays."""
    before = sentence_before(match)
    hers = re.search(r"\b(?:I|[Mm]y|After)\b", before)
    failed = re.match(_FAILED, match.string[match.end() : match.end() + 40])
    if re.search(r"(?i)\b(?:your|model|agent|LLM|logs?)\b|\d%", before) or not (hers or failed):
        return None
    noun = (
        "request" if re.match(" to [A-Z]", match.string[match.end() : match.end() + 5]) else "step"
    )
    return (noun.capitalize() if match[0][0] == "T" else noun) + match["plural"]


RULES = (
    Rule(
        "ai-disclaimer",
        "as an ai|as a language|as a large",
        rf"{OPENING}{one_of(phrases.AS_AN_AI)}, (?=I\b)",
        drop,
    ),
    Rule(
        "apology",
        "apolog|sorry",
        rf"{OPENING}(?:{_SORRY}{_FOR_NOTHING_MUCH}?, but |{_SORRY}{_FOR_NOTHING_MUCH}"
        rf"(?:{END}|(?:{DASH}|[,;:] )(?!and\b))|(?:I apologi[sz]e|My apologies){END})",
        drop,
        may_be_the_answer=True,
    ),
    Rule("formal-apology", "i apologi", rf"{START}I apologi[sz]e(?= (?:for|if|that) )", "Sorry"),
    Rule(
        "unable-then",
        "able to",
        r"I(?<!\wI) (?:wasn['’]t able|was not able|was unable) to\b(?= \w)"
        r"(?![^.!?\n]{0,200}\b(?:or|and|nor) to\b)",
        "I couldn't",
    ),
    Rule(
        "unable-now",
        "m not able|m unable",
        r"\bI(?:['’]m| am) (?:not able|unable) to\b(?= \w)(?![^.!?\n]{0,200}\b(?:or|and|nor) to\b)",
        "I can't",
    ),
    Rule(
        "encountered",
        "i encountered",
        r"\bI encountered(?= (?:an?|some) (?:\w+ )?(?:error|issue|problem))",
        "I hit",
    ),
    Rule(
        "vague-failure", "went wrong", rf"{START}Something went wrong(?=[.!])", "That didn't work"
    ),
    Rule("tool-jargon", "tool call|tool-call", r"\b[Tt]ool[ -]call(?P<plural>s?)\b", _steps),
    Rule(
        "loop-jargon",
        "a loop",
        r"\b(I(?:['’]m| am| was| keep| kept| seem to be)) "
        r"(?:running into|getting stuck in) a loop\b",
        r"\1 getting stuck",
    ),
    Rule(
        "deflection-with-a-request",
        "rephras",
        rf"{_COULD_YOU_REPHRASE},? or (giv|provid|shar)(?:e|ing)\b",
        r"\1 \2e",
    ),
    Rule(
        "deflection-for-detail",
        "rephras",
        rf"{_COULD_YOU_REPHRASE} with(?= (?:a bit |some )?more )",
        r"\1 give me",
    ),
    Rule(
        "deflection",
        "rephras|reword",
        rf"{OPENING}(?!Re){one_of(phrases.DEFLECTION)}(?:,? please)?{END}",
        drop,
        may_be_the_answer=True,
    ),
)
