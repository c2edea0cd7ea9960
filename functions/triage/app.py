"""The triage function. Its code is in the shared layer."""

from lucy.handlers.lifecycle import starting

with starting("slack_sdk", "lucy.flows.commands", "lucy.flows.interrupts", "lucy.tools.toolbox"):
    from lucy.handlers.triage import handler

__all__ = ["handler"]
