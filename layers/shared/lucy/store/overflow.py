"""Text that may be too large for one item."""

import hashlib

from lucy.conversation import Json
from lucy.store.kinds import Kind, nobody
from lucy.store.table import Table

ITEM_CHARACTERS = 72_000
"""At four bytes a character this stays well under DynamoDB's 400 KB."""
# Forget reaches these through the record that they belong to.
PIECES = Kind(
    "overflow",
    "The rest of a long record or tool list",
    nobody,
    "An hour longer than its start",
    "As for its start",
)


def spread(table: Table, owner: str, text: str, expires: int) -> Json:
    """Store all but the first piece, and return the attributes for the owner's item."""
    first, *rest = (text[at : at + ITEM_CHARACTERS] for at in range(0, len(text), ITEM_CHARACTERS))
    digests = [hashlib.sha256(piece.encode()).hexdigest() for piece in rest]
    for digest, piece in zip(digests, rest, strict=True):
        # Pieces outlast their item by an hour, so that a reader never finds half of a text.
        table.put(PIECES.key(owner, digest), {"text": piece, "expires": expires + 3600})
    return {"text": first, "overflow": digests, "expires": expires}


def gather(table: Table, item: Json) -> str:
    pieces = [table.get(PIECES.key(item["pk"], digest)) or {} for digest in item["overflow"]]
    return "".join(part["text"] for part in (item, *pieces))
