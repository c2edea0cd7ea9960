"""Counters of what has been spent. DynamoDB adds to each atomically."""

from dataclasses import dataclass

from lucy.conversation import Json, Request
from lucy.store import days
from lucy.store.changes import Change, Key, updating
from lucy.store.kinds import Kind, named_in_partition, within_of
from lucy.store.table import DAY, Table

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


def holding(table: Table, key: Key, amount: Amount, cap: Amount, dear_call: float | None) -> Change:
    """Add to a counter if the cap has room for that, and for another call as dear as its last.

    A condition cannot add, so until `dear_call` is known a counter that has one refuses.
    """
    most = cap - Amount(max(amount.dollars, dear_call or 0), amount.tokens)
    condition = "#dollars <= :most AND #tokens <= :most_tokens"
    condition += " AND attribute_not_exists(#dear_call)" if dear_call is None else ""
    if cap.dollars > 0 and most.dollars >= 0 and most.tokens >= 0:
        condition = f"attribute_not_exists(#pk) OR ({condition})"
    limits = {"most": most.dollars if cap.dollars > 0 else -1, "most_tokens": most.tokens}
    return updating(key, _ADD, condition, **_values(table, amount), **limits)


def adding(table: Table, key: Key, amount: Amount, dear_call: float = 0) -> Change:
    """`dear_call` is the cost of a call that the known prices would not have foreseen."""
    dear = {"dear_call": round(dear_call, 9)} if dear_call else {}
    change = _ADD.replace("SET", "SET #dear_call = :dear_call,") if dear else _ADD
    return updating(key, change, "", **_values(table, amount), **dear)


def raise_to(table: Table, key: Key, dollars: float) -> None:
    """Bring a counter up to what is known to have been spent, unless it has counted more."""
    table.transact(adding(table, key, Amount(max(0, dollars - read(table, key).dollars))))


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
    return amount_in(table.get(key))


def amount_in(item: Json | None) -> Amount:
    return Amount(float(item["dollars"]), int(item["tokens"])) if item else Amount()
