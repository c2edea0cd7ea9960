"""Overlap calls that wait on the network."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")

MOST_AT_ONCE = 8


def start(call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
    """Run a call on a thread of its own, so that one that hangs holds up no other."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(call, *args, **kwargs)
    pool.shutdown(wait=False)
    return future


def each(call: Callable[[T], R], values: Iterable[T]) -> list[R]:
    """Call once for each value, side by side, and return the results in order."""
    with ThreadPoolExecutor(MOST_AT_ONCE) as pool:
        return list(pool.map(call, values))
