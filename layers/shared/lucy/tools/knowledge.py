"""Searching the team's documents, and an admin's adding to them from Slack."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from pydantic import Field

from lucy.access import Access, may_search
from lucy.clients.search import FUNCTION_SECONDS, QUERY_CHARACTERS, SearchFailed
from lucy.conversation import File, Json, Request
from lucy.documents.reading.limits import Unreadable
from lucy.documents.reading.pages import as_a_page, left_out
from lucy.knowledge import MOST_ADDED, MOST_COLLECTIONS, Added, Collection, Hit, Page, as_a_name
from lucy.provenance import OTHERS, OURS, Provenance
from lucy.slack import files
from lucy.slack.files import NoFile
from lucy.store import deletions, knowledge
from lucy.store.knowledge import Catalogue
from lucy.store.shelf import added_folder
from lucy.store.table import Table
from lucy.telemetry import log_failure
from lucy.text.data import as_data
from lucy.text.english import listed
from lucy.tools.thread_files import no_such, thread_files
from lucy.tools.tool import Arguments, Family, Result, ToolContext, ToolFailed, failing_on, tool
from lucy.workspace import LONGEST_SECONDS

if TYPE_CHECKING:
    from lucy.services import Services

NO_GOOD_MATCH = (
    "No good match. These are only the nearest passages: use one only if it plainly answers. "
    "Otherwise search once more in other words, or say that the documents don't cover it."
)
NOTHING = "No good match. Say that the documents don't cover it."
NONE_HERE = "There is no collection of that name that can be used here."
NOT_STARTED = "An operator has to run `lucy knowledge start` first."
CHANGED = "The file or the collection has changed since the card. Call again for a new one."
ONLY_ADMINS = "Only an admin can change the team's documents."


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


class Document(Arguments):
    name: str = Field(description="The name of the file or canvas")
    collection: str = Field(description='Such as "handbook"')


@dataclass(frozen=True)
class _Place:
    """A collection that an admin is about to change."""

    catalogue: Catalogue
    collection: Collection
    is_new: bool
    held: list[Added]
    """What it holds under the document's name."""

    @classmethod
    def of(cls, arguments: Document, context: ToolContext) -> "_Place":
        if not context.services.presence.is_admin(context.asker.id):
            raise ToolFailed(ONLY_ADMINS)
        catalogue, name = knowledge.read(context.table), as_a_name(arguments.collection)
        usable = searchable(context.services, catalogue, context.request, context.access)
        if not name or (found := catalogue.named(name)) not in (None, *usable):
            raise ToolFailed(NONE_HERE)
        collection = found or Collection(name)
        held = [each for each in collection.added if each.page.path == arguments.name]
        return cls(catalogue, collection, found is None, held)

    def check_room(self) -> None:
        if not self.catalogue.model:
            raise ToolFailed(NOT_STARTED)
        if self.is_new and len(self.catalogue.collections) >= MOST_COLLECTIONS:
            raise ToolFailed(f"There are {MOST_COLLECTIONS} collections already, the most.")
        if len(self.collection.added) - len(self.held) >= MOST_ADDED:
            raise ToolFailed(f"It has {MOST_ADDED} files from Slack, the most. Sync a folder.")

    def is_as_it_was(self, table: Table) -> bool:
        """Whether it has the same readers still. If it is new, this makes it."""
        if self.is_new:
            return knowledge.switch(table, None, self.collection)
        found = knowledge.read(table).named(self.collection.name)
        return found is not None and found.readers == self.collection.readers

    def readers(self, here: str) -> str:
        if (readers := self.collection.readers) is None:
            return "every full member of the workspace, wherever this file was posted"
        people = (f"<!subteam^{p}>" if p[0] == "S" else f"<@{p}>" for p in readers.people)
        channels = ("this channel" if c == here else f"<#{c}>" for c in readers.channels)
        groups = [
            f"{listed(list(people))}, in a DM with me" if readers.people else "",
            *(f"whoever can read {each}" for each in channels),
        ]
        return "; ".join(filter(None, groups))


