"""`lucy usage`: spend and actions by day, person and model."""

import argparse
from collections.abc import Mapping
from decimal import Decimal

from lucy.cli import target
from lucy.cli.terminal.mrkdwn import harmless
from lucy.store import usage
from lucy.store.spend import KEPT_SECONDS
from lucy.store.table import DAY
from lucy.store.usage import AMOUNTS, DIMENSIONS

MOST_DAYS = KEPT_SECONDS // DAY


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--days", type=_days, default=30, help="how far back, in UTC (default 30)")
    parser.add_argument(
        "--by", nargs="+", choices=DIMENSIONS, default=DIMENSIONS, help="default: all three"
    )
    target.add_options(parser)


def run(arguments: argparse.Namespace) -> int:
    by = list(dict.fromkeys(arguments.by))
    with target.table(arguments) as table:
        found = usage.totals(table, arguments.days, by)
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
