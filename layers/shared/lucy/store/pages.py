"""Published pages: their HTML in a private bucket, and their owners' lists in the table."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from lucy.access import Audience
from lucy.conversation import Json
from lucy.store.kinds import Kind, named_in_partition
from lucy.store.refusals import ignoring
from lucy.store.table import Table

if TYPE_CHECKING:
    from types_boto3_s3 import S3Client


PAGES = Kind(
    "pages",
    "[Published pages](spaces.md) and their links",
    named_in_partition,
    "Until deleted or expired; the bucket keeps a page 31 days",
    "Anyone with the link",
)


@dataclass(frozen=True)
class Page:
    token: str
    """The secret part of its link."""
    title: str
    audience: Audience
    expires: int

    @property
    def id(self) -> str:
        return _digest(self.token)[:8]


@dataclass(frozen=True)
class Bucket:
    client: Callable[[], "S3Client"]
    name: str

    def put(self, page: Page, html: str) -> None:
        metadata = {"expires": str(page.expires)}
        self.client().put_object(
            Bucket=self.name, Key=_digest(page.token), Body=html.encode(), Metadata=metadata
        )

    def get(self, token: str, now: float) -> str | None:
        """A page's HTML, unless it has expired. The bucket's own clean-up comes late."""
        with ignoring("NoSuchKey"):
            found = self.client().get_object(Bucket=self.name, Key=_digest(token))
            if now < int(found["Metadata"]["expires"]):
                return found["Body"].read().decode()
        return None

    def delete(self, page: Page) -> None:
        self.client().delete_object(Bucket=self.name, Key=_digest(page.token))


def save(table: Table, page: Page) -> None:
    table.put(PAGES.key(page.audience.user, page.id), asdict(page))


def of(table: Table, owner: str) -> list[Page]:
    return list(map(page_in, PAGES.items(table, owner)))


def page_in(item: Json) -> Page:
    return Page(item["token"], item["title"], Audience(**item["audience"]), int(item["expires"]))


def delete(table: Table, page: Page) -> None:
    table.delete(PAGES.key(page.audience.user, page.id))


def _digest(token: str) -> str:
    """The object's name is a hash, so that listing the bucket gives away no link."""
    return hashlib.sha256(token.encode()).hexdigest()
