"""Lucy, an AI coworker for Slack."""
