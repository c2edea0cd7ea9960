"""The usage counters, added up for a report."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from decimal import Decimal

from lucy.store import keys
from lucy.store.table import DAY, Table

DIMENSIONS = ("day", "person", "model")
AMOUNTS = ("dollars", "calls", "input_tokens", "output_tokens", "actions")
Totals = dict[tuple[str, ...], dict[str, Decimal]]


def totals(table: Table, days: int, by: Sequence[str]) -> Totals:
    """Over the last `days` in UTC, today included. Actions are counted under no model."""
    first = f"{datetime.fromtimestamp(table.clock.now() - (days - 1) * DAY, UTC):%Y-%m-%d}"
    prefix = keys.usage("", "", "").pk
    found: Totals = defaultdict(lambda: dict.fromkeys(AMOUNTS, Decimal()))
    for item in table.scan(prefix):
        day, _, model = item["sk"].partition("#")
        labels = {"day": day, "person": item["pk"].removeprefix(prefix), "model": model}
        if day >= first:
            row = found[tuple(labels[name] for name in by)]
            for name in AMOUNTS:
                row[name] += item.get(name, 0)
    return dict(sorted(found.items()))
