"""The agent's call to the search function."""

import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from tempfile import gettempdir

from lucy.conversation import Json
from lucy.flows.searching import Searcher
from lucy.handlers import wiring
from lucy.store.shelf import Shelf
from lucy.store.workspace import Objects
from lucy.telemetry import log_failure


def handler(event: Json, _context: object) -> Json:
    return serve(_searcher, event)


def serve(searcher: Callable[[], Searcher], event: Json) -> Json:
    try:
        return searcher().answer(event)
    except Exception as error:  # noqa: BLE001  Lambda would log its message, which may quote a page.
        log_failure("The search failed", error)
        return {"fault": type(error).__name__}


@cache
def _searcher() -> Searcher:
    if folder := os.environ.get("LUCY_KNOWLEDGE_FOLDER"):
        return Searcher(Shelf(Path(folder)))
    bucket = Objects(partial(wiring.aws, "s3"), os.environ["LUCY_KNOWLEDGE_BUCKET"])
    return Searcher(Shelf(Path(gettempdir(), "knowledge"), bucket))
