"""The terms by which a passage is found: its words' stems, and its codes whole."""

import re
from collections.abc import Iterator

from lucy.text.terms import terms

_JOINED = re.compile(r"(?<![^\W_])(?:[A-Z]{1,5} (?=\d))?[^\W_]++(?:[-_./][^\W_]++)*+")
_LONGEST = 40


def terms_and_codes(text: str) -> list[str]:
    return [*terms(text), *(term for term, is_a_stem in _codes(text) if not is_a_stem)]


def codes_in(text: str) -> list[str]:
    return [term for term, _ in _codes(text)]


def _codes(text: str) -> Iterator[tuple[str, bool]]:
    """The term of each word that has a digit or an inner capital, and whether `terms` has it too.

    So `SF-182`, `SF 182` and `sf182` meet, and in `OF-8` or `IT` a common word is a name.
    """
    for written in _JOINED.findall(text):
        if written.isalpha() and written[1:] == written[1:].lower():
            continue
        if not written.isalnum():
            if any(map(str.isdigit, written)):
                yield "".join(filter(str.isalnum, written)).casefold()[:_LONGEST], False
        elif not (stems := terms(written)):
            yield written, False
        elif not written.isdigit() or len(written) > 3:  # A short number is only an amount.
            yield stems[0], True
