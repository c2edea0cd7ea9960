"""A header that stands over several columns, where no rules show how many."""

import re

_FIGURE = re.compile(r"(?!\d{4}$)\W*\d[\d\W]*")
"""A year may be a header."""


def spread(headers: list[str], below: list[str]) -> list[str]:
    """The headers below tell, by repeating: Q1 Q2 Q1 Q2 are two to each of two years."""
    filled = [at for at, text in enumerate(headers) if at and text]
    if len(filled) < 2 or any(_FIGURE.fullmatch(x) or "[spans" in x for x in headers + below):
        return headers
    for span in range(2, len(headers) // len(filled) + 1):
        first = len(headers) - span * len(filled)
        repeats = below[first:] == below[-span:] * len(filled) and len(set(below[-span:])) == span
        if first and repeats and all((at - first) // span == n for n, at in enumerate(filled)):
            groups = (
                [f"{headers[at]} [spans {span} columns]"] + [""] * (span - 1) for at in filled
            )
            return headers[:first] + [text for group in groups for text in group]
    return headers
