"""A stand-in for Slack, for the local stack and the tests."""

from lucy.local.slack.records import LUCY, TEAM, Change, Channel, Message, Person
from lucy.local.slack.server import SlackServer
from lucy.local.slack.workspace import Workspace

__all__ = ["LUCY", "TEAM", "Change", "Channel", "Message", "Person", "SlackServer", "Workspace"]
