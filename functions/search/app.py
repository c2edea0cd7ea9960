"""The search function. Its libraries do not fit the layer, so it has its own copy of the code."""

from lucy.handlers.search import handler

__all__ = ["handler"]
