"""The nouns of a team's documents: collections, their pages, and what a search finds."""

import re
import uuid
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import quote

from lucy.conversation import Json
from lucy.provenance import DOCUMENTS, source_of

MOST_COLLECTIONS = 50
MOST_ADDED = 200
"""To one collection, from Slack."""
PLACEHOLDERS = ("{path}", "{stem}", "{id}")


def new_id() -> str:
    return uuid.uuid4().hex[:20]


def as_a_name(text: str) -> str:
    """A collection's name. It is short and has no marks, so guidance and keys may hold it."""
    return "-".join(re.findall(r"\w+", text.casefold()))[:40].rstrip("-")


@dataclass(frozen=True)
class Page:
    """A document of any format."""

    id: str
    """It stays through the page's changes. A page that is removed and comes back has a new one."""
    path: str
    title: str
    date: str
    url: str = ""
    """Its own link, if it has one whatever the base URL is."""
    wiki_id: str = ""
    """What Notion or Confluence knows it by."""
    route: str = ""
    """What follows the base URL, if not its path."""

    @classmethod
    def new(cls, path: str, title: str, date: str, url: str = "") -> "Page":
        return cls(new_id(), path, title, date, url)

    @property
    def source(self) -> str:
        return source_of(DOCUMENTS, self.id)


@dataclass(frozen=True)
class Readers:
    """Who may search a collection, if not every member. With neither, nobody may."""

    people: tuple[str, ...] = ()
    """People and user groups. Each may search it in their own DM."""
    channels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Added:
    """A page that an admin has added from Slack."""

    collection: str
    page: Page
    part: str
    model: str
    """The one that made its part, and so is needed to search it."""


@dataclass(frozen=True)
class Collection:
    name: str
    base_url: str = ""
    readers: Readers | None = None
    id: str = field(default_factory=new_id)
    """It is new whenever its readers are, which takes what it gave out of every thread."""
    excluded: tuple[str, ...] = ()
    """The patterns of the paths that a sync leaves out."""
    listing: str = ""
    """The key on the shelf of the list of its synced pages."""
    parts: tuple[str, ...] = ()
    """The keys of the files that hold those pages' index."""
    pages: int = 0
    passages: int = 0
    synced_at: int = 0
    added: tuple[Added, ...] = ()

    @property
    def source(self) -> str:
        return source_of(DOCUMENTS, self.id)

    @property
    def every_part(self) -> tuple[str, ...]:
        return *self.parts, *(each.part for each in self.added)

    def link_to(self, page: Page) -> str:
        if not self.base_url or any(each.page.id == page.id for each in self.added):
            return page.url
        if not any(each in self.base_url for each in PLACEHOLDERS):
            return page.url or f"{self.base_url.rstrip('/')}/{page.route or quote(page.path)}"
        if "{id}" in self.base_url and not page.wiki_id:
            return page.url
        path = PurePosixPath(page.path)
        is_the_folders = path.stem.lower() in ("index", "readme") and "{stem}." not in self.base_url
        stem = path.parent if is_the_folders else path.with_suffix("")
        values = page.path, "/".join(stem.parts), page.wiki_id
        link = self.base_url if stem.parts else self.base_url.replace("{stem}/", "{stem}")
        for placeholder, value in zip(PLACEHOLDERS, values, strict=True):
            link = link.replace(placeholder, quote(value))
        return link


@dataclass(frozen=True)
class Hit:
    """A stretch of a page that a search has found."""

    part: str
    page: Page
    headings: tuple[str, ...]
    text: str
    links: tuple[tuple[str, str], ...]
    is_good: bool
    """Whether it is near enough to the question to be likely to answer it."""

    @classmethod
    def parse(cls, hit: Json) -> "Hit":
        read: Json = {"headings": tuple(hit["headings"]), "links": tuple(map(tuple, hit["links"]))}
        read["page"] = Page(**hit["page"])
        return cls(**hit | read)
