"""Spaces: a self-contained page or small app, at a link that cannot be guessed and that expires."""

import re
import secrets
from functools import partial

from pydantic import Field

from lucy.conversation import Json
from lucy.pipeline.prompt import capability
from lucy.pipeline.timing import in_words
from lucy.provenance import OURS
from lucy.store import pages
from lucy.store.pages import Bucket, Page
from lucy.store.table import DAY
from lucy.tools.tool import Arguments, Family, Result, ToolContext, ToolFailed, tool

MOST_PAGES = 50
_LOADS = re.compile(
    r"""(?:\bsrc\s*=|<link[^>]{0,200}href\s*=|url\(|@import)\s*["']?(?:https?:)?//"""
)


class NewPage(Arguments):
    title: str = Field(min_length=1, max_length=100)
    html: str = Field(min_length=1, max_length=400_000, description="One whole document")
    days: int = Field(7, ge=1, le=30, description="How long the link works")


def _preview(arguments: NewPage, context: ToolContext) -> Json:
    if _LOADS.search(arguments.html):
        raise ToolFailed("The page may load nothing from elsewhere. Put every part of it inline.")
    return {
        "title": arguments.title,
        "open to": "anyone with the link",
        "days": arguments.days,
        "html": arguments.html,
    }


@tool("approve", "publish a page", preview=_preview, origin=OURS)
def publish_page(arguments: NewPage, context: ToolContext) -> Result:
    """Publish a web page or small app at a secret link. It can load and fetch nothing."""
    table = context.table
    if len(pages.of(table, context.asker.id)) >= MOST_PAGES:
        raise ToolFailed(f"They already have {MOST_PAGES} pages, the most. Delete one first.")
    page = Page(
        secrets.token_hex(16), arguments.title, context.audience, table.after(arguments.days * DAY)
    )
    pages.save(table, page)  # First, so that no page is ever live and unlisted.
    _bucket(context).put(page, arguments.html)
    return Result(f"Published. {_line(page, context)}", note=arguments.title)


@tool("read", "list pages")
def list_pages(arguments: Arguments, context: ToolContext) -> str:
    """List the pages that the asker has published."""
    lines = (_line(page, context) for page in _visible(context))
    return "\n".join(lines) or "They have none to show here."


class PageId(Arguments):
    id: str


@tool("write", "delete a page", is_destructive=True)
def delete_page(arguments: PageId, context: ToolContext) -> Result:
    """Take down one of the asker's pages."""
    page = next((each for each in _visible(context) if each.id == arguments.id), None)
    if page is None:
        raise ToolFailed("They have no page with that id here.")
    _bucket(context).delete(page)
    pages.delete(context.table, page)
    return Result("Deleted.", note=page.title)


def _bucket(context: ToolContext) -> Bucket:
    return Bucket(partial(context.services.aws, "s3"), context.settings.spaces_bucket)


def _visible(context: ToolContext) -> list[Page]:
    return [
        page for page in pages.of(context.table, context.asker.id) if context.may_see(page.audience)
    ]


def _line(page: Page, context: ToolContext) -> str:
    until = in_words(page.expires, context.asker.timezone)
    return f"{page.id}: {page.title}, {context.settings.spaces_url}/{page.token} until {until}"


FAMILY = Family(
    [publish_page, list_pages, delete_page],
    scope="workspace",
    is_configured=lambda settings: bool(settings.spaces_url),
    topic="publishing pages",
    ability="publish a web page",
    prompt=lambda _: {"spaces": capability("spaces")},
)
