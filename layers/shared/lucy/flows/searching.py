"""The search function's work. It is told which files to search, and knows nothing of people."""

import base64
from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache

import numpy as np

from lucy import parallel
from lucy.conversation import Json
from lucy.documents.searching import ranking
from lucy.documents.searching.encoder import Encoder
from lucy.documents.searching.part import Indexed, Part, write_part
from lucy.documents.searching.passages import Passage, cut_up
from lucy.knowledge import Page
from lucy.store.shelf import TOKENIZER, WEIGHTS, Missing, Shelf, model_key


class Searcher:
    """Keeps the model and the parts that it has opened, for as long as its container lives."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._parts: dict[str, Part] = {}
        self.encoder = lru_cache(maxsize=2)(self._load)

    def answer(self, request: Json) -> Json:
        try:
            match request:
                case {"recall": query, "model": model, "vectors": vectors, "texts": texts}:
                    return self._recall(query, self.encoder(model), vectors, texts)
                case {"add": text, "model": model, "page": page, "part": key}:
                    return {"passages": self._add(text, model, Page(**page), key)}
                case {"search": query, "parts": keys, "live": live, "most": most}:
                    return {"hits": self._search(query, keys, set(live), most)}
                case {"delete": key}:
                    self._shelf.delete([key])
                    return {}
        except Missing:
            return {"fault": "missing"}
        raise ValueError("an unknown request")

    def _load(self, model: str) -> Encoder:
        files = (model_key(model, file) for file in (WEIGHTS, TOKENIZER))
        return Encoder(*parallel.each(self._shelf.path, files))

    def _search(self, query: str, keys: list[str], live: set[str], most: int) -> list[Json]:
        for key in self._parts.keys() - live:
            del self._parts[key]
            self._shelf.drop_copy(key)
        parallel.each(self._open, set(keys) - self._parts.keys())
        hits = ranking.search([self._parts[key] for key in keys], query, self.encoder, most)
        return list(map(asdict, hits))

    def _open(self, key: str) -> None:
        self._parts[key] = Part(key, self._shelf.path(key))

    def _recall(self, query: str, encoder: Encoder, vectors: list[str], texts: list[str]) -> Json:
        """Rank notes, given as vectors and then as texts. The texts' vectors come back too."""
        made = [base64.b64encode(encoder.stored(text).tobytes()).decode() for text in texts]
        notes = np.frombuffer(b"".join(map(base64.b64decode, [*vectors, *made])), np.int8)
        asked = encoder.vector(query)
        nearest = ranking.nearest_notes(notes.reshape(-1, len(asked)), asked)
        return {"nearest": nearest, "vectors": made}

    def _add(self, text: str, model: str, page: Page, key: str) -> int:
        if passages := cut_up(text, page.title)[1]:
            self.put_page(key, model, page, passages)
        return len(passages)

    def put_page(self, key: str, model: str, page: Page, passages: Sequence[Passage]) -> None:
        """Put a part of this one page on the shelf."""
        stored = self.encoder(model).stored
        vectors = [np.stack(list(map(stored, each.windows(page.title)))) for each in passages]
        whole = Indexed(page, passages, vectors)
        self._shelf.put(key, lambda draft: write_part(draft, model, [whole]))
