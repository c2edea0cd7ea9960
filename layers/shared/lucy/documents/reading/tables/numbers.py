"""A column's numbers in one spelling, where the column itself shows what its marks mean."""

import re
from collections.abc import Sequence

_AMOUNT = re.compile(
    r"(?P<open>\()?(?P<sign>[-−+])?(?P<before>[$€£¥₹]|USD|EUR|GBP|CHF)?\s?(?P<inner>[-−])?"
    r"(?P<digits>[0-9](?:[0-9.,'’\s]{0,40}[0-9])?)(?P<minus>-)?"
    r"\s?(?P<after>[$€£¥₹%]|USD|EUR|GBP|CHF)?(?(open)\))"
)
_NARROW = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")
_SPELLINGS = {
    point: re.compile(
        rf"(0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})"
        rf"(?:[{point}](\d+))?"
    )
    for point, group in (".,", ",.")
}
_NAMES_NO_QUANTITY = re.compile(
    r"(?:^|[\W_])(?:ids?|ips?|code|zip|postcode|phone|tel|mobile|sku|iban|version)$", re.IGNORECASE
)


class Exact(str):
    """A number that a spreadsheet stored as one, so that its spelling is not in doubt."""


def plain_column(column: Sequence[str], lines: Sequence[int]) -> tuple[Sequence[str], str]:
    """The column, header first, with its numbers made plain, and a warning about it if any."""
    header, *cells = column
    written = {cell for cell in cells if not isinstance(cell, Exact) and re.search(r"\d", cell)}
    if _NAMES_NO_QUANTITY.search(header) or any(re.match(r"0\d", cell) for cell in written):
        return column, ""
    found = {
        cell: match for cell in written if (match := _AMOUNT.fullmatch(cell.translate(_NARROW)))
    }
    readings = {cell: each for cell, match in found.items() if (each := _readings(match))}
    if len(readings) * 2 <= len(written):
        return column, ""

    points = [point for point in ".," if all(point in each for each in readings.values())]
    differing = {cell for cell, each in readings.items() if len(set(each.values())) > 1}
    if differing and len(points) != 1:
        line, cell = next(p for p in zip(lines[1:], cells, strict=True) if p[1] in differing)
        note = (
            f"Ambiguous: {cell!r} in row {line} of column {header!r} may be "
            f"{' or '.join(readings[cell].values())}. The column is as written. "
            "Ask which is meant, or say which you assume"
        )
        return [f"{header} [ambiguous]", *cells], note

    units = {cell: found[cell]["before"] or found[cell]["after"] or "" for cell in readings}
    unit, *others = set(units.values())
    plain = {
        cell: (each[points[0]] if points else next(iter(each.values())))
        + (f" {units[cell]}".rstrip() if others else "")
        for cell, each in readings.items()
    }
    if unit and not others and unit not in header:
        header = f"{header} ({unit})"
    odd = min(written - set(readings), default="")
    note = f"Column {header!r} also holds what is no number, such as {odd[:40]!r}" if odd else ""
    return [header, *(c if isinstance(c, Exact) else plain.get(c, c) for c in cells)], note


def _readings(amount: re.Match[str]) -> dict[str, str]:
    """An amount's value under each decimal mark (point, comma) that it is well formed with."""
    is_negative = amount["sign"] in ("-", "−") or any(amount.group("open", "inner", "minus"))
    sign = "-" if is_negative else amount["sign"] or ""
    return {
        point: sign + re.sub(r"\D", "", match[1]) + (f".{match[2]}" if match[2] else "")
        for point, spelling in _SPELLINGS.items()
        if (match := spelling.fullmatch(amount["digits"]))
    }
