"""The spaces function. Its code is in the shared layer."""

from lucy.handlers.spaces import handler

__all__ = ["handler"]
