"""Searching the web and reading its pages."""

from collections.abc import Sequence

from pydantic import Field

from lucy import parallel
from lucy.clients.web import WebFailed, fetch, tavily
from lucy.completion import Source
from lucy.config import Settings
from lucy.dialogue import Said
from lucy.pipeline.prompt import prompt_file
from lucy.tools.tool import Arguments, Family, Result, ToolContext, ToolFailed, failing_on, tool

MOST_RESULTS = 6
EXCERPT_CHARACTERS = 1_500
SEARCH_SECONDS = 60
PAGE_CHARACTERS = 20_000
"""At three bytes a character, this still fits in one result."""


class Search(Arguments):
    query: str = Field(min_length=1, max_length=400)


@tool("read", "search the web", is_everyday=True)
def search_web(arguments: Search, context: ToolContext) -> Result:
    """Search the web."""
    from lucy.budget import CapReached  # Here, so that triage can list the family cheaply.

    search = _search_at_tavily if context.settings.tavily_key else _search_at_the_provider
    with failing_on(WebFailed, CapReached):
        sources = search(arguments.query, context)
    found = {each.url: each for each in sources}.values()
    listed = (f"{s.title}\n{s.url}\n{s.excerpt[:EXCERPT_CHARACTERS]}".strip() for s in found)
    text = "\n\n".join(listed)
    return Result(text or "The search found nothing.", supplied=text)


def _search_at_tavily(query: str, context: ToolContext) -> Sequence[Source]:
    settings = context.settings
    context.services.budget.pay(context.request, "tavily", tavily.DOLLARS)
    return tavily.search(settings.tavily_url, settings.tavily_key, query, MOST_RESULTS)


def _search_at_the_provider(query: str, context: ToolContext) -> Sequence[Source]:
    """The pages that the provider cites. Its prose is dropped: the query could dictate that."""
    from lucy.llm import ModelFailed, ModelRequest

    system = prompt_file("utility/search")
    search = context.settings.provider.vendor.search_tool or {}
    request = ModelRequest(
        "utility", system, [Said(query)], 2_000, vendor_tools=[search], attempts=2
    )
    deadline = min(context.now() + SEARCH_SECONDS, context.deadline)
    try:
        return context.services.budget.complete(request, deadline, context.request).sources
    except ModelFailed:
        raise WebFailed("The model provider's search is not answering.") from None


class Page(Arguments):
    url: str = Field(pattern=r"(?i)^https?://\S+$", max_length=4_000)
    start: int = Field(0, ge=0, description="To go on in a long page")


@tool(
    "read",
    "read a web page",
    opens=lambda arguments: [arguments.url.partition("#")[0]],  # A fragment is not sent.
    is_everyday=True,
    is_repeatable=True,
    unlisted=("start",),
)
def read_page(arguments: Page, context: ToolContext) -> Result:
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
    if len(text) > end:
        part += f"\n[cut: {len(text):,} characters in all; go on with start={end}]"
    return Result(f"Source: {url}\n\n{part}", supplied=f"{url}\n{part}")


def _read(url: str) -> tuple[str, str]:
    from lucy.clients.web.text import page_text  # The HTML parser is slow to import.

    page = fetch.fetch(url, fetch.INTERNET)
    cut = f"\n[cut: only the first {fetch.MOST_BYTES:,} bytes were read]" if page.is_cut else ""
    return page.url, page_text(page.body, page.kind, page.charset, page.url) + cut


def _can_search(settings: Settings) -> bool:
    return settings.has_web and bool(settings.tavily_key or settings.provider.vendor.search_tool)


SEARCHING = Family([search_web], is_configured=_can_search)
FAMILY = Family(
    [read_page], is_configured=lambda settings: settings.has_web, ability="read web pages"
)
