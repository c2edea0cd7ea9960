"""Searching the team's documents."""

from typing import TYPE_CHECKING

from pydantic import Field

from lucy.access import Access, may_search
from lucy.clients.search import QUERY_CHARACTERS, SearchFailed
from lucy.conversation import Request
from lucy.knowledge import Collection, Hit, as_a_name
from lucy.provenance import OTHERS, OURS, Provenance
from lucy.store import deletions, knowledge
from lucy.store.knowledge import Catalogue
from lucy.text.data import as_data
from lucy.tools.tool import Arguments, Family, Result, ToolContext, ToolFailed, tool

if TYPE_CHECKING:
    from lucy.services import Services

NO_GOOD_MATCH = (
    "No good match. These are only the nearest passages: use one only if it plainly answers. "
    "Otherwise search once more in other words, or say that the documents don't cover it."
)
NOTHING = "No good match. Say that the documents don't cover it."
NONE_HERE = "There is no collection of that name that can be used here."


def searchable(
    services: "Services", catalogue: Catalogue, request: Request, access: Access
) -> list[Collection]:
    is_among = services.people.groups.is_among
    return [c for c in catalogue.collections if may_search(c.readers, request, access, is_among)]


class Question(Arguments):
    query: str = Field(
        min_length=1, max_length=QUERY_CHARACTERS, description="A question, or an exact name"
    )
    collection: str = Field("", description="To search only this one")


@tool("read", "search the team's documents", unlisted=("collection",), is_one_at_a_time=True)
def search_knowledge(arguments: Question, context: ToolContext) -> Result:
    """Search the company's own documents: its handbook, policies and how-tos."""
    catalogue = knowledge.read(context.table)
    try:
        found = _search(arguments, catalogue, context)
    except ToolFailed:  # A sync may have replaced its files under it.
        if (newer := knowledge.read(context.table)) == catalogue:
            raise
        found = _search(arguments, newer, context)
    # A removal that broke off may have left a page listed. It would blank the whole result.
    gone = deletions.among(context.table, _sources(found))
    if not (found := [each for each in found if gone.isdisjoint(_sources([each]))]):
        return Result(NOTHING, provenance=Provenance(OURS))
    passages = "\n".join(as_data("a passage", _written_out(*each)) for each in found)
    return Result(
        passages if any(hit.is_good for _, hit in found) else f"{NO_GOOD_MATCH}\n{passages}",
        provenance=Provenance(OTHERS, sources=tuple(sorted(_sources(found)))),
        supplied=passages,
    )


def _search(
    arguments: Question, catalogue: Catalogue, context: ToolContext
) -> list[tuple[Collection, Hit]]:
    within = searchable(context.services, catalogue, context.request, context.access)
    if name := as_a_name(arguments.collection):
        within = [each for each in within if each.name == name]
    if not within:
        raise ToolFailed(NONE_HERE if name else "No documents can be searched here.", OURS)
    try:
        return context.services.search.passages(arguments.query, within, catalogue.collections)
    except SearchFailed as error:
        raise ToolFailed(str(error), OURS) from None


def _sources(found: list[tuple[Collection, Hit]]) -> set[str]:
    return {source for of, hit in found for source in (of.source, hit.page.source)}


def _written_out(collection: Collection, hit: Hit) -> str:
    page, link = hit.page, collection.link_to(hit.page)
    lines = (
        f"Page: {' > '.join((page.title, *hit.headings))}",
        f"In: {collection.name}" + (f", dated {page.date}" if page.date else ""),
        f"Link: {link}" if link else f"It has no link. Its file is {page.path}",
        "",
        hit.text,
        *(f"[{label}] leads to {address}" for label, address in hit.links),
    )
    return "\n".join(lines)


FAMILY = Family(
    [search_knowledge],
    scope="workspace",
    is_configured=lambda settings: bool(settings.search_function),
)
