"""How someone's DMs have felt over a fortnight, for those who have asked her to notice."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from lucy.conversation import Json

TREND_DAYS = 14
KEPT_DAYS = 28
_VALENCES = ("negative", "neutral", "positive")
_ENERGIES = ("low", "steady", "high")
# A fixed list, so that an entry can hold no quotation and no diagnosis.
_STATES = ("stretched_thin", "stuck", "worried", "tired", "irritated", "focused", "proud", "upbeat")


@dataclass(frozen=True)
class Affect:
    at: int
    valence: str
    energy: str
    states: tuple[str, ...]


def read_affect(answer: Json, at: float) -> Affect | None:
    valence, energy, states = (answer.get(name) for name in ("valence", "energy", "states"))
    if valence not in _VALENCES or energy not in _ENERGIES:
        return None
    known = [state for state in _STATES if isinstance(states, list) and state in states]
    return Affect(int(at), str(valence), str(energy), tuple(known))


def trend_line(entries: Sequence[Affect], now: float) -> str:
    """A sentence on the recent trend. Empty with fewer than two entries: one is only a mood."""
    recent = [entry for entry in entries if entry.at > now - TREND_DAYS * 86_400]
    if len(recent) < 2:
        return ""
    states = Counter(state for entry in recent for state in entry.states)
    recurring = ", ".join(state for state, times in states.most_common(3) if times > 1)
    tone, energy = _mostly([e.valence for e in recent]), _mostly([e.energy for e in recent])
    line = f"Over the last {TREND_DAYS} days: tone {tone}, energy {energy}"
    return f"{line}; recurring: {recurring}." if recurring else f"{line}."


def _mostly(values: list[str]) -> str:
    [(commonest, times)] = Counter(values).most_common(1)
    return f"mostly {commonest}" if times > len(values) / 2 else "mixed"
