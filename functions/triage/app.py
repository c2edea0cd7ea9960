"""The triage function. Its code is in the shared layer."""

from lucy.handlers.triage import handler

__all__ = ["handler"]
