"""A page that plays Slack's client, and shows the way that each message took."""

from lucy.local.playground.routes import Playground

__all__ = ["Playground"]