def _read(name: str, context: ToolContext) -> tuple[File, str, str]:
    """A file of the thread, its text, and what of it cannot be searched."""
    posted = {k: v for k, v in thread_files(context).items() if isinstance(v, File)}
    if name not in posted:
        raise no_such("file", list(posted))
    with failing_on(NoFile, Unreadable):
        reading = context.workspace.read(posted[name])
        return posted[name], as_a_page(reading)[1], left_out(name, reading)


def _preview_adding(arguments: Document, context: ToolContext) -> Json:
    (place := _Place.of(arguments, context)).check_room()
    _, text, unsearched = _read(arguments.name, context)
    return _card(arguments.name, place, text, unsearched, context)


def _card(name: str, place: _Place, text: str, unsearched: str, context: ToolContext) -> Json:
    # A canvas that is edited after its card was shown then needs another.
    version = hashlib.sha256(text.encode()).hexdigest()[:16]
    shown = {
        "file": f"{name} ({len(text):,} characters, version {version})",
        "collection": place.collection.name + (", which is new" if place.is_new else ""),
        "who will be able to read it": place.readers(context.request.channel),
        "replaces": "the file of this name that was added earlier" if place.held else "",
        "left out": unsearched,
        "kept": "as it reads now, even if it is edited or deleted in Slack",
    }
    return {label: value for label, value in shown.items() if value}


@tool(
    "approve",
    "add a document to the team's knowledge",
    preview=_preview_adding,
    seconds=lambda _: LONGEST_SECONDS + FUNCTION_SECONDS,
)
def add_to_knowledge(arguments: Document, context: ToolContext) -> Result:
    """For admins: add a file or canvas in this thread to a collection, such as the handbook."""
    place, (file, text, unsearched) = _Place.of(arguments, context), _read(arguments.name, context)
    approval = context.task.approved.get(context.starts[-1].call)
    if approval and approval.shown != _card(arguments.name, place, text, unsearched, context):
        raise ToolFailed(CHANGED)
    name, search = place.collection.name, context.services.search
    with failing_on(NoFile):
        link = files.described(file, context.services.slack).get("permalink", "")
    day = f"{datetime.fromtimestamp(context.now(), UTC):%Y-%m-%d}"
    title = file.name if file.form == "canvas" else PurePosixPath(file.name).stem
    page = Page.new(arguments.name, title, day, link)
    added = Added(name, page, added_folder(name) + page.id)
    with failing_on(SearchFailed):
        if not search.index(added, text, place.catalogue.model):
            raise ToolFailed("It has no text to search.")
    if not place.is_as_it_was(context.table):  # Indexing can take minutes.
        _delete_file(added, context)
        raise ToolFailed(CHANGED)
    knowledge.add(context.table, added, place.catalogue.model)
    _drop(place.held, context)
    return Result(f"Added to {name}. It can be searched now.", note=f"{arguments.name} to {name}")


def _preview_removing(arguments: Document, context: ToolContext) -> Json:
    place = _Place.of(arguments, context)
    if not place.held:
        raise no_such("file from Slack", [each.page.path for each in place.collection.added])
    return {"file": arguments.name, "collection": place.collection.name}


@tool("approve", "remove a document from the team's knowledge", preview=_preview_removing)
def remove_from_knowledge(arguments: Document, context: ToolContext) -> Result:
    """For admins: remove from a collection a file that was added from Slack."""
    place = _Place.of(arguments, context)
    _drop(place.held, context)
    return Result("Removed.", note=f"{arguments.name} from {place.collection.name}")


def _drop(held: list[Added], context: ToolContext) -> None:
    for each in held:
        knowledge.remove_added(context.table, each)
        _delete_file(each, context)


def _delete_file(added: Added, context: ToolContext) -> None:
    try:
        context.services.search.delete(added)
    except SearchFailed as error:  # Nothing names the file now, so no search can reach it.
        log_failure("A removed document's file is left in the bucket", error)


FAMILY = Family(
    [search_knowledge, add_to_knowledge, remove_from_knowledge],
    scope="workspace",
    is_configured=lambda settings: bool(settings.search_function),
)
