"""One file of an index: some pages, their passages, and those passages' vectors and words.

It is plain SQLite tables, so it needs no extension. It is written once and never changed.
"""

import hashlib
import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lucy.documents.searching.codes import terms_and_codes
from lucy.documents.searching.encoder import Floats, Stored, nearness
from lucy.documents.searching.passages import Passage
from lucy.knowledge import Page

FORMAT = 1
_SCHEMA = f"""
PRAGMA user_version = {FORMAT};
PRAGMA journal_mode = OFF;
CREATE TABLE pages (number INTEGER PRIMARY KEY, page TEXT);
CREATE TABLE passages (number INTEGER PRIMARY KEY, headings TEXT, text TEXT, links TEXT);
CREATE TABLE terms (term TEXT PRIMARY KEY, postings BLOB) WITHOUT ROWID;
CREATE TABLE whole (model TEXT, layout BLOB, vectors BLOB);
"""
_POSTING = np.dtype([("passage", "<u4"), ("count", "<u2")])
_LAYOUT = np.dtype([("page", "<u4"), ("windows", "<u4"), ("terms", "<u4"), ("hash", "S8")])
"""For each passage: its page, how many vectors and terms it has, and a hash of what it says."""


@dataclass(frozen=True)
class Indexed:
    page: Page
    passages: Sequence[Passage]
    vectors: Sequence[Stored]
    """For each passage, a row for each of its windows."""


def write_part(path: Path, model: str, pages: Sequence[Indexed]) -> None:
    postings: dict[str, list[tuple[int, int]]] = defaultdict(list)
    rows: list[tuple[int, str, str, str]] = []
    layout = []
    for at, each in enumerate(pages):
        for passage, vectors in zip(each.passages, each.vectors, strict=True):
            trail = passage.trail(each.page.title)
            words = 2 * terms_and_codes(trail) + terms_and_codes(passage.text)
            for term, count in Counter(words).items():
                postings[term].append((len(rows), count))
            headings, links = json.dumps(passage.headings), json.dumps(passage.links)
            rows.append((len(rows), headings, passage.text, links))
            said = hashlib.sha256(f"{trail}/{passage.text}/{links}".encode()).digest()[:8]
            layout.append((at, len(vectors), len(words), said))
    listed = ((at, json.dumps(asdict(each.page))) for at, each in enumerate(pages))
    packed = ((term, np.array(postings[term], _POSTING).tobytes()) for term in sorted(postings))
    every_vector = b"".join(vectors.tobytes() for each in pages for vectors in each.vectors)
    whole = model, np.array(layout, _LAYOUT).tobytes(), every_vector
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(_SCHEMA)
        database.executemany("INSERT INTO pages VALUES (?, ?)", listed)
        database.executemany("INSERT INTO passages VALUES (?, ?, ?, ?)", rows)
        database.executemany("INSERT INTO terms VALUES (?, ?)", packed)
        database.execute("INSERT INTO whole VALUES (?, ?, ?)", whole)


class Part:
    """Its vectors are in memory, and its words and text stay on disk."""

    def __init__(self, key: str, path: Path) -> None:
        self.key, self._uri = key, f"{path.absolute().as_uri()}?mode=ro&immutable=1"
        [(model, layout, vectors)] = self._rows("SELECT * FROM whole")
        self.model: str = model
        self._layout = np.frombuffer(layout, _LAYOUT)
        self._starts = np.append(0, np.cumsum(self._layout["windows"], dtype=np.int64))
        self._vectors = np.frombuffer(vectors, np.int8).reshape(self._starts[-1], -1)
        self.lengths: Floats = self._layout["terms"].astype(np.float32)
        self.hashes = self._layout["hash"]

    def nearness(self, to: Floats) -> Floats:
        """For each passage, the cosine of its nearest window."""
        return np.maximum.reduceat(nearness(self._vectors, to), self._starts[:-1])

    def vectors_of(self, number: int) -> Stored:
        return self._vectors[self._starts[number] : self._starts[number + 1]]

    def postings(self, wanted: Collection[str]) -> dict[str, NDArray[np.void]]:
        """For each of the terms that it holds, each `passage` that has it and its `count` there."""
        query = f"SELECT * FROM terms WHERE term IN ({', '.join('?' * len(wanted))})"
        return {term: np.frombuffer(found, _POSTING) for term, found in self._rows(query, *wanted)}

    def passage(self, number: int) -> Passage:
        query = "SELECT headings, text, links FROM passages WHERE number = ?"
        [(headings, text, links)] = self._rows(query, number)
        return Passage(tuple(json.loads(headings)), text, tuple(map(tuple, json.loads(links))))

    def page_of(self, number: int) -> Page:
        query, page = "SELECT page FROM pages WHERE number = ?", int(self._layout["page"][number])
        return Page(**json.loads(self._rows(query, page)[0][0]))

    def page_around(self, number: int) -> range:
        """The passages of the page that this one is on."""
        pages = self._layout["page"]
        return range(*np.searchsorted(pages, [pages[number], pages[number] + 1]))

    def pages(self) -> Iterator[Indexed]:
        first = 0
        while first < len(self.lengths):
            numbers = self.page_around(first)
            passages, vectors = map(self.passage, numbers), map(self.vectors_of, numbers)
            yield Indexed(self.page_of(first), list(passages), list(vectors))
            first = numbers.stop

    def _rows(self, query: str, *values: object) -> list[Any]:
        # Opened each time, since there may be more parts than a process may hold files open.
        with closing(sqlite3.connect(self._uri, uri=True)) as database:
            return database.execute(query, values).fetchall()
