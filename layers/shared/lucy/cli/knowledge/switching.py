"""Changing a collection over to its new files at one stroke, and clearing the old ones away."""

import json
from dataclasses import replace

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
    stale = shelf.keys(folder) - set(new.parts)
    is_idle = old and replace(old, synced_at=new.synced_at) == new and stale == {old.listing}
    if is_idle and after == before:
        stale.clear()
    else:  # A new listing is what stops a sync that runs beside this one, whose files are stale.
        new = replace(new, listing=after.put(new.name, shelf))
    if not knowledge.switch(stack.table, old, new):
        raise StackError(f"Something else has changed {new.name} meanwhile. Run the sync again.")
    clear_away(stack, stale, live)


def files_of(stack: target.Stack, name: str) -> set[str]:
    return stack.shelf.keys(synced_folder(name)) | stack.shelf.keys(added_folder(name))


def clear_away(stack: target.Stack, keys: set[str], live: set[str]) -> None:
    """Delete files, once the sources that they list as gone are retired, but for the `live`."""
    for key in (each for each in keys if each.endswith(_GONE)):
        knowledge.retire(stack.table, set(json.loads(stack.shelf.path(key).read_bytes())) - live)
    stack.shelf.delete(keys)
