"""`lucy usage`: spend and actions by day, person, model and channel."""

import argparse
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal

from lucy.cli.admin import target
from lucy.cli.terminal.mrkdwn import harmless
from lucy.store import days, ledger
from lucy.store.days import MOST_DAYS
from lucy.store.ledger import AMOUNTS
from lucy.store.table import Table

DIMENSIONS = ("day", "person", "model")
Totals = dict[tuple[str, ...], dict[str, Decimal]]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--days", type=_days, default=30, help="how far back, in UTC (default 30)")
    parser.add_argument(
        "--by",
        nargs="+",
        choices=(*DIMENSIONS, "channel"),
        default=DIMENSIONS,
        help="default: day, person and model",
    )
    target.add_options(parser)


def run(arguments: argparse.Namespace) -> int:
    by = list(dict.fromkeys(arguments.by))
    with target.table(arguments) as table:
        found = totals(table, arguments.days, by)
    total = {name: sum((row[name] for row in found.values()), Decimal()) for name in AMOUNTS}
    rows = [
        [*by, *AMOUNTS],
        *([*(harmless(each) or "-" for each in key), *_cells(row)] for key, row in found.items()),
        ["total", *[""] * (len(by) - 1), *_cells(total)],
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligned = "<" * len(by) + ">" * len(AMOUNTS)
    for row in rows:
        cells = zip(row, aligned, widths, strict=True)
        print("  ".join(f"{cell:{side}{width}}" for cell, side, width in cells))
    return 0


def _cells(row: Mapping[str, Decimal]) -> list[str]:
    return [f"{row[name]:.4f}" if name == "dollars" else f"{row[name]:,.0f}" for name in AMOUNTS]


def _days(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= MOST_DAYS):
        raise argparse.ArgumentTypeError(f"give a number from 1 to {MOST_DAYS}")
    return int(text)


def totals(table: Table, count: int, by: Sequence[str]) -> Totals:
    """The sums for so many days in UTC, today included. Actions count under no model."""
    first = days.last(count, table.clock.now())[-1]
    found: Totals = defaultdict(lambda: dict.fromkeys(AMOUNTS, Decimal()))
    for use in ledger.whole(table):
        if use.day >= first:
            row = found[tuple(getattr(use, name) for name in by)]
            for name in AMOUNTS:
                row[name] += use.amounts[name]
    return dict(sorted(found.items()))
