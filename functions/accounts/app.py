"""The accounts function. Its code is in the shared layer."""

from lucy.handlers.accounts import handler

__all__ = ["handler"]
