"""What a message needs, in the order asked, decided without a model call."""

from dataclasses import dataclass
from typing import Literal, get_args

Need = Literal["small_talk", "recall", "store", "task", "lookup", "capability"]
NEEDS: tuple[Need, ...] = get_args(Need)


@dataclass(frozen=True)
class Needs:
    """The needs of one message."""

    needs: tuple[Need, ...]
    parts: tuple[str, ...]
    confidence: float
    reasons: tuple[str, ...]

    @property
    def is_unsure(self) -> bool:
        return self.confidence < 0.6


def classify_needs(message: str) -> Needs:
    """Return at least one need."""
    return Needs(("capability",), (message.strip()[:120],), 0.7, ("the default",))
