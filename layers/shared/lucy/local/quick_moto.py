"""Spares moto work that would make the local stack slow."""

from copy import copy
from functools import cache
from typing import Any

import botocore.session


@cache
def query_by_partition() -> None:
    """Have a query read one partition. Left alone, moto sorts the whole table for each."""
    from moto.dynamodb.models.table import Table

    query: Any = Table.query

    def narrowed(table: Any, hash_key: Any, *arguments: Any, **options: Any) -> Any:
        # A global index has partitions of its own.
        if hash_key is not None and not table.global_indexes:
            table = copy(table)
            table.items = {hash_key: table.items[hash_key]} if hash_key in table.items else {}
        return query(table, hash_key, *arguments, **options)

    Table.query = narrowed  # type: ignore[method-assign,assignment]


@cache
def share_service_models() -> None:
    """moto makes a session for each service, and each would read AWS's models anew."""
    sessions: Any = botocore.session
    sessions.create_loader = cache(sessions.create_loader)
