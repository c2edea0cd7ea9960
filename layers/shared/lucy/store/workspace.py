"""Each thread's workspace: its files' bytes in a bucket, and a list of them in the table.

A file has a folder of its own, `expiry/user/id`. So the refresh and forget find its objects by
their keys alone, also where a crash came before its item was written.
"""

import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from lucy import parallel
from lucy.access import Access
from lucy.conversation import Json, Thread, fields_of
from lucy.store.kinds import SESSION, Footprint, Kind, within_of
from lucy.store.table import Table

if TYPE_CHECKING:
    from types_boto3_s3 import S3Client

UNPOSTED = "work/"
"""How the name starts of a file that she keeps without posting it."""


def _messages_in(item: Json) -> list[tuple[str, str]]:
    return [(within_of(item), source.partition("/")[2]) for source in item["sources"]]


def posted_with(item: Json) -> list[tuple[str, str]]:
    """For a copy, the thread and the `ts` of the message that its file came with."""
    return [] if item["account"] else _messages_in(item)


def _is_theirs(item: Json, person: Footprint) -> bool:
    """Their own files, and those that she made with a request or a file of theirs in view."""
    return item["user"] == person.user or any(each in person.tasks for each in _messages_in(item))


FILES = Kind(
    "files",
    "A thread's [workspace](files.md#the-workspace), with its files in the bucket",
    _is_theirs,
    SESSION,
    "The model, in that thread",
)


@dataclass(frozen=True)
class Kept:
    """A file in a workspace: a copy of one in Slack, or one that she has made."""

    id: str
    user: str
    expires: int
    name: str = ""
    size: int = 0
    at: float = 0
    sources: tuple[str, ...] = ()
    """The messages and notes that it may repeat, in case one is deleted."""
    access: Access = Access()
    """Only a task whose access covers this may use it."""
    account: str = ""
    """The request that she made it for. Empty for a copy."""
    is_read: bool = False
    """Whether its reading, with its tables and pictures, is in its folder."""

    @classmethod
    def new(cls, user: str, expires: int) -> "Kept":
        return cls(uuid.uuid4().hex, user, expires)

    @property
    def folder(self) -> str:
        return f"{self.expires}/{self.user}/{self.id}/"

    def key(self, part: str = "file") -> str:
        return self.folder + part


def save(table: Table, thread: Thread, kept: Kept) -> Kept:
    table.put(FILES.key(thread.key, kept.id), asdict(kept))
    return kept


def find(table: Table, thread: Thread, name: str) -> Kept | None:
    item = table.get(FILES.key(thread.key, name))
    return kept_in(item) if item else None


def of(table: Table, thread: Thread) -> list[Kept]:
    return list(map(kept_in, FILES.items(table, thread.key)))


def kept_in(item: Json) -> Kept:
    numbers = {"expires": int(item["expires"]), "size": int(item["size"]), "at": float(item["at"])}
    more = {"sources": tuple(item["sources"]), "access": Access.parse(item["access"])}
    return Kept(**fields_of(Kept, item | numbers | more))


def expiry_in(key: str) -> int:
    return int(key.partition("/")[0])


@dataclass(frozen=True)
class Objects:
    """A bucket: the one that all workspaces share, or that of the shelf."""

    client: Callable[[], "S3Client"]
    bucket: str

    def put(self, key: str, content: bytes | Path) -> None:
        if isinstance(content, bytes):
            self.client().put_object(Bucket=self.bucket, Key=key, Body=content)
            return
        with content.open("rb") as file:
            self.client().put_object(Bucket=self.bucket, Key=key, Body=file)

    def get(self, key: str) -> bytes:
        return self.client().get_object(Bucket=self.bucket, Key=key)["Body"].read()

    def fetch(self, key: str, path: Path) -> Path:
        with path.open("wb") as file:
            shutil.copyfileobj(self.client().get_object(Bucket=self.bucket, Key=key)["Body"], file)
        return path

    def size(self, key: str) -> int:
        return self.client().head_object(Bucket=self.bucket, Key=key)["ContentLength"]

    def link_to_get(self, key: str, seconds: int) -> str:
        given = {"Bucket": self.bucket, "Key": key}
        return self.client().generate_presigned_url("get_object", given, seconds)

    def link_to_put(self, key: str, seconds: int) -> str:
        """It works once, so what has been checked cannot be changed afterwards."""
        given = {"Bucket": self.bucket, "Key": key, "IfNoneMatch": "*"}
        return self.client().generate_presigned_url("put_object", given, seconds)

    def expired(self, now: float) -> Iterator[str]:
        return takewhile(lambda key: expiry_in(key) <= now, self.keys())

    def belonging_to(self, user: str, files: Iterable[Kept]) -> list[str]:
        """The keys in a person's folders, and in those of some more files."""
        folders = tuple(each.folder for each in files)
        return [key for key in self.keys() if key.split("/")[1] == user or key.startswith(folders)]

    def delete(self, keys: Iterable[str]) -> None:
        client = self.client()
        parallel.each(lambda key: client.delete_object(Bucket=self.bucket, Key=key), keys)

    def keys(self, prefix: str = "") -> Iterator[str]:
        """Every key, in order, and so the soonest to expire first."""
        lister = self.client().get_paginator("list_objects_v2")
        for page in lister.paginate(Bucket=self.bucket, Prefix=prefix):
            yield from (each["Key"] for each in page.get("Contents", []))
