"""Long work on all of this machine's cores, under a progress bar."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from rich.progress import Progress

T = TypeVar("T")
R = TypeVar("R")


def on_every_core(
    call: Callable[[T], R], values: Sequence[T], progress: Progress, doing: str
) -> Iterator[tuple[T, R]]:
    """Each value with its result, in order. Nothing more is begun once the caller has left."""
    threads = ThreadPoolExecutor(os.cpu_count())
    try:
        results = zip(values, threads.map(call, values), strict=True)
        yield from progress.track(results, len(values), description=doing) if values else ()
    finally:
        threads.shutdown(cancel_futures=True)
