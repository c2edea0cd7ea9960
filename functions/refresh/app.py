"""The refresh function. Its code is in the shared layer."""

from lucy.handlers.refresh import handler

__all__ = ["handler"]
