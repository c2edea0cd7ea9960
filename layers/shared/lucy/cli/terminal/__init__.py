"""Slack in a terminal."""
