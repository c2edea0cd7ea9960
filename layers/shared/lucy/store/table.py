"""The one DynamoDB table: plain values in and out, and a failed condition as a result."""

import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from boto3.dynamodb.types import TypeDeserializer, TypeSerializer

from lucy.clock import Clock
from lucy.conversation import Json
from lucy.store.refusals import ignoring

if TYPE_CHECKING:
    from types_boto3_dynamodb import DynamoDBClient

FORMAT = 4
"""Stamped on every item as `format`. A change to what is stored raises it, with a migration."""

DAY = 86_400
DUE_INDEX = "due"
BATCH_KEYS = 100
BATCH_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8)

_serialize, _deserialize = TypeSerializer().serialize, TypeDeserializer().deserialize


class Key(NamedTuple):
    pk: str
    sk: str


class Table:
    """Expressions write attributes as `#name` and values as `:name`, given by keyword.

    Reads are consistent. DynamoDB deletes expired items days late, so reads leave them out.
    """

    def __init__(self, client: "DynamoDBClient", name: str, clock: Clock) -> None:
        self.client, self.name, self.clock = client, name, clock

    def after(self, seconds: float) -> int:
        """A value for `expires`."""
        return int(self.clock.now() + seconds)

    def is_live(self, item: Json) -> bool:
        return "expires" not in item or item["expires"] > self.clock.now()

    def get(self, key: Key) -> Json | None:
        found = self.client.get_item(
            TableName=self.name, Key=typed(key._asdict()), ConsistentRead=True
        )
        item = plain(found.get("Item", {}))
        return item if item and self.is_live(item) else None

    def get_many(self, keys: Iterable[Key]) -> dict[Key, Json]:
        """The items that exist, in one request for each hundred keys."""
        wanted = [typed(key._asdict()) for key in dict.fromkeys(keys)]
        batches = (wanted[at : at + BATCH_KEYS] for at in range(0, len(wanted), BATCH_KEYS))
        items = (item for batch in batches for item in self._get_batch(batch))
        return {key_of(item): item for item in items if self.is_live(item)}

    def put(self, key: Key, item: Json, condition: str = "", **values: Any) -> bool:
        whole = typed({**item, **key._asdict(), "format": FORMAT})
        request = self._request(values, ConditionExpression=condition)
        return self._write(self.client.put_item, Item=whole, **request) is not None

    def update(self, key: Key, change: str, condition: str = "", **values: Any) -> Json | None:
        """Return the item as it now is, or None if the condition failed."""
        stamp = "SET #format = if_not_exists(#format, :format)"
        change = change.replace("SET", f"{stamp},", 1) if "SET" in change else f"{stamp} {change}"
        request = self._request(
            {**values, "format": FORMAT}, UpdateExpression=change, ConditionExpression=condition
        )
        request |= {"Key": typed(key._asdict()), "ReturnValues": "ALL_NEW"}
        done = self._write(self.client.update_item, **request)
        return None if done is None else plain(done["Attributes"])

    def delete(self, key: Key, condition: str = "", **values: Any) -> bool:
        request = self._request(values, ConditionExpression=condition)
        return self._write(self.client.delete_item, Key=typed(key._asdict()), **request) is not None

    def query(
        self,
        where: str,
        *,
        index: str = "",
        backwards: bool = False,
        page: int = 100,
        expired_too: bool = False,
        **values: Any,
    ) -> Iterator[Json]:
        """Items in key order. A page is fetched only when the caller reads that far."""
        request = self._request(values, KeyConditionExpression=where)
        request |= {"IndexName": index} if index else {}
        request["ConsistentRead"] = index != DUE_INDEX  # A global index has no such reads.
        while True:
            found = self.client.query(ScanIndexForward=not backwards, Limit=page, **request)
            items = map(plain, found["Items"])
            yield from items if expired_too else filter(self.is_live, items)
            if "LastEvaluatedKey" not in found:
                return
            request["ExclusiveStartKey"] = found["LastEvaluatedKey"]

    def scan(self, prefix: str = "", *, expired_too: bool = False) -> Iterator[Json]:
        """Items whose `pk` starts so. It reads the whole table, so no function's role allows it."""
        request = self._request({})
        if prefix:
            request = self._request({"pk": prefix}, FilterExpression="begins_with(#pk, :pk)")
        for page in self.client.get_paginator("scan").paginate(ConsistentRead=True, **request):
            items = map(plain, page["Items"])
            yield from items if expired_too else filter(self.is_live, items)

    def restore(self, item: Json) -> None:
        """Write a whole item as it is, with the format that it has."""
        self.client.put_item(TableName=self.name, Item=typed(item))

    def _write(self, send: Callable[..., Any], **request: Any) -> Any:
        """DynamoDB's response, or None if the condition failed."""
        with ignoring("ConditionalCheckFailedException"):
            return send(**request)
        return None

    def _get_batch(self, keys: list[Json]) -> Iterator[Json]:
        """Under load DynamoDB answers in part, and the SDK does not ask for the rest."""
        request: Json = {self.name: {"Keys": keys, "ConsistentRead": True}}
        for pause in (0, *BATCH_PAUSES):
            if pause:
                self.clock.sleep(pause)
            found = self.client.batch_get_item(RequestItems=request)
            yield from map(plain, found["Responses"].get(self.name, []))
            if not (left := found.get("UnprocessedKeys", {}).get(self.name)):
                return
            request[self.name]["Keys"] = left["Keys"]
        raise TimeoutError("DynamoDB kept leaving keys unread")

    def _request(self, values: Json, **expressions: str) -> Json:
        names = re.findall(r"#\w+", " ".join(expressions.values()))
        request = {
            "TableName": self.name,
            "ExpressionAttributeNames": {name: name[1:] for name in names},
            "ExpressionAttributeValues": typed({f":{k}": v for k, v in values.items()}),
            **expressions,
        }
        return {name: part for name, part in request.items() if part}


def key_of(item: Json) -> Key:
    return Key(item["pk"], item["sk"])


def typed(item: Json) -> Json:
    # boto3 refuses floats, and a Decimal made straight from one has too many digits.
    return {k: _serialize(Decimal(str(v)) if isinstance(v, float) else v) for k, v in item.items()}


def plain(item: Json) -> Json:
    return {name: _deserialize(value) for name, value in item.items()}
