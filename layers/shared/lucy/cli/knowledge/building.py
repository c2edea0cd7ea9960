"""Writing the parts of an index that a sync has to replace.

A large collection is split by the hash of each path, so one changed page costs one part.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial

import numpy as np
from rich.progress import Progress

from lucy.cli.knowledge.changes import Changes
from lucy.cli.knowledge.cores import on_every_core
from lucy.cli.knowledge.listing import Entry, Listing
from lucy.documents.searching.encoder import Stored
from lucy.documents.searching.part import Indexed, Part, write_part
from lucy.flows.searching import Searcher
from lucy.knowledge import new_id
from lucy.store.shelf import Shelf, synced_folder

PARTS = 32
MOST_IN_ONE_PART = 4_000
"""A collection of up to so many passages is a single part."""


def build(
    name: str, model: str, before: Listing, changes: Changes, shelf: Shelf, progress: Progress
) -> Listing:
    """Put the new parts on the shelf, where nothing reads them yet."""

    @cache
    def pages_in(part: str) -> dict[str, Indexed]:
        return {each.page.path: each for each in Part(part, shelf.path(part)).pages()}

    def as_it_was(path: str) -> Indexed:
        return pages_in(before.pages[path].part)[path]

    # A long file in which one line has changed keeps nearly all of its vectors.
    edited = changes.read.keys() & before.pages.keys() if before.model == model else set()
    vectors = _vectors_in(map(as_it_was, edited))
    windows = (
        w for r in changes.read.values() for p in r.passages for w in p.windows(r.page.title)
    )
    if new := [each for each in dict.fromkeys(windows) if each not in vectors]:
        encoder = Searcher(shelf).encoder(model)
        vectors.update(on_every_core(encoder.stored, new, progress, "Indexing"))

    def indexed(path: str) -> Indexed:
        if (read := changes.read.get(path)) is None:
            return as_it_was(path)
        windows = (each.windows(read.page.title) for each in read.passages)
        return Indexed(
            read.page, read.passages, [np.stack([vectors[w] for w in its]) for its in windows]
        )

    pages = dict(changes.pages)
    if stale := _groups_to_write(before, changes):
        for paths in progress.track(stale, description="Storing"):
            key, whole = f"{synced_folder(name)}{new_id()}.db", list(map(indexed, paths))
            shelf.put(key, partial(write_part, model=model, pages=whole))
            pages |= {path: pages[path]._replace(part=key) for path in paths}
    return Listing(model, pages)


def _vectors_in(pages: Iterable[Indexed]) -> dict[str, Stored]:
    vectors: dict[str, Stored] = {}
    for each in pages:
        for passage, rows in zip(each.passages, each.vectors, strict=True):
            if len(windows := passage.windows(each.page.title)) == len(rows):
                vectors.update(zip(windows, rows, strict=True))
    return vectors


def _groups_to_write(before: Listing, changes: Changes) -> list[list[str]]:
    """The paths of each part that is not on the shelf as it should be."""
    count = 1 if changes.passages <= MOST_IN_ONE_PART else PARTS
    wanted: dict[int, dict[str, Entry]] = defaultdict(dict)
    held: dict[str, dict[str, Entry]] = defaultdict(dict)
    for path, entry in changes.pages.items():
        wanted[zlib.crc32(path.encode()) % count][path] = entry
    for path, entry in before.pages.items():
        held[entry.part][path] = entry
    return [sorted(group) for group in wanted.values() if group not in held.values()]
