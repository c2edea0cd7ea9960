"""Running her from Slack. `orders` is triage's part, and the others are a worker's."""
