"""Searching the web and reading its pages."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import Field

from lucy import parallel
from lucy.budget import CapReached
from lucy.clients.web import WebFailed, fetch, tavily
from lucy.completion import Source
from lucy.config import Settings
from lucy.dialogue import Said
from lucy.llm import ModelFailed, Request
from lucy.pipeline.prompt import prompt_file
from lucy.tools.provenance import is_supplied
from lucy.tools.tool import Arguments, Result, Tool, ToolFailed, tool

if TYPE_CHECKING:
    from lucy.agent.run import Run

MOST_RESULTS = 6
EXCERPT_CHARACTERS = 1_500
SEARCH_SECONDS = 60
PAGE_CHARACTERS = 20_000
"""At three bytes a character, this still fits in one result."""


class Search(Arguments):
    query: str = Field(min_length=1, max_length=400)


@tool("read", "search the web", reads_outsiders=True, is_everyday=True)
def search_web(arguments: Search, run: "Run") -> str:
    """Search the web."""
    settings, query = run.settings, arguments.query
    try:
        sources = (
            tavily.search(settings.tavily_url, settings.tavily_key, query, MOST_RESULTS)
            if settings.tavily_key
            else _search_at_the_provider(query, run)
        )
    except (WebFailed, CapReached) as error:
        raise ToolFailed(str(error)) from None
    found = {each.url: each for each in sources}.values()
    listed = (f"{s.title}\n{s.url}\n{s.excerpt[:EXCERPT_CHARACTERS]}".strip() for s in found)
    return "\n\n".join(listed) or "The search found nothing."


def _search_at_the_provider(query: str, run: "Run") -> Sequence[Source]:
    """Only the citations are kept: the query could dictate the prose, links and all."""
    system, search = prompt_file("utility/search"), run.settings.provider.vendor.search_tool or {}
    request = Request("utility", system, [Said(query)], 2_000, vendor_tools=[search], attempts=2)
    deadline = min(run.services.clock.now() + SEARCH_SECONDS, run.shift.deadline)
    try:
        return run.services.budget.complete(request, deadline, run.task.request).sources
    except ModelFailed:
        raise WebFailed("The model provider's search is not answering.") from None


class Page(Arguments):
    url: str = Field(pattern=r"(?i)^https?://\S+$", max_length=4_000)
    start: int = Field(0, ge=0, description="To go on in a long page")


def _is_composed(arguments: Page, run: "Run") -> bool:
    return not is_supplied(arguments.url, list(run.session.tasks.values()))


@tool(
    "read",
    "read a web page",
    reads_outsiders=True,
    needs_approval=_is_composed,
    is_everyday=True,
    unlisted=("start",),
)
def read_page(arguments: Page, run: "Run") -> Result:
    """Open a link that is in the conversation."""
    try:
        # Socket timeouts cover neither the resolver, nor dripping headers, nor parsing.
        url, text = parallel.start(_read, arguments.url).result(fetch.SECONDS)
    except TimeoutError:
        raise ToolFailed(fetch.TOO_SLOW) from None
    except WebFailed as error:
        raise ToolFailed(str(error)) from None
    end = arguments.start + PAGE_CHARACTERS
    if not (part := text[arguments.start : end]):
        why = "It ends before that." if text else "It may need JavaScript or a sign-in."
        raise ToolFailed(f"The page has no text there. {why}")
    more = f"\n[cut: {len(text):,} characters in all; go on with start={end}]" * (len(text) > end)
    return Result(f"Source: {url}\n\n{part}{more}")


def _read(url: str) -> tuple[str, str]:
    from lucy.clients.web.text import page_text  # The HTML parser is slow to import.

    page = fetch.fetch(url, fetch.INTERNET)
    cut = f"\n[cut: only the first {fetch.MOST_BYTES:,} bytes were read]" * page.is_cut
    return page.url, page_text(page.body, page.kind, page.charset, page.url) + cut


def offered(settings: Settings) -> list[Tool]:
    can_search = settings.tavily_key or settings.provider.vendor.search_tool
    return [search_web, read_page] if can_search else [read_page]
