"""From the model's Markdown to Slack's mrkdwn, without changing a fact."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from lucy.pipeline.mrkdwn import escape, guard
from lucy.pipeline.output import deai, internals, tone
from lucy.pipeline.output.document import CLOSERS, OPENERS, Block, TooComplex, normalize
from lucy.pipeline.output.hidden import strip_hidden
from lucy.pipeline.output.parse import parse
from lucy.pipeline.output.render import render
from lucy.pipeline.output.rules import Change, reword
from lucy.pipeline.secrets import MASK, mask

NO_ANSWER = "I don't have an answer for that."

RULES = (*internals.RULES, *tone.RULES, *deai.RULES)
_RULES_FOR_A_BARE_COURTESY = tuple(rule for rule in RULES if not rule.may_be_the_answer)
_SALUTATION = re.compile(
    rf"^[{OPENERS}]?(?:Subject[{CLOSERS}]?:|(?:Dear|Hi|Hello|Hey)\b[^\n.!?]{{0,40}},$|Dear )",
    re.MULTILINE,
)
_SIGN_OFF = re.compile(
    r"^(?:Best|Cheers|Warmly|(?:Many t|T)hanks(?: again)?|Thank you|Sincerely|Talk soon"
    r"|(?:\w+ )?(?:[Rr]egards|wishes)|Yours(?: \w+)?|All the best)(?:,(?: [A-Z\[][^\n]{0,30})?)?$",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Polished:
    """A reply ready for Slack, and how it got that way."""

    mrkdwn: str
    changes: tuple[Change, ...]  # Never holds a secret or the model's reasoning.
    score: int  # The weights of the model's tells, added up: 0 reads like a person.


def polish(text: str | None, secrets: Collection[str] = ()) -> Polished:
    """Turn Markdown into mrkdwn. Any text gives a result that is safe to post and not empty."""
    # Hidden markup goes first, as the two halves of a secret could stand on either side of it.
    visible, changes = strip_hidden(normalize(text or ""))
    masked = mask(visible, secrets)
    if masked != visible:
        changes.append(Change("secret", "…", MASK))
    try:
        blocks = protect_drafts(parse(masked))
    except TooComplex as reason:
        changes.append(Change("unformatted", str(reason), "plain text"))
        return _finish(escape(masked.strip()), changes, 0, secrets)

    reworded = reword(blocks, RULES)
    mrkdwn = render(reworded.blocks)
    if not mrkdwn:  # "Of course!" is filler ahead of an answer, and the answer when alone.
        reworded = reword(blocks, _RULES_FOR_A_BARE_COURTESY)
        mrkdwn = render(reworded.blocks)
    return _finish(mrkdwn, [*changes, *reworded.changes], reworded.score, secrets)


def _finish(mrkdwn: str, changes: list[Change], score: int, secrets: Collection[str]) -> Polished:
    # Undoing Markdown's escapes and entities can spell out a secret that was not there before.
    safe = guard(mrkdwn, secrets)
    if safe != mrkdwn:
        # The other changes quote the text, so they may hold pieces of it.
        changes = [Change(change.rule, "…", "…") for change in changes]
        changes.append(Change("secret", "…", MASK))
    if not safe:
        changes = [*changes, Change("no-answer", "", NO_ANSWER)]
    return Polished(safe or NO_ANSWER, tuple(changes), score)


def process_output_sync(text: str | None, secrets: Collection[str] = ()) -> str:
    """Markdown in, mrkdwn out."""
    return polish(text, secrets).mrkdwn


async def process_output(text: str | None, secrets: Collection[str] = ()) -> str:
    """`process_output_sync` for callers that await."""
    return process_output_sync(text, secrets)


def protect_drafts(blocks: list[Block]) -> list[Block]:
    """Mark a drafted letter, salutation to sign-off, as borrowed: its courtesies are content."""
    ends = [n for n, block in enumerate(blocks) if _SIGN_OFF.search(block.prose.text)]
    if not ends:
        return blocks
    starts = (n for n, block in enumerate(blocks) if _SALUTATION.search(block.prose.text))
    draft = range(next(starts, len(blocks)), ends[-1] + 1)
    return [
        block._replace(borrowed=True) if n in draft else block for n, block in enumerate(blocks)
    ]


def convert(markdown: str) -> str:
    """Markdown as mrkdwn, with no word changed."""
    try:
        return render(parse(normalize(markdown)))
    except TooComplex:
        return escape(markdown)
