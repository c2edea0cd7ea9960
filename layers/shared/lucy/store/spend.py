"""Counters of what has been spent. DynamoDB adds to each atomically."""

from dataclasses import dataclass
from datetime import UTC, datetime

from lucy.store import keys
from lucy.store.keys import Key
from lucy.store.table import DAY, Table

KEPT_SECONDS = 400 * DAY
_ADD = "SET #expires = :expires ADD #dollars :dollars, #tokens :tokens"


@dataclass(frozen=True)
class Amount:
    dollars: float = 0.0
    tokens: int = 0
    """Only those of models that have no known price."""


def add(table: Table, key: Key, amount: Amount, below: Amount | None = None) -> bool:
    """Return False, and add nothing, if the counter has reached `below`."""
    values = {"dollars": round(amount.dollars, 9), "tokens": amount.tokens}
    condition = ""
    if below:
        condition = "attribute_not_exists(#pk) OR (#dollars < :cap AND #tokens < :token_cap)"
        values |= {"cap": below.dollars, "token_cap": below.tokens}
    expires = table.after(KEPT_SECONDS)
    return table.update(key, _ADD, condition, expires=expires, **values) is not None


def today(table: Table) -> str:
    return f"{datetime.fromtimestamp(table.clock.now(), UTC):%Y-%m-%d}"


def note_usage(table: Table, spender: str, model: str, **amounts: float) -> None:
    """For the usage report: `dollars`, `calls` and tokens by model, and `actions` under none."""
    added = ", ".join(f"#{name} :{name}" for name in amounts)
    key, expires = keys.usage(spender, today(table), model), table.after(KEPT_SECONDS)
    table.update(key, f"SET #expires = :expires ADD {added}", "", expires=expires, **amounts)


def read(table: Table, key: Key) -> Amount:
    item = table.get(key)
    return Amount(float(item["dollars"]), int(item["tokens"])) if item else Amount()
