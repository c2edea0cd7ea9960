"""The agent function. Its code is in the shared layer."""

from lucy.handlers.agent import handler

__all__ = ["handler"]
