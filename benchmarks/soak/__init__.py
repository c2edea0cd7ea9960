"""The local stack under load and faults, judged only by what Slack and a tracker saw."""
