"""Which notes mean what a question asks."""

import numpy as np

from lucy.documents.searching.encoder import Floats, Stored, as_floats

LEAST_NEARNESS = 0.2
CANDIDATES = 60
NEIGHBOURS = 10
CROWDING_WEIGHT = 0.4


def nearest_notes(stored: Stored, question: Floats) -> list[int]:
    """The places of the nearest, best first.

    A note that is near to many others is near to most questions too, so that counts against it.
    """
    notes = as_floats(stored)
    near = notes @ question
    best = np.argsort(-near, kind="stable")[:CANDIDATES]
    best = best[near[best] >= LEAST_NEARNESS]
    crowding = np.sort(notes[best] @ notes.T)[:, -NEIGHBOURS - 1 : -1].sum(axis=1) / NEIGHBOURS
    order = np.argsort(CROWDING_WEIGHT * crowding - near[best], kind="stable")
    return [int(at) for at in best[order]]
