"""Changing a collection over to its new files at one stroke, and clearing the old ones away."""

import json

from lucy.cli.admin import target
from lucy.cli.knowledge.listing import Listing
from lucy.knowledge import Collection, new_id
from lucy.local.errors import StackError
from lucy.store import knowledge
from lucy.store.shelf import added_folder, synced_folder

_GONE = ".gone"
"""A file of the sources that threads have to drop. It outlasts a sync that breaks off."""


def switch(
    stack: target.Stack, old: Collection | None, new: Collection, before: Listing, after: Listing
) -> None:
    shelf, folder = stack.shelf, synced_folder(new.name)
    live = {new.source, *(each.source for each in after.pages.values())}
    held = {(old or new).source, *(each.source for each in before.pages.values())}
    if gone := sorted(held - live):
        shelf.put(folder + new_id() + _GONE, lambda draft: draft.write_text(json.dumps(gone)))
    # Listed first: a sync that begins after the switch must not lose its files to this one.
    stale = shelf.keys(folder) - {new.listing, *new.parts}
    if not knowledge.switch(stack.table, old, new):
        raise StackError(f"Something else has changed {new.name} meanwhile. Run the sync again.")
    for key in (each for each in stale if each.endswith(_GONE)):
        knowledge.retire(stack.table, set(json.loads(shelf.path(key).read_bytes())) - live)
    shelf.delete(stale)


def clear_away(stack: target.Stack, name: str) -> None:
    """Delete all the files of a collection that is gone."""
    stack.shelf.delete(stack.shelf.keys(synced_folder(name)) | stack.shelf.keys(added_folder(name)))
