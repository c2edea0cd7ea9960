"""Numbers as people spell them, and what a column shows that its marks mean."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from lucy.documents.reading.tables.dates import month_named
from lucy.documents.reading.tables.grid import STORED

CURRENCY = (
    r"[A-Z]{0,2}[$£¥￥\u20a0-\u20c0฿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK"
    r"|BRL|MXN|ZAR|SGD|HKD|AED|SAR|ILS|KRW|TWD|THB|MYR|IDR|VND|HUF|RON|UAH|NGN|KES"
    r"|Rs\.?|kr\.?|zł|Kč|円|元"
)
MEASURE = r"[%‰]|°[CF]?|[kmµ]?g|[kcm]?m[²³]?|m?[lLs]|h|min|lbs?|[kKMGT]i?B|[kM]?Wh?|km/h|pcs"
STANDS_FOR_NOTHING = re.compile(r"[\W_]+|n\.?/?a\.?|nan|null|none|\\N|#.+", re.IGNORECASE)
_AMOUNT = re.compile(
    rf"(?P<sign>[-−–+])?\s?(?P<outer>\()?(?:(?P<before>{CURRENCY})\s*)?(?P<inner>\()?(?P<late>[-−–])?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’\s]*[0-9])?)"
    r"(?P<exponent>[eE][-+][0-9]{1,3}|(?<=[.,][0-9])[eE][0-9]{1,3})?"
    r"(?:(?P<minus>[-−])|(?<=[.,][0-9][0-9])\+)?(?(inner)\))"  # 50+ is no amount, and 50.00+ is.
    rf"(?:\s?(?P<after>{CURRENCY}|{MEASURE}))?"
    r"(?:\s?(?P<side>[CD][Rr])\.?|(?(after)(?!)|\s(?P<word>[^\W\d_]{1,10})))?(?(outer)\))"
)
_STORED = re.compile(
    rf"{STORED}(?P<sign>-)?(?P<digits>[0-9]+(?:\.[0-9]+)?)(?P<exponent>[eE][-+]?[0-9]{{1,3}})?"
    r"(?: (?P<unit>.+))?"
)
_SPELLINGS = {
    point: re.compile(
        rf"(?:0?|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+,\d{{3}})"
        rf"(?:[{point}]\d+)?|0\d{{4,}}[{point}]\d\d"  # Old systems pad an amount with zeros.
    )
    for point, group in (".,", ",.")
}
_LIST_OR_ADDRESS = re.compile(r"\d{3}(?:\D\d{3})+|\d+(?:\.\d{3}){3}")
_LONGEST = 60
_MOST_DIGITS = 15
"""A longer whole number is an id, and a float would change it."""
_MANY = 10


@dataclass(frozen=True)
class Amount:
    """How a cell spells a number. It holds for every cell that differs only in its digits."""

    digits: str
    start: int
    end: int
    """After the digits and any exponent."""
    sign: str
    unit: str
    points: str
    """The decimal marks, of point and comma, that it is well formed with."""
    is_stored: bool

    @property
    def has_exponent(self) -> bool:
        return self.end > self.start + len(self.digits)

    @property
    def is_twofold(self) -> bool:
        return len(self.points) == 2 and ("." in self.digits or "," in self.digits)

    @property
    def may_be_zero(self) -> bool:
        return bool(re.fullmatch(r"0(?:[.,]\d+)?", self.digits))

    def point(self, settled: str) -> str:
        return settled if settled and settled in self.points else self.points[0]

    def is_whole(self, settled: str) -> bool:
        return self.point(settled) not in self.digits and not self.has_exponent

    def speller(self, settled: str) -> Callable[[str], str]:
        """What gives the plain spelling of such a cell."""
        point, start, end = self.point(settled), self.start, self.end
        opening = self.sign + ("0" if self.digits[0] == point else "")
        groups = set(self.digits) - {*"0123456789", point}
        if len(groups) > 1 or self.has_exponent or re.match(r"0\d", self.digits):
            table = str.maketrans(point, ".", "".join(groups))
            return lambda cell: _expanded(opening + cell[start:end].translate(table))
        if groups or point == ",":
            group = groups.pop() if groups else " "
            return lambda cell: opening + cell[start:end].replace(group, "").replace(point, ".")
        return lambda cell: opening + cell[start:end]


def _expanded(number: str) -> str:
    exact = Decimal(number)
    return f"{exact:f}" if -20 < exact.adjusted() < _MOST_DIGITS else f"{exact:e}"


@lru_cache(maxsize=20_000)
def amount(cell: str) -> Amount | None:
    if len(cell) > _LONGEST or not (match := _STORED.fullmatch(cell) or _AMOUNT.fullmatch(cell)):
        return None
    digits, parts = match["digits"], match.groupdict("")
    start, end = match.start("digits"), max(match.end("digits"), match.end("exponent"))
    if match.re is _STORED:
        return Amount(digits, start, end, parts["sign"], parts["unit"], ".", is_stored=True)
    points = "".join(point for point in ".," if _SPELLINGS[point].fullmatch(digits))
    if parts["exponent"]:
        points = "".join(point for point in points if point in digits) or points
    units = [parts[name] for name in ("before", "after", "side", "word") if parts[name]]
    if not points or month_named(parts["word"]):
        return None
    is_negative = parts["sign"] not in ("", "+") or any(
        match.group("outer", "inner", "late", "minus")
    )
    return Amount(digits, start, end, "-" * is_negative, " ".join(units), points, is_stored=False)


def is_id(cell: str) -> bool:
    """Digits that would not survive as a number: a leading zero, too many, a telephone's plus."""
    pattern = rf"0\d+|{STORED}?-?\d{{{_MOST_DIGITS + 1},}}|\+\d[\d ]{{8,}}"
    return bool(re.fullmatch(pattern, cell))


def decimal_mark(counts: Mapping[Amount, int]) -> str | None:
    """A column's decimal mark: "" if each of its cells shows its own, None if it is in doubt."""
    written = [each for each in counts if not each.is_stored]
    if not (twofold := [each for each in written if each.is_twofold]):
        return ""
    points = [point for point in ".," if all(point in each.points for each in written)]
    if len(points) < 2:
        return points[0] if points else None
    marks = {mark for each in twofold for mark in ".," if mark in each.digits}
    if marks == {","} and any(each.unit.startswith(("$", "£", "¥")) for each in twofold):
        return "."  # Where these are the currency, a comma with three digits parts thousands.
    # Many with just three digits after the mark, beside hundreds with no mark: it parts thousands.
    has_hundreds = any(len(each.digits) == 3 for each in written)
    if len(marks) == 1 and has_hundreds and sum(counts[each] for each in twofold) >= _MANY:
        return "." if "," in marks else ","
    return None


def may_be_lists(amounts: list[Amount], point: str) -> bool:
    """Whether nothing tells its thousands from rooms 101,102,103, or from an IP address."""
    marked = [each.digits for each in amounts if not each.digits.isdigit()]
    return (
        bool(marked)
        and all(each.is_whole(point) and not (each.sign or each.unit) for each in amounts)
        and all(map(_LIST_OR_ADDRESS.fullmatch, marked))
    )


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(CURRENCY, unit))
