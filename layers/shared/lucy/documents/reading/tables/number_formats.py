"""A stored number under its format code (ECMA-376 part 1, 18.8.31), with no digit rounded away."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property

from lucy.documents.reading.tables import serials
from lucy.documents.reading.tables.grid import STORED

# The codes that a file gives by number only. A currency among them is that of whoever opens it.
BUILT_IN = {
    1: "0",
    2: "0.00",
    9: "0%",
    10: "0.00%",
    22: "yyyy-mm-dd h:mm",
    **dict.fromkeys((3, 5, 6, 37, 38, 41, 42), "#,##0"),
    **dict.fromkeys((4, 7, 8, 39, 40, 43, 44), "#,##0.00"),
    **dict.fromkeys((*range(14, 18), *range(27, 32), *range(34, 37), *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys((18, 20, 32), "h:mm"),
    **dict.fromkeys((19, 21, 33, 45, 47), "h:mm:ss"),
    46: "[h]:mm:ss",
}
_LONGEST_CODE = 500
_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|General|AM/PM|A/P|E[-+]|.', re.IGNORECASE | re.DOTALL
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "<>": operator.ne,
}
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


class NumberFormat:
    """`value` gives a number as it is computed on, and `displayed` as a person sees it."""

    def __init__(self, code: str, *, is_1904: bool = False) -> None:
        parts: list[list[str]] = [[]]
        for token in _TOKEN.findall(code[:_LONGEST_CODE] or "General"):
            parts.append([]) if token == ";" else parts[-1].append(token)
        self.sections = [
            Section(tuple(p)) for at, p in enumerate(parts[:3]) if not (at and "@" in p)
        ]
        self._main = main = next((each for each in self.sections if each.places), self.sections[0])
        self._clock = self.sections[0].clock
        self._scale = 100 if "%" in main.tokens else 1
        unit = f"{main.before} {'' if main.thousands else main.after}" if main.places else ""
        self._unit = " ".join(["", *unit.strip(" ()+-−▲▼↑↓").split()])
        self.value: Callable[[str], str] = self._number
        if self._clock:
            self.value = serials.speller(self._clock, is_1904=is_1904)
        elif main.is_label or re.search(r"\d", self._unit):
            self.value = self.displayed

    def _number(self, stored: str) -> str:
        if len(stored) > 15 or self._scale > 1:
            return f"{STORED}{self._digits(stored)}{self._unit}"
        return f"{STORED}{stored.removesuffix('.0')}{self._unit}"

    def _digits(self, stored: str) -> str:
        """The fifteen that a spreadsheet keeps. The rest is noise, unless it is a whole number."""
        if self._scale == 1 and stored.isdigit():
            return stored
        return f"{float(stored) * self._scale:.15g}"

    def displayed(self, stored: str) -> str:
        if self._clock:
            return self.value(stored).lstrip(STORED)
        if not math.isfinite(number := float(stored)):
            return stored
        chosen = self._section(number)
        size = Decimal(self._digits(stored).lstrip("-")).normalize()
        section = (
            chosen if chosen.places and ("%" in chosen.tokens) == (self._scale > 1) else self._main
        )
        sign = "-" if number < 0 else ""
        if section.is_label and size == size.to_integral() and size.adjusted() < 20:
            return sign + section.label(int(size))
        plain = self._written(section, sign, section.figure(size))
        if not chosen.places:
            word = chosen.before.strip()
            return f"{plain} [{f'shown as {word}' if word else 'hidden by its format'}]"
        if section.thousands and size.adjusted() < 20:
            scaled = section.figure(size / 1000**section.thousands, is_rounded=True)
            return f"{plain} [shown as {sign}{section.before}{scaled}{section.after}]"
        return plain

    def _written(self, section: Section, sign: str, figure: str) -> str:
        """A negative always has its minus, where the format has only red or brackets."""
        before, after = section.before, "" if section.thousands else section.after
        if not section.places:
            before = ""
        elif sign and section is not self.sections[0]:
            before, after = (re.sub(r"[-−()]", "", each) for each in (before, after))
        return f"{sign}{before.lstrip()}{figure}{after}".strip()

    def _section(self, number: float) -> Section:
        section = self._matching(number)
        # Accounts show a dash for zero, which would pass for a minus.
        return self._main if not number and re.search("[-–—]", section.before) else section

    def _matching(self, number: float) -> Section:
        conditions = [_CONDITION.search("".join(each.tokens)) for each in self.sections]
        if any(conditions):
            for section, test in zip(self.sections, conditions, strict=True):
                if not test or _COMPARISONS[test[1]](number, float(test[2])):
                    return section
            return self._main
        at = 0 if number > 0 else 1 if number < 0 else 2
        return self.sections[at if at < len(self.sections) else 0]
