"""Whether a whole message means one thing, which a search for keywords cannot tell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

# These may stand around any phrase without changing what it means.
_FILLER = "lucy|hi|hey|hello|yo|oh|ah|um+|uh|hm+|ok|so|well|actually|just|please|sorry|lol|haha"

# A clause of more parts is no stock phrase. The cap also bounds backtracking.
_MOST_PARTS = 8


@dataclass(frozen=True)
class Phrasebook:
    """The ways of saying one thing, as patterns over the output of `split_clauses`.

    People run phrases together, as in "nvm cancel that", so a clause may hold several.
    `^` and `$` tie a pattern to the start or the end of its clause.
    """

    phrases: tuple[str, ...]
    """Patterns that each carry the meaning. One that ends in `\\?` does so only as a question."""

    asides: tuple[str, ...] = ()
    """Patterns that may accompany a phrase, but do not carry the meaning alone."""

    def covers(self, clauses: Sequence[str]) -> bool:
        """Whether the clauses hold a phrase, and nothing but phrases and asides."""
        said = False
        for clause in clauses:
            match = self._clause.fullmatch(clause)
            if match is None:
                return False
            said = said or match["phrase"] is not None
        return said

    # Compiled on first use, so that a cold start pays only for the phrasebooks it opens.
    @cached_property
    def _clause(self) -> re.Pattern[str]:
        phrase, aside = "|".join(self.phrases), "|".join((*self.asides, _FILLER))
        part = rf"(?:(?P<phrase>{phrase})|{aside})(?: |\??$)"
        return re.compile(rf"(?:{part}){{1,{_MOST_PARTS}}}")
