"""Counters of what has been spent. DynamoDB adds to each atomically."""

from dataclasses import dataclass

from lucy.conversation import Json, Request
from lucy.store import days
from lucy.store.kinds import Kind, named_in_partition, within_of
from lucy.store.table import DAY, Key, Table

_ADD = "SET #expires = :expires ADD #dollars :dollars, #tokens :tokens"
DAILY = Kind(
    "spend",
    "Spend by day, for each person, each capped channel, each trigger and the workspace",
    named_in_partition,
    400 * DAY,
)
BY_TASK = Kind(
    "thread",
    "Spend by request",
    lambda item, person: (within_of(item), item["sk"].partition("#")[2]) in person.tasks,
    DAILY.lifetime,
    prefix="spend#",
)


@dataclass(frozen=True)
class Amount:
    dollars: float = 0.0
    tokens: int = 0
    """Tokens are counted only for models that have no known price."""

    def __sub__(self, other: "Amount") -> "Amount":
        return Amount(round(self.dollars - other.dollars, 9), self.tokens - other.tokens)


def hold(table: Table, key: Key, amount: Amount, cap: Amount) -> bool:
    """Add to a counter if the cap has room for that, and for another call as dear as its last."""
    most = cap - amount
    if cap.dollars <= 0 or most.dollars < 0 or most.tokens < 0:
        return False
    condition = "attribute_not_exists(#pk) OR (#dollars <= :most AND #tokens <= :most_tokens)"
    limits = {"most": most.dollars, "most_tokens": most.tokens}
    item = table.update(key, _ADD, condition, **_values(table, amount), **limits)
    if item is None:
        return False
    if float(item["dollars"] + item.get("dear_call", 0)) - amount.dollars > cap.dollars + 1e-9:
        add(table, key, Amount() - amount)
        return False
    return True


def add(table: Table, key: Key, amount: Amount, dear_call: float = 0) -> None:
    """`dear_call` is the cost of a call that the known prices would not have foreseen."""
    dear = {"dear_call": round(dear_call, 9)} if dear_call else {}
    change = _ADD.replace("SET", "SET #dear_call = :dear_call,") if dear else _ADD
    table.update(key, change, "", **_values(table, amount), **dear)


def raise_to(table: Table, key: Key, dollars: float) -> None:
    """Bring a counter up to what is known to have been spent, unless it has counted more."""
    add(table, key, Amount(max(0, dollars - read(table, key).dollars)))


def _values(table: Table, amount: Amount) -> Json:
    dollars = round(amount.dollars, 9)
    return {"dollars": dollars, "tokens": amount.tokens, "expires": DAILY.expiry(table)}


def request_key(request: Request) -> Key:
    return BY_TASK.key(request.thread.key, request.paid_by)


def today(table: Table) -> str:
    return days.day_of(table.clock.now())


def in_words(table: Table, user: str, cap: float) -> str:
    """What one person has spent lately, for them."""
    month = days.last(30, table.clock.now())
    where, pk = "#pk = :pk AND #sk >= :first", DAILY.key(user).pk
    spent = {item["sk"]: item["dollars"] for item in table.query(where, pk=pk, first=month[-1])}
    day, week, whole = (sum(spent.get(each, 0) for each in month[:n]) for n in (1, 7, 30))
    return (
        f"${day:,.2f} of your ${cap:,.2f} today, by UTC. ${week:,.2f} in the last 7 days, and "
        f"${whole:,.2f} in the last 30. An admin sets the limit."
    )


def read(table: Table, key: Key) -> Amount:
    item = table.get(key)
    return Amount(float(item["dollars"]), int(item["tokens"])) if item else Amount()
