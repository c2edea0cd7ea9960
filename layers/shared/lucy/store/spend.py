"""Counters of what has been spent. DynamoDB adds to each atomically."""

from dataclasses import dataclass
from datetime import UTC, datetime

from lucy.conversation import Message
from lucy.store.kinds import Kind, named_in_partition, within_of
from lucy.store.table import DAY, Key, Table

_ADD = "SET #expires = :expires ADD #dollars :dollars, #tokens :tokens"
DAILY = Kind(
    "spend", "Spend by day, for each person and the workspace", named_in_partition, 400 * DAY
)
BY_TASK = Kind(
    "thread",
    "Spend by task",
    lambda item, person: (within_of(item), item["sk"].partition("#")[2]) in person.tasks,
    DAILY.lifetime,
    prefix="spend#",
)
USAGE = Kind("usage", "Usage by day, person and model", named_in_partition, DAILY.lifetime)


@dataclass(frozen=True)
class Amount:
    dollars: float = 0.0
    tokens: int = 0
    """Tokens are counted only for models that have no known price."""


def add(table: Table, key: Key, amount: Amount, below: Amount | None = None) -> bool:
    """Add to a counter. Return False, and add nothing, if it has reached `below`."""
    values = {"dollars": round(amount.dollars, 9), "tokens": amount.tokens}
    condition = ""
    if below:
        condition = "attribute_not_exists(#pk) OR (#dollars < :cap AND #tokens < :token_cap)"
        values |= {"cap": below.dollars, "token_cap": below.tokens}
    expires = DAILY.expiry(table)
    return table.update(key, _ADD, condition, expires=expires, **values) is not None


def task_key(request: Message) -> Key:
    return BY_TASK.key(request.thread.key, request.ts)


def today(table: Table) -> str:
    return f"{datetime.fromtimestamp(table.clock.now(), UTC):%Y-%m-%d}"


def note_usage(table: Table, spender: str, model: str, **amounts: float) -> None:
    """Add to the usage report. `actions` are counted under the model ""."""
    added = ", ".join(f"#{name} :{name}" for name in amounts)
    key, expires = USAGE.key(spender, f"{today(table)}#{model}"), USAGE.expiry(table)
    table.update(key, f"SET #expires = :expires ADD {added}", "", expires=expires, **amounts)


def read(table: Table, key: Key) -> Amount:
    item = table.get(key)
    return Amount(float(item["dollars"]), int(item["tokens"])) if item else Amount()
