"""Spaces: a self-contained page or small app, at a link that cannot be guessed and that expires."""

import hashlib
import re
import secrets
from functools import partial
from typing import TYPE_CHECKING

from pydantic import Field

from lucy.conversation import Json
from lucy.pipeline.timing import in_words
from lucy.store import pages
from lucy.store.pages import Bucket, Page
from lucy.store.table import DAY
from lucy.tools.tool import Arguments, Result, ToolFailed, tool

if TYPE_CHECKING:
    from lucy.agent.run import Run

MOST_PAGES = 50
SHOWN_CHARACTERS = 8_000
_LOADS = re.compile(
    r"""(?:\bsrc\s*=|<link[^>]{0,200}href\s*=|url\(|@import)\s*["']?(?:https?:)?//"""
)


class NewPage(Arguments):
    title: str = Field(min_length=1, max_length=100)
    html: str = Field(min_length=1, max_length=400_000, description="One whole document")
    days: int = Field(7, ge=1, le=30, description="How long the link works")


def _preview(arguments: NewPage, run: "Run") -> Json:
    if _LOADS.search(arguments.html):
        raise ToolFailed("The page may load nothing from elsewhere. Put every part of it inline.")
    html = arguments.html
    # Angle brackets grow when they are escaped for Slack.
    if len(html) + 3 * (html.count("<") + html.count(">")) > SHOWN_CHARACTERS:
        digest = hashlib.sha256(html.encode()).hexdigest()[:12]
        html = f"{html[:1_500]} [the start of {len(html):,} characters, sha256 {digest}]"
    return {
        "title": arguments.title,
        "open to": "anyone with the link",
        "days": arguments.days,
        "html": html,
    }


@tool("approve", "publish a page", preview=_preview)
def publish_page(arguments: NewPage, run: "Run") -> Result:
    """Publish a web page or small app at a secret link. It can load and fetch nothing."""
    table = run.services.table
    if len(pages.of(table, run.asker)) >= MOST_PAGES:
        raise ToolFailed(f"They already have {MOST_PAGES} pages, the most. Delete one first.")
    page = Page(
        secrets.token_hex(16), arguments.title, run.audience, table.after(arguments.days * DAY)
    )
    pages.save(table, page)  # First, so that no page is ever live and unlisted.
    _bucket(run).put(page, arguments.html)
    return Result(f"Published. {_line(page, run)}", note=arguments.title)


@tool("read", "list pages")
def list_pages(arguments: Arguments, run: "Run") -> str:
    """List the pages that the asker has published."""
    return "\n".join(_line(page, run) for page in _visible(run)) or "They have none to show here."


class PageId(Arguments):
    id: str


@tool("write", "delete a page")
def delete_page(arguments: PageId, run: "Run") -> Result:
    """Take down one of the asker's pages."""
    if (page := next((each for each in _visible(run) if each.id == arguments.id), None)) is None:
        raise ToolFailed("They have no page with that id here.")
    _bucket(run).delete(page)
    pages.delete(run.services.table, page)
    return Result("Deleted.", note=page.title)


TOOLS = (publish_page, list_pages, delete_page)


def _bucket(run: "Run") -> Bucket:
    return Bucket(partial(run.services.aws, "s3"), run.settings.spaces_bucket)


def _visible(run: "Run") -> list[Page]:
    return [page for page in pages.of(run.services.table, run.asker) if run.may_see(page.audience)]


def _line(page: Page, run: "Run") -> str:
    until = in_words(page.expires, run.task.opened.asker.timezone)
    return f"{page.id}: {page.title}, {run.settings.spaces_url}/{page.token} until {until}"
