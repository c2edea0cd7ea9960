"""Spot a letter drafted for somebody else to send, whose courtesies are its content."""

import re

from lucy.pipeline.output.document import CLOSERS, OPENERS, Block

_SALUTATION = re.compile(
    rf"^[{OPENERS}]?(?:Subject[{CLOSERS}]?:|(?:Dear|Hi|Hello|Hey)\b[^\n.!?]{{0,40}},$|Dear )",
    re.MULTILINE,
)
_SIGN_OFF = re.compile(
    r"^(?:Best|Cheers|Warmly|(?:Many t|T)hanks(?: again)?|Thank you|Sincerely|Talk soon"
    r"|(?:\w+ )?(?:[Rr]egards|wishes)|Yours(?: \w+)?|All the best)(?:,(?: [A-Z\[][^\n]{0,30})?)?$",
    re.MULTILINE,
)


def protect_drafts(blocks: list[Block]) -> list[Block]:
    """Mark everything from the first salutation to the last sign-off as borrowed."""
    ends = [n for n, block in enumerate(blocks) if _SIGN_OFF.search(block.prose.text)]
    if not ends:
        return blocks
    starts = (n for n, block in enumerate(blocks) if _SALUTATION.search(block.prose.text))
    draft = range(next(starts, len(blocks)), ends[-1] + 1)
    return [
        block._replace(borrowed=True) if n in draft else block for n, block in enumerate(blocks)
    ]
