"""An admin adds a file from Slack to the team's documents, or takes one out."""

import hashlib
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import PurePosixPath

from pydantic import Field

from lucy.clients.search import FUNCTION_SECONDS, SearchFailed
from lucy.conversation import File, Json
from lucy.documents.reading.limits import Unreadable
from lucy.documents.reading.pages import as_a_page, left_out
from lucy.knowledge import MOST_ADDED, MOST_COLLECTIONS, Added, Collection, Page, as_a_name
from lucy.slack import files
from lucy.slack.files import NoFile
from lucy.store import knowledge
from lucy.store.knowledge import Catalogue
from lucy.store.shelf import added_folder
from lucy.store.table import Table
from lucy.telemetry import log_failure
from lucy.text.english import listed
from lucy.tools import knowledge as searching
from lucy.tools.thread_files import no_such, thread_files
from lucy.tools.tool import Arguments, Result, ToolContext, ToolFailed, failing_on, tool
from lucy.workspace import LONGEST_SECONDS

LONGEST_TEXT = 200_000
"""The characters that the function can index well within its time."""
NOT_STARTED = "An operator has to run `lucy knowledge start` first."
CHANGED = "The file or the collection has changed since the card. Call again for a new one."
ONLY_ADMINS = "Only an admin can change the team's documents."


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
        usable = searching.searchable(context.services, catalogue, context.request, context.access)
        if not name or (found := catalogue.named(name)) not in (None, *usable):
            raise ToolFailed(searching.NONE_HERE)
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
        text = as_a_page(reading)[1]
    if len(text) > LONGEST_TEXT:
        raise ToolFailed(f"It has over {LONGEST_TEXT:,} characters. An operator can sync it.")
    return posted[name], text, left_out(name, reading)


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
    added = Added(name, page, added_folder(name) + page.id, place.catalogue.model)
    with failing_on(SearchFailed):
        if not search.index(added, text):
            raise ToolFailed("It has no text to search.")
    if not place.is_as_it_was(context.table):  # Indexing can take minutes.
        _delete_file(added, context)
        raise ToolFailed(CHANGED)
    knowledge.add(context.table, added)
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


FAMILY = replace(searching.FAMILY, tools=[add_to_knowledge, remove_from_knowledge])
