"""One section of a number format's code, and the digits and words that it lays out."""

import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property

_DIGITS = ("0", "#", "?")


@dataclass(frozen=True)
class Section:
    """What a code has for positive numbers, or for negative ones, for zero or for a condition."""

    tokens: tuple[str, ...]

    @cached_property
    def places(self) -> list[int]:
        return [
            at for at, t in enumerate(self.tokens) if t in _DIGITS or t.lower() in ("general", "@")
        ]

    @cached_property
    def pattern(self) -> str:
        """From its first digit to its last."""
        return "".join(self.tokens[self.places[0] : self.places[-1] + 1]) if self.places else ""

    @cached_property
    def clock(self) -> str:
        """The letters in it that stand for parts of a date or a time."""
        found = (t.lower() for t in self.tokens if re.fullmatch(r"(?i)[ymdhse]|\[(h+|m+|s+)\]", t))
        return "" if self.pattern.strip("0") or ("0" in self.tokens[:1]) else "".join(found)

    @cached_property
    def before(self) -> str:
        tokens = self.tokens[: self.places[0]] if self.places else self.tokens
        return _literal(tuple(token for token in tokens if token != "."))

    @cached_property
    def after(self) -> str:
        tokens = self.tokens[self.places[-1] + 1 :] if self.places else ()
        if self.is_fraction:  # Its denominator, as in `# ?/16`.
            tokens = tuple(token for token in tokens if token not in "/0123456789")
        return _literal(tuple(token for token in tokens if token not in ".,"))

    @cached_property
    def is_fraction(self) -> bool:
        return bool(re.search(r"[?#]/[?#1-9]", "".join(self.tokens)))

    @cached_property
    def thousands(self) -> int:
        """How many times it divides by a thousand: once for each comma that no digit follows."""
        bare = "".join(token if len(token) == 1 else " " for token in self.tokens)
        return sum(map(len, re.findall(r"(?<=[0#?]),+(?![0#?,])", bare)))

    @cached_property
    def is_label(self) -> bool:
        """Whether it lays digits out as an id does, as in `00000` or `(000) 000-0000`."""
        if (
            self.is_fraction
            or "." in self.tokens
            or re.search(r"(?i)general|@|E[-+]|,", self.pattern)
        ):
            return False
        is_grouped = re.fullmatch(r"(?:#+(?:\\?[ '.]|\" \"))+#+0", self.pattern)
        return not is_grouped and bool(self.pattern.count("0") > 1 or self.pattern.strip("0#?"))

    def label(self, whole: int) -> str:
        digits, pieces = list(str(whole)), []
        for at, token in reversed(list(enumerate(self.tokens))):
            if token not in _DIGITS:
                pieces.append(_literal((token,)))
            elif at == self.places[0] and digits:
                pieces.append("".join(digits))
            else:
                pieces.append(digits.pop() if digits else token.strip("#?"))
        return "".join(reversed(pieces)).strip()

    def figure(self, size: Decimal, *, is_rounded: bool = False) -> str:
        pattern = "" if self.is_fraction or "e" in self.pattern.lower() else self.pattern
        decimals = (
            "." + pattern if "." in self.tokens and "." not in pattern else pattern
        ).partition(".")[2]
        if is_rounded:
            size = size.quantize(Decimal(10) ** -sum(map(decimals.count, _DIGITS)), ROUND_HALF_UP)
        if not -10 < size.adjusted() < 20:
            return f"{size:E}"
        whole, _, fraction = format(size, ",f" if re.search(r",[0#?]", pattern) else "f").partition(
            "."
        )
        return f"{whole}.{fraction.ljust(decimals.count('0'), '0')}".removesuffix(".")


def _literal(tokens: tuple[str, ...]) -> str:
    def text(token: str) -> str:
        if token.startswith("["):  # A currency, as in `[$€-407]`, or else a colour or a condition.
            return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
        if len(token) > 1 and token[0] in "_*":  # Padding.
            return ""
        return token.strip('"') if token.startswith('"') else token[-1]

    return "".join(map(text, tokens))
