"""Taking what somebody said out of a service's error, so that the rest can be logged."""

from itertools import groupby

QUOTE_CHARACTERS = 16
"""Text this long that is also in what was sent counts as a quotation."""
QUOTED = "[quoted]"


def unquoted(text: str, sent: str) -> str:
    quoted: set[int] = set()
    for at in range(len(text) - QUOTE_CHARACTERS + 1):
        if text[at : at + QUOTE_CHARACTERS] in sent:
            quoted.update(range(at, at + QUOTE_CHARACTERS))
    stretches = groupby(range(len(text)), lambda at: at in quoted)
    return "".join(
        QUOTED if is_quoted else "".join(text[at] for at in places)
        for is_quoted, places in stretches
    )
