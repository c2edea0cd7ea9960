"""From the model's Markdown to Slack's mrkdwn, without changing a fact."""

from lucy.pipeline.output.rules import Change
from lucy.pipeline.output.stage import (
    NO_ANSWER,
    Polished,
    polish,
    process_output,
    process_output_sync,
)

__all__ = ["NO_ANSWER", "Change", "Polished", "polish", "process_output", "process_output_sync"]
