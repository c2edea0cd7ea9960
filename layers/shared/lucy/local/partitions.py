"""Has moto's Query read one partition. Left alone, it sorts the whole table for each."""

from copy import copy
from functools import cache
from typing import Any


@cache
def query_by_partition() -> None:
    from moto.dynamodb.models.table import Table

    query: Any = Table.query

    def narrowed(table: Any, hash_key: Any, *arguments: Any, **options: Any) -> Any:
        # A global index has partitions of its own.
        if hash_key is not None and not table.global_indexes:
            table = copy(table)
            table.items = {hash_key: table.items[hash_key]} if hash_key in table.items else {}
        return query(table, hash_key, *arguments, **options)

    Table.query = narrowed  # type: ignore[method-assign,assignment]
