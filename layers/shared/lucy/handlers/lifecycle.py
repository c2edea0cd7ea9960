"""A container's start: quick imports, and a snapshot that is safe to restore many times.

Importing a handler makes no client, reads no setting and draws no id, so a snapshot holds code
and nothing that a copy could share or find stale. Ids come from the kernel, which Lambda reseeds.
"""

import gc
import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module


@contextmanager
def starting(*needed_later: str) -> Iterator[None]:
    """Wraps a function's imports. For a snapshot, `needed_later` is imported as well."""
    gc.disable()  # Imports make many objects and next to no garbage.
    try:
        yield
        if os.environ.get("AWS_LAMBDA_INITIALIZATION_TYPE") == "snap-start":
            _prepare_snapshot(needed_later)
    finally:
        gc.freeze()
        gc.enable()


def _prepare_snapshot(modules: tuple[str, ...]) -> None:
    from snapshot_restore_py import register_after_restore  # Lambda's runtime provides it.

    for module in modules:
        import_module(module)
    # Or every copy would pick the same lines, and retry after the same pauses.
    register_after_restore(random.seed)
