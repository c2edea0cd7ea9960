"""From the model's Markdown to Slack's mrkdwn, without changing a fact."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from lucy.pipeline.mrkdwn import escape_around_links, guard
from lucy.pipeline.output import deai, internals, tone
from lucy.pipeline.output.check import keeps_the_facts
from lucy.pipeline.output.document import CLOSERS, OPENERS, Block, TooComplex, normalize
from lucy.pipeline.output.hers import BUILT_IN_TOOLS
from lucy.pipeline.output.hidden import strip_hidden
from lucy.pipeline.output.parse import parse
from lucy.pipeline.output.render import render
from lucy.pipeline.output.rules import Change, reword
from lucy.pipeline.output.survival import survives
from lucy.pipeline.secrets import MASK, mask

NO_ANSWER = "I don't have an answer for that."

RULES = (*tone.RULES, *deai.RULES)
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
    has_fallen_back: bool = False  # It goes out unpolished, or even unconverted.


class Lossy(Exception):
    """Converting the text would lose some of it."""


def polish(
    text: str | None, secrets: Collection[str] = (), tools: Collection[str] = BUILT_IN_TOOLS
) -> Polished:
    """Turn Markdown into mrkdwn. Any text gives a result that is safe to post and not empty.

    `secrets` are the configured ones, and `tools` the names of those that exist in the task.
    """
    # Hidden markup goes first, as the two halves of a secret could stand on either side of it.
    visible, changes = strip_hidden(normalize(text or ""))
    masked = mask(visible, secrets)
    if masked != visible:
        changes.append(Change("secret", "…", MASK))
    polished = _checked(masked, [tool for tool in tools if tool in masked])
    changes += polished.changes

    # Undoing Markdown's escapes and entities can spell out a secret that was not there before.
    safe = guard(polished.mrkdwn, secrets)
    if safe != polished.mrkdwn:
        # The other changes quote the text, so they may hold pieces of it.
        changes = [Change(change.rule, "…", "…") for change in changes]
        changes.append(Change("secret", "…", MASK))
    if not safe:
        changes.append(Change("no-answer", "", NO_ANSWER))
    return replace(polished, mrkdwn=safe or NO_ANSWER, changes=tuple(changes))


def convert(markdown: str) -> str:
    """Turn Markdown into mrkdwn and do no more: nothing is reworded, hidden or masked."""
    text = normalize(markdown)
    try:
        return _converted(text, {})[1] or _as_written(text)
    except (TooComplex, Lossy):
        return _as_written(text)


def _checked(markdown: str, tools: Collection[str]) -> Polished:
    """The most finished form that still says what the model wrote."""
    rendered: dict[Block, str] = {}
    try:
        blocks, converted = _converted(markdown, rendered)
    except (TooComplex, Lossy) as reason:
        change = Change("unformatted", str(reason), "plain text")
        return Polished(_as_written(markdown), (change,), 0, has_fallen_back=True)

    blocks, rules = protect_drafts(blocks), (*internals.rules(tools), *RULES)
    # "Of course!" is filler ahead of an answer, and the answer when alone.
    for chosen in (rules, [rule for rule in rules if not rule.may_be_the_answer]):
        reworded = reword(blocks, chosen)
        if not keeps_the_facts(blocks, reworded.blocks, tools):
            change = Change("unpolished", "a rule changed a fact", "converted only")
            return Polished(converted, (change,), reworded.score, has_fallen_back=True)
        if mrkdwn := render(reworded.blocks, rendered):
            break
    return Polished(mrkdwn, tuple(reworded.changes), reworded.score)


def _converted(markdown: str, rendered: dict[Block, str]) -> tuple[list[Block], str]:
    blocks = parse(markdown)
    mrkdwn = render(blocks, rendered)
    if not survives(markdown, mrkdwn):
        raise Lossy("converting would lose some of it")
    return blocks, mrkdwn


def _as_written(markdown: str) -> str:
    return escape_around_links(markdown.strip())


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
