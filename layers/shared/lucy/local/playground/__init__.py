"""A page that plays Slack's client, and shows the way that each message took."""
