"""What has changed in a folder since its last sync. Only the changed files are read."""

from dataclasses import dataclass, field, replace

from rich.progress import Progress

from lucy.cli.knowledge.cores import on_every_core
from lucy.cli.knowledge.folder import Folder
from lucy.cli.knowledge.listing import Entry, Listing
from lucy.cli.knowledge.pages import Read, digest_of, has_no_words, read_page
from lucy.documents.reading.limits import Unreadable
from lucy.local.errors import StackError

MOST_PASSAGES = 500_000
"""Of all collections together. Their index then fits the search function's memory and disk."""


@dataclass
class Changes:
    pages: dict[str, Entry] = field(default_factory=dict)
    """All that the collection is to hold, by path. One that was read anew has no part yet."""
    read: dict[str, Read] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)
    """With the cause."""
    wordless: int = 0
    passages: int = 0

    def keep(self, path: str, entry: Entry, room: int) -> None:
        self.pages[path] = entry
        self.passages += entry.passages
        if self.passages > room:
            raise StackError(
                f"That would be over {MOST_PASSAGES:,} passages in all collections, the most that "
                "she can search. Leave some out with --exclude. Nothing was changed."
            )


def changes_in(
    folder: Folder, paths: list[str], before: Listing, model: str, room: int, progress: Progress
) -> Changes:
    """`room` is how many passages the other collections leave."""
    found, digests = Changes(), {}
    for path in progress.track(paths, description="Comparing"):
        if has_no_words(path):
            found.wordless += 1
            continue
        try:
            digest, old = digest_of(folder, path), before.pages.get(path)
            gains_a_date = old and not old.is_dated and folder.date_of(path)
        except (Unreadable, OSError) as error:
            found.unread[path] = _cause(error)
            continue
        if old and old.digest == digest and before.model == model and not gains_a_date:
            found.keep(path, old, room)
        else:
            digests[path] = digest

    def attempt(path: str) -> Read | str:
        try:
            return read_page(folder, path)
        except (Unreadable, OSError) as error:
            return _cause(error)

    for path, read in on_every_core(attempt, list(digests), progress, "Reading"):
        if isinstance(read, str):
            found.unread[path] = read
            continue
        if old := before.pages.get(path):
            read = replace(read, page=replace(read.page, id=old.id))
        found.read[path] = read
        entry = Entry(read.page.id, digests[path], len(read.passages), read.left_out)
        found.keep(path, entry._replace(is_dated=bool(folder.date_of(path))), room)
    return found


def _cause(error: Unreadable | OSError) -> str:
    return f"{error.strerror}." if isinstance(error, OSError) else str(error)
