"""What one recall reads from the table as the facts grow. It counts, so no machine is faster."""

import random
import sys
from collections.abc import Iterator
from dataclasses import asdict
from itertools import accumulate
from statistics import mean
from typing import Any

from benchmarks.measure import Figure, report
from lucy.access import Audience
from lucy.pipeline.recall import POSTINGS, QUERY_TERMS, WORKSPACE, Fact, Query
from lucy.store import facts
from lucy.store.table import Table
from lucy.tools.memory import MOST_RECALLED

NOW = 1_800_000_000
QUERIES = 300
WORDS = [f"w{rank}" for rank in range(1, 5_001)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


class Counting:
    """The clock and the two DynamoDB calls that this needs. Filling moto is too slow."""

    def __init__(self) -> None:
        self.items: dict[str, Any] = {}
        self.requests = self.read = self.bytes = 0

    def now(self) -> float:
        return NOW

    def put_item(self, **request: Any) -> None:
        self.items[_name(request["Item"])] = request["Item"]

    def batch_get_item(self, **request: Any) -> Any:
        names = map(_name, request["RequestItems"]["facts"]["Keys"])
        found = [self.items[name] for name in names if name in self.items]
        self.requests += 1
        self.read += len(found)
        self.bytes += _size(found)
        return {"Responses": {"facts": found}}


def _name(item: Any) -> str:
    return f"{item['pk']['S']}/{item['sk']['S']}"


def _size(value: Any) -> int:
    if isinstance(value, dict):
        return sum(len(name) + _size(each) for name, each in value.items())
    return sum(map(_size, value)) if isinstance(value, list) else len(str(value))


def figures(count: int) -> Iterator[Figure]:
    chance, client = random.Random(count), Counting()
    stand_in: Any = client
    table = Table(stand_in, "facts", stand_in)
    stored, index = [], dict[Any, list[str]]()
    for number in range(count):
        audience = Audience("workspace", f"C{number % 20:010d}", f"U{number % 50:010d}")
        text = " ".join(chance.choices(WORDS, cum_weights=ZIPF, k=8))
        stored.append(fact := Fact(text, audience, "Ann", NOW - (count - number) * 3_600))
        table.put(facts.FACTS.key(audience.user, fact.id), asdict(fact))
        for key in facts.index_keys(fact):
            index.setdefault(key, []).append(fact.posting)
    for key, postings in index.items():
        table.put(key, {"postings": set(postings[-POSTINGS:])})

    missed, unmet = [], []
    for fact in chance.sample(stored, QUERIES):
        query = Query.of(" ".join(chance.sample(fact.words, 3)))
        found = facts.Search([fact.audience.channel, WORKSPACE], query).run(table)[:MOST_RECALLED]
        missed.append(fact not in found)
        # Three common words can fit many facts equally, and then any of them is a right answer.
        unmet.append(not any(set(query.words) <= set(each.words) for each in found))
    most = 2 * QUERY_TERMS + facts.CANDIDATES
    yield Figure(f"{count:,} facts: requests", client.requests / QUERIES, 2)
    yield Figure(f"{count:,} facts: items read", client.read / QUERIES, most)
    yield Figure(f"{count:,} facts: read", client.bytes / QUERIES / 1_000, 25, " kB")
    detail = f"the fact drawn was missed in {mean(missed):.1%}"
    yield Figure(f"{count:,} facts: no full match", 100 * mean(unmet), 10, "%", detail)


if __name__ == "__main__":
    sys.exit(report(figure for count in (1_000, 10_000) for figure in figures(count)))
