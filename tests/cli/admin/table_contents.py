"""All that the office's table holds, by key."""

from lucy.store.attributes import plain
from lucy.store.table import key_of


def contents(office):
    return {key_of(item): item for item in map(plain, office.stored())}
