"""The hooks function. Its code is in the shared layer."""

from lucy.handlers.hooks import handler

__all__ = ["handler"]
